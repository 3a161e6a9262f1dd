"""What was said and found in a span, gathered from its attributes and events."""

from typing import Any

from ..model.content import Content, Part
from ..model.spans import Span
from .index import Index
from .messages import messages_in
from .parts import readable, result_text
from .spans import attributes_of
from .values import decoded, encoded

_INPUTS = ("system_instructions", "input_messages", "tool_arguments", "query", "input")
_OUTPUTS = (
    "output_messages",
    "output_text",
    "output_tool_calls",
    "tool_result",
    "documents",
    "output",
)


def content_of(index: Index, span: Span) -> Content:
    attributes = attributes_of(span)
    sources = index.plan(tuple(attributes), span.kind).sources
    keys = set()

    def take(field: str) -> Any:
        for source in sources.get(field, ()):
            if not source.depth:
                keys.update(source.keys)
                return decoded(attributes[source.keys[0]])
        return None

    return Content(
        messages_in(take("system_instructions"), "system", True)
        + messages_in(take("input_messages"), "user", True),
        messages_in(take("output_messages"), "assistant", True),
        readable(take("tool_arguments") or take("query") or take("input")),
        result_text(take("tool_result") or take("output")),
        keys=frozenset(keys),
    )


def fingerprint(index: Index, span: Span) -> tuple[str, str]:
    attributes = attributes_of(span)
    sources = index.plan(tuple(attributes), span.kind).sources
    given, made = (
        "\n".join(encoded(attributes[k]) for f in side for s in sources.get(f, ()) for k in s.keys)
        for side in (_INPUTS, _OUTPUTS)
    )
    return given, made


def asked_tools(index: Index, span: Span) -> tuple[Part, ...]:
    answers = content_of(index, span).output_messages
    return tuple(part for message in answers for part in message.parts if part.type == "tool_call")
