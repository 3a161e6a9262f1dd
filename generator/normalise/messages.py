"""Conversations, from the message shapes of the conventions, the providers and the frameworks.

The shapes overlap so much that one tolerant reading serves all of them.
"""

from itertools import groupby
from typing import Any, Literal

from ..model.content import Message, Part
from .parts import INCIDENTAL, Block, first, first_value, parts_of, tool_call, tool_result
from .values import decoded, readable, to_object

Role = Literal["system", "user", "assistant", "tool"]

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool-call": "assistant",
    "tool": "tool",
    "function": "tool",
    "tool-response": "tool",
}
# Where a message keeps its parts and its calls.
_BODIES = ("parts", "contents", "blocks", "content", "text", "refusal")
_CALLS = ("tool_calls", "toolCalls", "function_call")
_MESSAGE_KEYS = INCIDENTAL | {"role", "content", *_CALLS}
# Where a request or a response keeps its instructions and its messages. Anything may have an
# `input`, so the loose holders count only in what is known to be a model's.
_INSTRUCTIONS = ("system", "instructions", "system_instruction", "systemInstruction")
_HOLDERS = ("messages", "contents", "choices", "candidates", "generations", "message")
_LOOSE_HOLDERS = (*_HOLDERS, "input", "prompt", "prompts", "output", "completion", "kwargs")
# Items of OpenAI's Responses API, which stand among messages but have no role.
_ITEMS = frozenset({"function_call", "function_call_output", "reasoning"})
_APART = ("tool_result", "reasoning")


def holds_only_messages(value: Any) -> bool:
    """False for a request or a response with more in it, such as tools or settings."""
    if type(value) is not dict or "role" in value:
        return True
    return all(key in _LOOSE_HOLDERS or key in _INSTRUCTIONS for key in value if value[key])


def messages_in(value: Any, role: Role, loose: bool) -> tuple[Message, ...]:
    """The messages in `value`, giving `role` to any that state none.

    With `loose`, the value is known to be a prompt or an answer, so bare text and parts count.
    Otherwise it must hold messages and nothing else, or the result is empty.
    """
    said: list[tuple[Role, list[Part]]] = []
    speaker: Role
    is_open = False  # The last entry is made of bare parts, and more of it may follow.
    for item, stated in _items(value, loose):
        if stated == "tool" and _is_tool_definition(item.get("content")):
            speaker, parts = "system", [Part("other", readable(item["content"]), "tool definition")]
        elif stated:
            speaker, parts = stated, _message_parts(item, stated)
        elif type(item) is dict and first(item, "type") in _ITEMS:
            speaker, parts = "assistant", parts_of(item)
        elif not loose:
            return ()
        elif type(item) is dict and item.keys() <= _MESSAGE_KEYS:
            speaker, parts, stated = role, _message_parts(item, role), role
        else:
            speaker, parts = role, parts_of(item)
        if said and said[-1][0] == speaker and (is_open or _continues(item, speaker)):
            said[-1][1].extend(parts)
        else:
            said.append((speaker, parts))
        is_open = not stated
    return tuple([message for speaker, parts in said for message in _split(speaker, parts)])


def _continues(item: Any, speaker: Role) -> bool:
    """The Responses API sends an answer's calls back one by one, after its text."""
    if speaker != "assistant" or type(item) is not dict or "parts" in item:
        return False
    return item.get("type") == "function_call" or item.keys() == {"role", "tool_calls"}


def _is_tool_definition(content: Any) -> bool:
    """Langfuse lists the tools that LangChain offered as if they were messages from tools."""
    return type(content) is dict and content.keys() == {"type", "function"}


def _items(value: Any, loose: bool) -> list[tuple[Any, Role | None]]:
    """What is left of `value` when all that holds messages is opened, with any stated roles."""
    items: list[tuple[Any, Role | None]] = []
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) is dict:
            stated = _role(item)
            if not stated and (inner := _serialised(item) or _held(item, loose)):
                pending += reversed(inner)
            else:
                items.append((item, stated))
        elif type(item) is not list:
            items.append((item, None))
        elif len(item) == 2 and type(item[0]) is str and item[0] in _ROLES:
            pending.append({"role": item[0], "content": item[1]})  # LangChain's shorthand.
        else:
            pending += reversed(item)
    return items


def _role(item: Block) -> Role | None:
    stated = item.get("role")
    if type(stated) is str and stated:
        if role := _ROLES.get(stated) or _ROLES.get(stated.rpartition(".")[2].lower()):
            return role
        # An agent's own name sometimes stands as the role of what it says.
        return "assistant" if "content" in item or "parts" in item else None
    if "content" in item:
        return _ROLES.get(first(item, "type").lower().removesuffix("messagechunk"))
    return None


def _serialised(item: Block) -> list[Any]:
    """The message in one of LangChain's two envelopes, or in Gemini's."""
    path, kwargs, data, content = map(item.get, ("id", "kwargs", "data", "content"))
    if type(path) is list and path and type(path[-1]) is str and type(kwargs) is dict:
        return [{"type": path[-1].removesuffix("Chunk").removesuffix("Message")} | kwargs]
    if type(data) is dict and first(item, "type") in _ROLES:
        return [{"type": item["type"]} | data]
    return [content] if type(content) is dict and "parts" in content else []


def _held(item: Block, loose: bool) -> list[Any]:
    """The messages in a request, a response or a choice."""
    is_response = item.get("object") == "response"
    holders = _LOOSE_HOLDERS if loose or is_response else _HOLDERS
    held = next((item[key] for key in holders if item.get(key)), None)
    is_structure = type(held[0] if type(held) is list else held) in (dict, list)
    # A model's own JSON answer may well have a `message` among its members.
    if held is None or not (is_structure or "model" in item or holds_only_messages(item)):
        return []
    instructions = first_value((to_object(item.get("config")) or {}) | item, *_INSTRUCTIONS)
    # A response of OpenAI's repeats the instructions of its request.
    if not instructions or is_response:
        return [held]
    return [{"role": "system", "content": instructions}, held]


def _message_parts(message: Block, role: Role) -> list[Part]:
    body = message.get("parts") or next(filter(None, map(message.get, _BODIES)), None)
    parts = parts_of(body)
    if role == "tool":
        is_wrapped = any(part.type in ("tool_result", "tool_call") for part in parts)
        return parts if is_wrapped else [tool_result({**message, "content": body})]
    if len(message) == 2 and body:
        return parts
    if thought := first(message, "reasoning_content", "reasoning"):
        parts.insert(0, Part("reasoning", thought))
    # LangChain and OpenInference repeat a provider's tool-use blocks as the message's calls.
    seen = {part.call_id for part in parts if part.type == "tool_call"} - {""}
    parts += [call for call in _calls(message) if call.call_id not in seen]
    if parts or message.keys() <= _MESSAGE_KEYS or not message.keys().isdisjoint(_BODIES):
        return parts
    return [Part("other", readable(message))]


def _calls(message: Block) -> list[Part]:
    holders = (message, to_object(message.get("additional_kwargs")) or {})
    calls = decoded(next((held[key] for held in holders for key in _CALLS if held.get(key)), []))
    return [
        tool_call(call) if type(call) is dict else Part("other", readable(call))
        for call in (calls if type(calls) is list else [calls])
    ]


def _split(role: Role, parts: list[Part]) -> list[Message]:
    """Each tool result is a message of its own, whichever message the provider put it in.

    So is reasoning, which is often left out when the rest of an answer is sent back as history.
    """
    if len(parts) == 1 and parts[0].type != "tool_result":
        return [Message(role, (parts[0],))]
    messages: list[Message] = []
    for apart, group in groupby(parts, lambda part: part.type in _APART and part.type):
        if apart == "tool_result":
            messages += [Message("tool", (part,)) for part in group]
        else:
            messages.append(Message(role, tuple(group)))
    return messages
