"""Normalise: from each vendor's attribute names to spansite's own fields, by one table."""

from collections.abc import Mapping, Sequence

from ..model.content import Content, Document, Part
from ..model.results import Result
from ..model.spans import Attributes, RawSpan, Settled, Span
from . import expected, scores, settled
from .classify import named
from .content import Reading
from .index import Index, canonical
from .meanings import CONVENTIONS_PREFIX
from .scores import Score
from .spans import Normaliser
from .values import is_safe, to_text
from .vocabulary import FIELDS

__all__ = ["Score", "Vocabulary"]

_MOST_SHAPES = 1024


class Vocabulary:
    """All that other stages may know of attribute names. It caches, so build one a process.

    Methods that take a `kind` also know the bare names of that kind of span, such as `decision`.
    """

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._index = Index(names)
        self._normaliser = Normaliser(self._index)
        self.normalise = self._normaliser.normalise
        self._missing: dict[object, tuple[int, tuple[str, ...]]] = {}

    def content(self, span: Span) -> Content:
        return Reading(self._index, span).content()

    def asked_tools(self, span: Span) -> tuple[Part, ...]:
        """The tool calls in a model's answer."""
        # Every spelling of a call has one of these words in its attribute's key or its JSON.
        keys = self._index.plan(tuple(span.attributes), span.kind).outputs
        recorded = span.raw_output + "".join(keys)
        if "tool" not in recorded and "function" not in recorded:
            return ()
        return Reading(self._index, span).asked_tools()

    def holders(self, spans: Sequence[RawSpan], *fields: str) -> list[RawSpan]:
        """The spans whose attributes or resource name one of `fields`. Usually they are few."""
        resources = {id(span.resource): span.resource for span in spans}.values()
        keys = set[str]().union(*[span.attributes for span in spans], *resources)
        named = {key for key in keys if self.field_of(key) in fields}
        if any(not named.isdisjoint(resource) for resource in resources):
            return list(spans)
        found = {at for key in named for at, span in enumerate(spans) if key in span.attributes}
        return [spans[at] for at in sorted(found)]

    def formatted_name(self, span: RawSpan) -> str:
        """The span's name with its template filled in, if it has one. It is content."""
        name = self._text(span, "formatted_name")
        return "" if name == span.name else name

    def execution_id(self, raw: RawSpan) -> str:
        return self._text(raw, "execution_id")

    def session_id(self, raw: RawSpan) -> str:
        return self._text(raw, "session_id")

    def scores(self, raw: RawSpan) -> list[Score]:
        return scores.scores_of(self._index, raw)

    def results_on(self, spans: Sequence[RawSpan]) -> list[Result]:
        """One result for each judged span among the spans of one or more whole traces."""
        if not self.holders(spans, "score_name") and not any(span.events for span in spans):
            return []
        return scores.results_on(self._index, spans)

    def missing(self, span: Span) -> tuple[int, tuple[str, ...]]:
        """How many attributes the audit expects of `span`, and the names of the absent ones."""
        # Spans of one shape lack the same things, and a build meets few shapes.
        keys = tuple(span.attributes), tuple(span.facts)
        shape = named(span.name)[0], span.kind, span.status, span.usage is None, keys
        found = self._missing.get(shape)
        if found is None:
            found = expected.missing(self._index, span)
            if len(self._missing) < _MOST_SHAPES:
                self._missing[shape] = found
        return found

    def publishable(self, key: str, value: object, kind: str = "") -> bool:
        """Whether a default build may show this attribute."""
        name = self._index.name_of(key, kind)
        return name is not None and is_safe(value, FIELDS[name.field].safe)

    @staticmethod
    def publishable_fact(field: str, value: object) -> bool:
        """Whether a default build may show this entry of `Span.facts`."""
        return is_safe(value, FIELDS[field].safe)

    @staticmethod
    def settled(span: Span, count: Settled, facts: Attributes, withheld: list[str]) -> Attributes:
        """The attribute from which `normalise` will make the same of `span`, with these facts."""
        return {settled.KEY: settled.record_of(span, count, facts, withheld)}

    @staticmethod
    def documents(documents: Sequence[Document]) -> Attributes:
        """The attribute that records the ids and scores of these documents, if there are any."""
        listed = [{"id": document.id, "score": document.score} for document in documents]
        return {canonical("documents"): listed} if listed else {}

    def field_of(self, key: str, kind: str = "") -> str | None:
        name = self._index.name_of(key, kind)
        return name.field if name else None

    def is_content_key(self, key: str, kind: str = "") -> bool:
        name = self._index.name_of(key, kind)
        return name is not None and FIELDS[name.field].type == "content"

    def deprecated(self, key: str) -> str | None:
        """The name that replaced `key`, if one has."""
        name = self._index.name_of(key, "")
        return canonical(name.field) if name and name.deprecated else None

    def unknown_gen_ai(self, key: str) -> bool:
        """Whether `key` is under the GenAI conventions' prefix but not in the vocabulary."""
        return key.startswith(CONVENTIONS_PREFIX) and self.field_of(key) in (None, "unknown_usage")

    def _text(self, span: RawSpan, field: str) -> str:
        attributes = span.attributes
        for source in self._index.plan(tuple(attributes)).sources.get(field, ()):
            if text := to_text(attributes[source.keys[0]]):
                return text
        inherited: str = self._normaliser.resource_facts(span.resource).get(field, "")
        return inherited
