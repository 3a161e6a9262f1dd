"""Which of the attributes that the audit expects a span lacks."""

from functools import lru_cache

from ..model.spans import Kind, Span
from .classify import named
from .index import Index, canonical
from .meanings import CONVENTIONS_EXPECT, EXPECTED_TOGETHER, OTHERS_EXPECT

_FROM_THE_ANSWER = frozenset({"input_tokens", "output_tokens", "retrieved_k", "documents"})


def missing(index: Index, span: Span) -> tuple[int, tuple[str, ...]]:
    """How many attributes are expected of `span`, and the names of those that are absent."""
    row = named(span.name)[0]
    expects = row.expects if row and row.kind == span.kind else ""
    answered = span.status in ("ok", "unset")
    wanted = _wanted(expects, span.kind, canonical("operation") in span.attributes, answered)
    if not span.facts.keys().isdisjoint(EXPECTED_TOGETHER):
        wanted += tuple((field,) for field in EXPECTED_TOGETHER)
    absent = (fields for fields in wanted if not any(_has(index, span, f) for f in fields))
    return len(wanted), tuple(canonical(fields[0]) for fields in absent)


@lru_cache(256)
def _wanted(
    by_name: str, kind: Kind, follows_conventions: bool, answered: bool
) -> tuple[tuple[str, ...], ...]:
    """Each expected attribute, as the fields of which one is enough."""
    by_dialect = CONVENTIONS_EXPECT if follows_conventions else OTHERS_EXPECT if answered else {}
    wanted = (tuple(either.split("|")) for either in (by_name or by_dialect.get(kind, "")).split())
    return tuple(fields for fields in wanted if answered or _FROM_THE_ANSWER.isdisjoint(fields))


def _has(index: Index, span: Span, field: str) -> bool:
    if field in span.facts:
        return True
    if field == "tool_status":
        return span.status != "unset"
    recorded = index.plan(tuple(span.attributes), span.kind).sources
    if field in ("input_tokens", "output_tokens"):
        return span.usage is not None and (field in recorded or "usage" in recorded)
    return field == "documents" and field in recorded
