"""The parts of a message: text, reasoning, tool calls and results, and images."""

import re
from collections.abc import Callable
from typing import Any

from ..model.content import Part
from .values import decoded, readable

Block = dict[str, Any]

# Members of a message or a part that say nothing of what was said.
INCIDENTAL = frozenset(
    {"index", "finish_reason", "logprobs", "generation_info", "cache_control"}
    | {"thought_signature", "thoughtSignature"}
)
_CALL_ID = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
_TOOL_NAME = ("name", "toolName", "tool_name", "tool.name")
_ARGUMENTS = ("arguments", "args", "input", "tool_kwargs", "tool.args", "server_tool_call")
_RESULT = ("response", "result", "output", "content", "server_tool_call_response")
_ENVELOPE_KEYS = frozenset({"output", "data", "kwargs", "content", "value", "result"})
_STRING_OR_POINT_ZERO = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?<=\d)\.0(?=[,\]}])')


def first(block: Block, *keys: str) -> str:
    """The first text under any of `keys`."""
    for key in keys:
        value = block.get(key)
        if value and type(value) is str:
            return value
    return ""


def first_value(block: Block, *keys: str) -> Any:
    for key in keys:
        if (value := block.get(key)) is not None:
            return value
    return None


def opened(block: Block, *keys: str) -> Block:
    """`block` with the members of its object at each key, in turn, raised into it."""
    for key in keys:
        if type(inner := block.get(key)) is dict:
            block = {name: value for name, value in block.items() if name != key} | inner
    return block


def tool_call(block: Block) -> Part:
    call = opened(block, "tool_call", "function")
    arguments = readable(first_value(call, *_ARGUMENTS))
    if ".0" in arguments:
        # A model's 42.0 comes back as 42 in the history that JavaScript or protobuf sends.
        arguments = _STRING_OR_POINT_ZERO.sub(r"\1", arguments)
    return Part("tool_call", arguments, first(call, *_TOOL_NAME), first(call, *_CALL_ID))


def tool_result(block: Block) -> Part:
    result = result_text(first_value(block, *_RESULT))
    return Part("tool_result", result, first(block, *_TOOL_NAME), first(block, *_CALL_ID))


def result_text(result: Any) -> str:
    """A tool's result, out of the blocks in which a provider wraps it."""
    result = decoded(result)
    if type(result) is dict and not _ENVELOPE_KEYS.isdisjoint(result):
        result = decoded(_unwrapped(result))
    if type(result) is list and result and all(map(_is_wrapper, result)):
        blocks = (opened(block, "message_content") for block in result)
        return "\n".join(readable(first_value(block, "text", "json")) for block in blocks)
    return readable(result)


def _unwrapped(result: Block) -> Any:
    message = opened(result, "output", "data", "kwargs")
    if "tool_call_id" in message and "content" in message:  # LangChain
        return message["content"]
    if result.keys() == {"type", "value"} and result["type"] in ("text", "json"):  # Vercel
        return result["value"]
    if result.keys() == {"result"} and type(result["result"]) is str:  # Google ADK
        return result["result"]
    is_mcp = type(result.get("content")) is list and sum(map(bool, result.values())) == 1
    return result["content"] if is_mcp else result


def _is_wrapper(block: Any) -> bool:
    keys = opened(block, "message_content").keys() - {"type"} if type(block) is dict else None
    return keys in ({"text"}, {"json"})


def _text(block: Block) -> Part:
    text = block.get("content") or block.get("text") or block.get("refusal")
    if type(text) is str and text.startswith('[{"type"'):  # Blocks that were encoded twice.
        text = result_text(text)
    return Part("reasoning" if block.get("thought") else "text", _prose(text))


def _prose(text: Any) -> str:
    """An answer that is JSON gets one spelling. Words in quotes are not JSON, but speech."""
    return text if type(text) is str and text[:1] == '"' and "\\u" not in text else readable(text)


def _reasoning(block: Block) -> Part:
    block = opened(block, "reasoningText")
    thought = first_value(block, "thinking", "reasoning", "text") or block.get("content")
    return Part("reasoning", result_text(thought or block.get("summary") or None))


def _media(block: Block) -> Part:
    block = opened(block, "image", "image", "image_url", "source")
    url = first(block, "url", "uri", "image_url", "file_uri", "fileUri")
    data = url or first(block, "data", "content", "bytes", "base64", "image")
    mime = first(block, "mime_type", "mimeType", "media_type", "mediaType")
    kind = mime or first(block, "modality", "type") or "image"
    if not data or ("image" not in kind and block.get("type") not in ("url", "base64")):
        return Part("other", readable(block), kind)
    if url or ":" in data[:8]:
        return Part("image", data)
    mime = mime or f"image/{first(block, 'format') or 'png'}"
    return Part("image", f"data:{mime};base64,{data}")


# By a block's `type`, or, where Bedrock and Gemini state none, by the key that holds it.
_READERS: dict[str, Callable[[Block], Part]] = {
    name: read
    for read, names in {
        _text: "text input_text output_text refusal Generation",
        _reasoning: "reasoning thinking reasoningContent",
        tool_call: """tool_call tool-call tool_use server_tool_call server_tool_use function
            function_call functionCall toolUse""",
        tool_result: """tool_call_response tool-result tool_result server_tool_call_response
            function_call_output function_response functionResponse toolResult""",
        _media: """image image_url input_image blob uri file inline_data inlineData file_data
            fileData""",
    }.items()
    for name in names.split()
}


def parts_of(body: Any) -> list[Part]:
    """The parts of a message's body: text, one block, or a list of either."""
    if type(body) is str and body[:2] == "[{":
        # Dialects with flat attributes write a list of blocks as JSON text.
        blocks = decoded(body)
        if type(blocks) is list and all(map(_is_block, blocks)):
            body = blocks
    elif type(body) is dict and "parts" in body:
        body = body["parts"]
    blocks = body if type(body) is list else [body]
    return [part for block in blocks if (part := _part(block)).text or part.name or part.call_id]


def _is_block(block: Any) -> bool:
    return type(block) is dict and _reader(block)[0] is not None


def _reader(block: Block) -> tuple[Callable[[Block], Part] | None, Block]:
    """What reads this block, and the object for it to read."""
    if kind := first(block, "type", "block_type"):
        return _READERS.get(kind), block
    if "tool.name" in block:
        return tool_call, block
    keys = [key for key, value in block.items() if value is not None and key not in INCIDENTAL]
    if type(block.get("thought")) is bool:  # Gemini's mark on reasoning.
        keys.remove("thought")
    if len(keys) != 1:
        return None, block
    inner = block[keys[0]]
    return _READERS.get(keys[0]), inner if type(inner) is dict else block


def _part(block: Any) -> Part:
    if type(block) is not dict:
        return Part("text", _prose(block))
    if len(block) == 2 and block.get("type") == "text":  # Nearly every part is plain words.
        text = block.get("content") or block.get("text")
        if type(text) is str and text[:1] not in '[{"':
            return Part("text", text)
    block = opened(block, "message_content")
    read, inner = _reader(block)
    if read:
        return read(inner)
    kind = first(block, "type")
    return Part("other", readable(block), kind) if kind else Part("text", readable(block))
