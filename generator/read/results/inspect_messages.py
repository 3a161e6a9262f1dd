"""Inspect's chat messages and model calls, restated in the GenAI conventions."""

from typing import Any

from ...model.spans import Attributes
from ..format import Record
from .cells import as_text

_ATTACHMENT = "attachment://"
_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "tool_calls": "tool_call"}
_MEDIA = ("image", "audio", "video", "document")


def resolve_attachments(sample: Record) -> None:
    """Put back, in place, the long texts and images that the log stores only once."""
    attachments = sample.pop("attachments", None)
    stack: list[Any] = [sample] if attachments else []
    while stack:
        holder = stack.pop()
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, dict | list):
                stack.append(value)
            elif isinstance(value, str) and value.startswith(_ATTACHMENT):
                holder[key] = attachments.get(value.removeprefix(_ATTACHMENT), value)


def plain_text(content: Any) -> str:
    """The text in a string, in a list of parts, or in a list of messages."""
    if not isinstance(content, list):
        return as_text(content)
    parts = (part for entry in content for part in _listed(entry.get("content", [entry])))
    return "\n".join(part["text"] for part in parts if part["type"] == "text")


def _listed(content: Any) -> list[Record]:
    return content if isinstance(content, list) else [{"type": "text", "text": as_text(content)}]


def message(given: Record) -> Record:
    if given["role"] == "tool":
        response = (given.get("error") or {}).get("message") or plain_text(given["content"])
        parts = [
            {"type": "tool_call_response", "id": given.get("tool_call_id"), "response": response},
            *(_part(part) for part in _listed(given["content"]) if part["type"] != "text"),
        ]
    else:
        parts = []
        for part in _listed(given["content"]):
            if part["type"] == "tool_use":
                parts += _server_tool(part)
            elif part.get("text") != "":
                parts.append(_part(part))
        parts += [
            {"type": "tool_call", "id": c["id"], "name": c["function"], "arguments": c["arguments"]}
            for c in given.get("tool_calls") or ()
        ]
    return {"role": given["role"], "parts": parts}


def _part(part: Record) -> Record:
    kind = part["type"]
    if kind == "text":
        return {"type": "text", "content": part["text"]}
    if kind == "reasoning":
        readable = None if part.get("redacted") else part.get("reasoning")
        return {"type": "reasoning", "content": readable or part.get("summary") or ""}
    if kind in _MEDIA:
        return {"type": "uri", "modality": kind, "uri": part[kind]}
    return part


def _server_tool(use: Record) -> list[Record]:
    """A tool that the provider ran, whose call and result Inspect keeps as one part."""
    call, outcome = {"id": use["id"], "name": use["name"]}, use.get("error") or use["result"]
    return [
        call | {"type": "tool_call", "arguments": use["arguments"]},
        call | {"type": "tool_call_response", "response": outcome},
    ]


def model_call(event: Record, pool: list[Record]) -> Attributes:
    """`pool` holds the sample's messages, converted once: each call refers to ranges of them."""
    output = event.get("output") or {}
    choices = output.get("choices") or []
    reasons = [choice.get("stop_reason") or "unknown" for choice in choices]
    provider, _, model = event["model"].partition("/")
    sent = [entry for start, end in event.get("input_refs") or () for entry in pool[start:end]]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider if model else None,
        "gen_ai.request.model": _without_folders(model or provider),
        "gen_ai.request.max_tokens": (event.get("config") or {}).get("max_tokens"),
        "gen_ai.response.model": _without_folders(output.get("model") or "") or None,
        "gen_ai.response.finish_reasons": [_FINISH_REASONS.get(r, r) for r in reasons] or None,
        "gen_ai.input.messages": sent or list(map(message, event.get("input") or ())),
        "gen_ai.output.messages": [message(choice["message"]) for choice in choices],
    } | _usage(event)


def _without_folders(model: str) -> str:
    """A local model is named by its path, and a model's name is published."""
    return model.rstrip("/").rpartition("/")[2] if model.startswith(("/", ".", "~")) else model


def _usage(event: Record) -> Attributes:
    usage = (event.get("output") or {}).get("usage")
    if not usage:
        return {}
    if event.get("cache") == "read":  # Inspect's own cache answered, and repeats the old counts.
        usage = {}
    sent, received, total, read, written, reasoning = (
        int(usage.get(key) or 0)
        for key in (
            *("input_tokens", "output_tokens", "total_tokens"),
            *("input_tokens_cache_read", "input_tokens_cache_write", "reasoning_tokens"),
        )
    )
    # What the two main counts leave out differs by provider and version. The total tells.
    cached, left_out = read + written, total - sent - received
    if cached > sent or left_out == cached or left_out not in (0, reasoning):
        sent += cached
    if total - sent - received == reasoning:
        received += reasoning
    return {
        "gen_ai.usage.input_tokens": sent,
        "gen_ai.usage.output_tokens": received,
        "gen_ai.usage.cache_read.input_tokens": read or None,
        "gen_ai.usage.cache_creation.input_tokens": written or None,
        "gen_ai.usage.reasoning.output_tokens": reasoning or None,
        "gen_ai.usage.cost": usage.get("total_cost"),
    }
