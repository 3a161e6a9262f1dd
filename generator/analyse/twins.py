"""Find the calls that two instrumentations recorded apart from each other, in one trace or two."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from ..model.spans import Span
from ..model.traces import Trace

CALL_KINDS = frozenset({"model", "embedding", "tool"})

# More instrumentations than this never record one call. The limit keeps matching linear.
_MOST_SOURCES = 8
# With little else to go by, twins must run together for this share of their time.
_CLOSE_OVERLAP = 0.8
_VERSION = re.compile(r"[-@](?:\d{4}-\d\d-\d\d|\d{8}|\d{3,4}|latest)$")


class Call(Struct, frozen=True, order=True, gc=False):
    """What tells a call from others. Calls sort by time; one with no times is at zero."""

    start_ns: int
    end_ns: int
    kind: str
    scope: str
    name: str
    parent_id: str
    id: str  # The response's, or the tool call's.
    subject: str  # The model's family, or the tool.
    tokens: tuple[int, int]
    failed: bool

    @property
    def source(self) -> str:
        """The instrumentation. Where a container drops scopes, span names are the only hint."""
        return self.scope or self.name


def tokens_of(span: Span) -> tuple[int, int]:
    return (span.usage.input, span.usage.output) if span.usage else (0, 0)


def call_of(span: Span) -> Call:
    facts, is_tool = span.facts, span.kind == "tool"
    start = span.start_ns or 0
    # A call that has not ended is no zero-length span.
    end = span.end_ns or (start + 1 if start else 0)
    return Call(
        start_ns=start,
        end_ns=max(end, start),
        kind=span.kind,
        scope=span.scope,
        name=span.name,
        parent_id=span.parent_id,
        id=facts.get("tool_call_id", "") if is_tool else facts.get("response_id", ""),
        subject=facts.get("tool_name", span.name) if is_tool else _family(facts.get("model", "")),
        tokens=tokens_of(span),
        failed=span.status == "error",
    )


@lru_cache(maxsize=1024)
def _family(model: str) -> str:
    """One span may give the name that was asked for, and its twin the version that answered."""
    return _VERSION.sub("", model.lower().rpartition("/")[2])


def calls_of(trace: Trace) -> list[Call]:
    """The model, embedding and tool calls that an analysed trace counts."""
    return [call_of(n.span) for n in trace.nodes if n.span.kind in CALL_KINDS and not n.uncounted]


def repeated_traces(lone: Iterable[tuple[str, Call]], others: Iterable[Call]) -> set[str]:
    """Which one-span traces, given by id, record a call that is counted elsewhere."""
    named = sorted(lone)
    calls = [call for _, call in named]
    clues = {clue for call in calls for clue in _clues(call)}
    calls += sorted(call for call in others if not clues.isdisjoint(_clues(call)))

    repeated: set[int] = set()
    for group in [*twin_groups(calls), *late_usage_pairs(calls[: len(named)])]:
        # Nothing passes between traces, so the copy to keep is one that has the tokens.
        kept = max(group, key=lambda at: (any(calls[at].tokens), at >= len(named), calls[at], at))
        repeated.update(at for at in group if at != kept)
    return {named[at][0] for at in repeated if at < len(named)}


def twin_groups(calls: Sequence[Call]) -> list[list[int]]:
    """Groups of positions in `calls`. Each group is one call, as different sources recorded it."""
    groups = {at: [at] for at in sorted(range(len(calls)), key=calls.__getitem__)}

    def join(first: int, second: int) -> bool:
        if all(_may_be_twins(calls[a], calls[b]) for a in groups[first] for b in groups[second]):
            groups[first] += groups.pop(second)
            return True
        return False

    for clue in _CLUES:
        alike: defaultdict[Hashable, dict[str, list[int]]] = defaultdict(dict)
        for at in groups:
            if key := clue(calls[at]):
                alike[key].setdefault(calls[at].source, []).append(at)
        for by_source in alike.values():
            known, *rest = sorted(by_source.values(), key=len, reverse=True)[:_MOST_SOURCES]
            for arrivals in rest:
                known += list(_left_unjoined(known, arrivals, calls, join))
                known.sort(key=calls.__getitem__)
    return [group for group in groups.values() if len(group) > 1]


# What twins have in common, the strongest evidence first.
_CLUES: tuple[Callable[[Call], Hashable], ...] = (
    lambda call: call.id and (call.kind, "id", call.id),
    lambda call: any(call.tokens) and (call.kind, call.tokens),
    lambda call: call.subject and (call.kind, "subject", call.subject),
)


def _clues(call: Call) -> list[Hashable]:
    return [key for clue in _CLUES if (key := clue(call))]


def _left_unjoined(
    known: list[int], arrivals: list[int], calls: Sequence[Call], join: Callable[[int, int], bool]
) -> Iterator[int]:
    """Walk two lists in time order, joining each call to at most one in the other list."""
    candidates = iter(known)
    candidate = next(candidates, None)
    for arrival in arrivals:
        while candidate is not None and not (joined := join(candidate, arrival)):
            if calls[candidate].end_ns > calls[arrival].end_ns:
                break
            candidate = next(candidates, None)
        if candidate is not None and joined:
            candidate = next(candidates, None)
        else:
            yield arrival


def _may_be_twins(a: Call, b: Call) -> bool:
    overlap = min(a.end_ns, b.end_ns) - max(a.start_ns, b.start_ns)
    same_tokens = any(a.tokens) and a.tokens == b.tokens
    if a.source == b.source:
        return False
    if a.id and b.id:
        # A gateway's clock may be off. Ids alone prove little: mocks and small models reuse them.
        return a.id == b.id and (overlap >= 0 or (same_tokens and bool(a.scope and b.scope)))
    if a.scope and b.scope:
        if same_tokens:
            return overlap > 0 or 0 < a.start_ns == b.start_ns
    elif a.parent_id == b.parent_id:
        return False  # Siblings that differ only in name are a fan-out.
    if any(a.tokens) and any(b.tokens) and not same_tokens:
        return False
    extent = max(a.end_ns, b.end_ns) - min(a.start_ns, b.start_ns)
    return a.subject == b.subject and a.failed == b.failed and overlap > _CLOSE_OVERLAP * extent


def late_usage_pairs(calls: Sequence[Call]) -> Iterator[list[int]]:
    """Pair each streamed call that has no usage with the zero-length sibling that reports it."""
    waiting: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for at in sorted(range(len(calls)), key=calls.__getitem__):
        call = calls[at]
        if call.kind != "model" or call.failed or not call.start_ns:
            continue
        requests = waiting[call.parent_id, call.scope]
        if call.end_ns > call.start_ns:
            if not any(call.tokens):
                requests.append(at)
        elif requests and _may_report_on(call, calls[requests[-1]]):
            yield [requests.pop(), at]


def _may_report_on(report: Call, request: Call) -> bool:
    ids_conflict = report.id and request.id and report.id != request.id
    return not ids_conflict and is_same_model(report, request)


def is_same_model(a: Call, b: Call) -> bool:
    return a.subject == b.subject or not (a.subject and b.subject)
