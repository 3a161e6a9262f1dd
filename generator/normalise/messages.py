"""Conversations, from the message shapes of the conventions, the providers and the frameworks.

The shapes overlap so much that one tolerant reading serves all of them.
"""

from itertools import groupby
from typing import Any, Literal

from ..model.content import Message, Part
from .parts import first, parts_of, tool_call, tool_result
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
    "chatbot": "assistant",
    "tool": "tool",
    "function": "tool",
    "tool-call": "assistant",
    "tool-response": "tool",
}
# Where a request or a response keeps its instructions, and its messages.
_INSTRUCTIONS = ("system", "instructions", "system_instruction", "systemInstruction")
_HOLDERS = ("messages", "contents", "choices", "candidates", "generations", "message")
_LOOSE_HOLDERS = ("input", "prompt", "prompts", "output", "completion", "response", "kwargs")
# Items of OpenAI's Responses API, which stand among messages but have no role.
_ITEMS = frozenset({"function_call", "function_call_output", "reasoning"})
_CALLS = ("tool_calls", "toolCalls", "function_call")
_APART = ("tool_result", "reasoning")


def holds_only_messages(value: Any) -> bool:
    """False for a request or a response with more in it, such as tools or settings."""
    if type(value) is not dict or "role" in value:
        return True
    return all(key in _HOLDERS + _LOOSE_HOLDERS + _INSTRUCTIONS for key in value if value[key])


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
        elif loose:
            speaker, parts = role, parts_of(item)
        else:
            return ()
        # The Responses API sends an answer's calls back one by one, after its text.
        if said and said[-1][0] == speaker and (is_open or _are_calls(parts)):
            said[-1][1].extend(parts)
        else:
            said.append((speaker, parts))
        is_open = not stated
    return tuple([message for speaker, parts in said for message in _split(speaker, parts)])


def _items(value: Any, loose: bool) -> list[tuple[Any, Role | None]]:
    """What is left of `value` when all that holds messages is opened, with any stated roles."""
    items: list[tuple[Any, Role | None]] = []
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) is dict:
            stated = _role(item)
            if not stated and (inner := _unwrap(item, loose)):
                pending += reversed(inner)
            else:
                items.append((item, stated))
        elif type(item) is not list:
            items.append((item, None))
        elif _is_pair(item):
            pending.append({"role": item[0], "content": item[1]})
        else:
            pending += reversed(item)
    return items


def _is_tool_definition(content: Any) -> bool:
    """Langfuse lists the tools that LangChain offered as if they were messages from tools."""
    return type(content) is dict and content.keys() == {"type", "function"}


def _are_calls(parts: list[Part]) -> bool:
    return bool(parts) and parts[0].type == parts[-1].type == "tool_call"


def _is_pair(item: list[Any]) -> bool:
    """LangChain's shorthand, `["user", "Hello"]`."""
    return len(item) == 2 and type(item[0]) is str and item[0] in _ROLES


def _role(item: dict[str, Any]) -> Role | None:
    if (stated := item.get("role")) and type(stated) is str:
        # An agent's own name sometimes stands as the role of what it says.
        return _ROLES.get(stated) or _ROLES.get(stated.rpartition(".")[2].lower(), "assistant")
    if "content" in item:
        return _ROLES.get(first(item, "type").lower().removesuffix("messagechunk"))
    return None


def _unwrap(item: dict[str, Any], loose: bool) -> list[Any]:
    """The messages inside a request, a response, a choice or a serialised object."""
    if (path := item.get("id")) and type(path) is list and type(item.get("kwargs")) is dict:
        # LangChain names the class, such as HumanMessage, at the end of its import path.
        kind = str(path[-1]).removesuffix("Chunk").removesuffix("Message")
        return [{"type": kind} | item["kwargs"]]
    if first(item, "type") in _ROLES and isinstance(item.get("data"), dict):
        return [{"type": item["type"]} | item["data"]]
    if isinstance(content := item.get("content"), dict) and "parts" in content:
        return [content]
    is_exchange = loose or item.get("object") == "response"
    holders = _HOLDERS + _LOOSE_HOLDERS if is_exchange else _HOLDERS
    held = next((item[key] for key in holders if item.get(key)), None)
    if held is None:
        return []
    config = item.get("config")
    settings = config | item if isinstance(config, dict) else item
    instructions = next((settings[key] for key in _INSTRUCTIONS if settings.get(key)), None)
    # A response of OpenAI's repeats the instructions of its request.
    if instructions is None or held is item.get("output"):
        return [held]
    return [{"role": "system", "content": instructions}, held]


def _message_parts(message: dict[str, Any], role: Role) -> list[Part]:
    body = (
        message.get("parts")
        or message.get("contents")
        or message.get("blocks")
        or message.get("content")
        or message.get("refusal")
    )
    parts = parts_of(body)
    if role == "tool":
        is_wrapped = any(part.type in ("tool_result", "tool_call") for part in parts)
        return parts if is_wrapped else [tool_result({**message, "content": body})]
    if len(message) == 2 and body:
        return parts
    if thought := first(message, "reasoning_content", "reasoning"):
        parts.insert(0, Part("reasoning", thought))
    holders = (message, to_object(message.get("additional_kwargs")) or {})
    calls = decoded(next((held[key] for held in holders for key in _CALLS if held.get(key)), None))
    # LangChain and OpenInference repeat a provider's tool-use blocks as the message's calls.
    seen = {part.call_id for part in parts if part.type == "tool_call"} - {""}
    asked = (tool_call(c) for c in (calls if type(calls) is list else [calls]) if type(c) is dict)
    return parts + [call for call in asked if call.call_id not in seen]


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
