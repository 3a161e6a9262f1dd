"""What was said and found in a span, gathered from its attributes and events."""

from collections.abc import Container
from typing import Any, NamedTuple

from ..model.content import Content, Document, Message, Part
from ..model.spans import Event, Span
from .documents import documents_in, holds_only_documents
from .index import Index
from .meanings import ANSWER_FIELDS, CHOICE_EVENT, MESSAGE_EVENTS
from .messages import Role, holds_only_messages, messages_in
from .parts import result_text
from .payloads import attributes_of, unflattened, value_of, whole_part
from .values import decoded, readable

Messages = tuple[Message, ...]


class Side(NamedTuple):
    """Where to find what went into a span, or what came out."""

    role: Role
    messages: str
    plain: str  # Holds anything at all, a conversation included.
    texts: tuple[str, ...]
    events: Container[str]


_IN = Side("user", "input_messages", "input", ("tool_arguments", "query", "input"), MESSAGE_EVENTS)
_OUT = Side("assistant", "output_messages", "output", ("tool_result", "output"), {CHOICE_EVENT})
_RETRIEVES = frozenset({"retrieval", "rerank"})
_CONVERSES = frozenset({"agent", "workflow", "other"})
_NO_CONTENT = Content()


class Reading:
    """One reading of one span, which notes the attributes of which it left nothing out."""

    __slots__ = ("_attributes", "_index", "_keys", "_plan", "_sources", "_span")

    def __init__(self, index: Index, span: Span) -> None:
        self._index = index
        self._span = span
        self._attributes = attributes_of(span)
        self._plan = index.plan(tuple(self._attributes), span.kind)
        self._sources = self._plan.sources
        self._keys: list[str] = []

    def content(self) -> Content:
        span, sources = self._span, self._sources
        if not (self._plan.inputs or self._plan.outputs or span.events):
            return _NO_CONTENT
        heard, given = self._side(_IN)
        if "system_instructions" in sources:
            system = self._messages("system_instructions", "system", loose=True)
            heard = heard if heard[: len(system)] == system else system + heard
        found = self._documents("documents", loose=True) if "documents" in sources else ()
        if not found and (span.kind in _RETRIEVES or "retrieved_k" in span.facts):
            found = self._documents("tool_result" if "tool_result" in sources else "output", False)
        said, made = ((), "") if found and span.kind in _RETRIEVES else self._side(_OUT)
        ranked = self._documents("input_documents", True) if "input_documents" in sources else ()
        return Content(heard, said, given, made, ranked, found, frozenset(self._keys))

    def asked_tools(self) -> tuple[Part, ...]:
        parts = (part for answer in self._side(_OUT)[0] for part in answer.parts)
        return tuple(part for part in parts if part.type == "tool_call")

    def _side(self, side: Side) -> tuple[Messages, str]:
        """A conversation if there is one, else plain text."""
        kind = self._span.kind
        if kind == "model":
            # Flattened messages are the first attributes that an SDK's limit drops.
            whole = self._messages(side.plain, side.role, loose=False) if self._span.dropped else ()
            return whole or self._said(side) or self._messages(side.plain, side.role, True), ""
        if kind in _CONVERSES:
            if said := self._messages(side.plain, side.role, loose=False):
                return said, ""
            said = self._said(side)
            return said, self._text(*side.texts) or ("" if said else self._unsaid(side))
        if text := self._text(*side.texts):
            return (), text
        # Some producers record a tool's arguments and result as messages.
        texts = [readable(part.text) for message in self._said(side) for part in message.parts]
        return (), "\n".join(texts) or self._unsaid(side)

    def _unsaid(self, side: Side) -> str:
        """What a field for messages holds, if that is no conversation but a function's value."""
        text = self._text(side.messages)
        return "" if text in ("{}", "[]") else text

    def _said(self, side: Side) -> Messages:
        said = self._messages(side.messages, side.role, self._span.kind in ("model", "agent"))
        if not said and side is _OUT and not self._sources.keys().isdisjoint(ANSWER_FIELDS):
            thought, text, calls = map(self._text, ANSWER_FIELDS)
            answer = {"role": side.role, "reasoning": thought, "content": text, "tool_calls": calls}
            said = messages_in(answer, side.role, loose=True)
        if not said and self._span.events:
            events = [self._event(e) for e in self._span.events if e.name in side.events]
            said = messages_in(events, side.role, loose=True)
        return said

    def _messages(self, field: str, role: Role, loose: bool) -> Messages:
        for source in self._sources.get(field, ()):
            value = value_of(self._attributes, source)
            if type(value) is str and (said := messages_in(whole_part(value), role, loose=False)):
                return said
            said = messages_in(value, role, loose) if value else ()
            if (said and holds_only_messages(value)) or not value:
                self._keys += source.keys
            if said:
                return said
        return ()

    def _event(self, event: Event) -> dict[str, Any]:
        """An event's message, which is its attributes, their `message`, or a body of JSON."""
        bodies = self._index.plan(tuple(event.attributes)).sources.get("event_body")
        if bodies:
            body = value_of(event.attributes, bodies[0])
        else:
            body = unflattened(event.attributes, tuple(event.attributes), 0)
        if type(body) is dict and "message" in body:
            message = decoded(body["message"])
            body = message if type(message) is dict else {"content": body["message"]}
        role = MESSAGE_EVENTS.get(event.name, "assistant")
        return (body if type(body) is dict else {"content": body}) | {"role": role}

    def _text(self, *fields: str) -> str:
        is_result = self._span.kind == "tool" and fields == _OUT.texts
        for field in fields:
            for source in self._sources.get(field, ()):
                self._keys += source.keys
                value = value_of(self._attributes, source)
                if text := result_text(value) if is_result else readable(_arguments(value)):
                    return text
        return ""

    def _documents(self, field: str, loose: bool) -> tuple[Document, ...]:
        for source in self._sources.get(field, ()):
            value = value_of(self._attributes, source)
            if value and (documents := documents_in(whole_part(value) or value, loose)):
                self._keys += source.keys if holds_only_documents(value) else ()
                return documents
        return ()


def _arguments(value: Any) -> Any:
    """A decorator's record of `args` and `kwargs`, less whichever is empty."""
    is_record = type(value) is dict and "kwargs" in value and value.keys() == {"args", "kwargs"}
    return value["args"] or value["kwargs"] if is_record and not all(value.values()) else value
