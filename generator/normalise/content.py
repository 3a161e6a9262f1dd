"""What was said and found in a span, gathered from its attributes and events."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.content import Content, Document, Message, Part
from ..model.spans import Event, Span
from .documents import documents_in, holds_only_documents
from .index import Index
from .meanings import CHOICE_EVENT, MESSAGE_EVENTS, REDACTED
from .messages import Role, holds_only_messages, messages_in
from .parts import result_text
from .payloads import Payload, attributes_of, payloads, unflattened, whole_part
from .values import decoded, encoded

Messages = tuple[Message, ...]


class Side(NamedTuple):
    """The fields and events that tell what went into a span, or what came out."""

    role: Role
    messages: str
    plain: str  # Holds anything at all, a conversation included.
    of_a_tool: tuple[str, ...]
    others: tuple[str, ...]
    events: frozenset[str]


_ANSWER = ("output_reasoning", "output_text", "output_tool_calls")
_IN = Side(
    "user",
    "input_messages",
    "input",
    ("tool_arguments", "query"),
    ("system_instructions", "input_documents"),
    frozenset(MESSAGE_EVENTS),
)
_OUT = Side(
    "assistant",
    "output_messages",
    "output",
    ("tool_result",),
    (*_ANSWER, "documents"),
    frozenset({CHOICE_EVENT}),
)
_RETRIEVES = ("retrieval", "rerank")
_CONVERSES = ("model", "agent", "workflow", "other")


class Reading:
    """One span's content. `keys` gathers the attributes of which nothing was left out."""

    def __init__(self, index: Index, span: Span) -> None:
        self._index = index
        self._span = span
        self._attributes = attributes_of(span)
        self._sources = index.plan(tuple(self._attributes), span.kind).sources
        self._keys: list[str] = []

    def content(self) -> Content:
        documents = self._documents("documents")
        input_messages, given = self._side(_IN)
        output_messages, made = ((), "") if documents and self._retrieves() else self._side(_OUT)
        if "system_instructions" in self._sources:
            system = self._messages("system_instructions", "system", loose=True)
            if input_messages[: len(system)] != system:
                input_messages = system + input_messages
        return Content(
            input_messages,
            output_messages,
            given,
            made,
            self._documents("input_documents"),
            documents,
            frozenset(self._keys),
        )

    def asked_tools(self) -> tuple[Part, ...]:
        # Every spelling of a call has one of these in its attribute's key or its JSON.
        recorded = self.recorded(_OUT) + "".join(self._keys_of(_OUT))
        if "tool" not in recorded and "function" not in recorded:
            return ()
        parts = (part for answer in self._side(_OUT)[0] for part in answer.parts)
        return tuple(part for part in parts if part.type == "tool_call")

    def fingerprint(self) -> tuple[str, str]:
        return self.recorded(_IN), self.recorded(_OUT)

    def recorded(self, side: Side) -> str:
        values = [self._attributes[key] for key in self._keys_of(side)]
        values += [event.attributes for event in self._span.events if event.name in side.events]
        return "\n".join([encoded(value) for value in values if value and value != REDACTED])

    def _keys_of(self, side: Side) -> list[str]:
        fields = (side.messages, side.plain, *side.of_a_tool, *side.others)
        sources = self._sources
        return [key for f in fields if f in sources for source in sources[f] for key in source.keys]

    def _retrieves(self) -> bool:
        return self._span.kind in _RETRIEVES

    def _payloads(self, field: str) -> Iterator[Payload]:
        return payloads(self._attributes, self._sources.get(field, ()))

    def _side(self, side: Side) -> tuple[Messages, str]:
        """A conversation if there is one, else plain text."""
        kind = self._span.kind
        if kind == "model":
            # Flattened messages are the first attributes that an SDK's limit drops.
            whole = self._messages(side.plain, side.role, loose=False) if self._span.dropped else ()
            return whole or self._said(side) or self._messages(side.plain, side.role, True), ""
        if kind in _CONVERSES and (said := self._messages(side.plain, side.role, loose=False)):
            return said, ""
        text = self._text(*side.of_a_tool, side.plain)
        if kind in _CONVERSES:
            return self._said(side), text
        # Some producers record a tool's arguments and result as messages.
        return (), text or "\n".join(p.text for message in self._said(side) for p in message.parts)

    def _said(self, side: Side) -> Messages:
        said = self._messages(side.messages, side.role, loose=True)
        if not said and side is _OUT and not self._sources.keys().isdisjoint(_ANSWER):
            said = self._answer()
        if not said and self._span.events:
            events = [self._event(e) for e in self._span.events if e.name in side.events]
            said = messages_in(events, side.role, loose=True)
        return said

    def _messages(self, field: str, role: Role, loose: bool) -> Messages:
        if field not in self._sources:
            return ()
        for value, keys in self._payloads(field):
            if (torn := whole_part(value)) and (said := messages_in(torn, role, loose=False)):
                return said
            if value in ({}, []):
                self._keys += keys
            elif said := messages_in(value, role, loose):
                self._keys += keys if holds_only_messages(value) else ()
                return said
        return ()

    def _answer(self) -> Messages:
        """An answer that is spread over one attribute for each kind of part."""
        thought, text, calls = map(self._text, _ANSWER)
        answer = {"role": "assistant", "reasoning": thought, "content": text, "tool_calls": calls}
        return messages_in(answer, "assistant", loose=True)

    def _event(self, event: Event) -> Any:
        body = unflattened(event.attributes, tuple(event.attributes), 0)
        for source in self._index.plan(tuple(event.attributes)).sources.get("event_body", ()):
            body = decoded(event.attributes[source.keys[0]])
        if type(body) is dict and "message" in body:
            message = decoded(body["message"])
            body = message if type(message) is dict else {"content": body["message"]}
        role = MESSAGE_EVENTS.get(event.name, "assistant")
        return (body if type(body) is dict else {"content": body}) | {"role": role}

    def _text(self, *fields: str) -> str:
        for field in fields:
            for value, keys in self._payloads(field) if field in self._sources else ():
                self._keys += keys
                return result_text(_arguments(value))
        return ""

    def _documents(self, field: str) -> tuple[Document, ...]:
        loose = field in self._sources
        if not loose:
            retrieves = self._retrieves() or "retrieved_k" in self._span.facts
            if field != "documents" or not retrieves:
                return ()
            field = "tool_result" if "tool_result" in self._sources else "output"
        for value, keys in self._payloads(field):
            if documents := documents_in(whole_part(value) or value, loose):
                self._keys += keys if holds_only_documents(value) else ()
                return documents
        return ()


def _arguments(value: Any) -> Any:
    """A decorator's record of `args` and `kwargs`, less whichever is empty."""
    if type(value) is dict and value.keys() == {"args", "kwargs"} and not all(value.values()):
        return value["args"] or value["kwargs"]
    return value
