"""Which of the attributes that the audit expects a span lacks."""

from functools import lru_cache

from ..model.spans import Kind, Span
from .classify import named
from .index import Index, canonical
from .meanings import CONVENTIONS_EXPECT, EXPECTED_TOGETHER, OTHERS_EXPECT

_TOKENS = frozenset({"input_tokens", "output_tokens"})
_FROM_THE_ANSWER = _TOKENS | {"retrieved_k", "documents"}
_OPERATION = canonical("operation")


def missing(index: Index, span: Span) -> tuple[int, tuple[str, ...]]:
    """How many attributes are expected of `span`, and the names of those that are absent."""
    row = named(span.name)[0]
    expects = row.expects if row and row.kind == span.kind else ""
    answered = span.status in ("ok", "unset")
    wanted = _wanted(expects, span.kind, _OPERATION in span.attributes, answered)
    if not span.facts.keys().isdisjoint(EXPECTED_TOGETHER):
        wanted += tuple((field,) for field in EXPECTED_TOGETHER)
    if not wanted:
        return 0, ()
    present = _present(index, span)
    return len(wanted), tuple(
        [canonical(fields[0]) for fields in wanted if present.isdisjoint(fields)]
    )


@lru_cache(256)
def _wanted(
    by_name: str, kind: Kind, follows_conventions: bool, answered: bool
) -> tuple[tuple[str, ...], ...]:
    """Each expected attribute, as the fields of which one is enough."""
    by_dialect = CONVENTIONS_EXPECT if follows_conventions else OTHERS_EXPECT if answered else {}
    wanted = (tuple(either.split("|")) for either in (by_name or by_dialect.get(kind, "")).split())
    return tuple(fields for fields in wanted if answered or _FROM_THE_ANSWER.isdisjoint(fields))


def _present(index: Index, span: Span) -> set[str]:
    recorded = index.plan(tuple(span.attributes), span.kind).sources
    present = set(span.facts)
    if "tool_name" not in recorded:
        present.discard("tool_name")  # It was only taken from the span's name.
    if "documents" in recorded:
        present.add("documents")
    if span.status != "unset":
        present.add("tool_status")
    if span.usage:
        present.update(_TOKENS if "usage" in recorded else _TOKENS.intersection(recorded))
    return present
