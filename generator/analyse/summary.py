"""The little that is kept of each trace once its page is written."""

import re
from operator import attrgetter

from msgspec import Struct

from ..model.runs import Signal, SpanRef
from ..model.spans import Status
from ..model.traces import Flaw, Totals, Trace
from .columns import packed
from .outcome import duration_of, signals_in
from .totals import totals


class Summary(Struct, gc=False):
    id: str
    name: str
    start_ns: int | None
    duration_ns: int | None
    status: Status
    totals: Totals
    signals: dict[Signal, SpanRef]
    flaws: dict[Flaw, SpanRef]
    models: tuple[str, ...]
    span_names: tuple[str, ...]
    error_types: tuple[str, ...]
    size: int  # Bytes of ids, times, names, attributes, events and links, packed.
    tool_risks: tuple[str, ...]
    is_guarded: bool  # It holds a security or guardrail event.


# Enough to search by. A trace with more has ids in its span names.
MOST_NAMES = 50

GUARD_EVENTS = "(?i)security|guardrail|jailbreak|injection"
_GUARD_EVENT = re.compile(GUARD_EVENTS)
_as_sent = attrgetter(
    "trace_id", "span_id", "parent_id", "name", "start_ns", "end_ns", "status_message",
    "attributes", "events", "links",
)  # fmt: skip


def summarise(trace: Trace) -> Summary:
    nodes = trace.nodes
    spans = [node.span for node in nodes]
    statuses = {span.status for span in spans}
    worst: tuple[Status, ...] = ("error", "denied", "cancelled")
    models = {span.facts.get("model", "") for span in spans if span.kind == "model"}
    errors = {span.facts.get("error_type", "") for span in spans if span.status == "error"}
    return Summary(
        id=trace.id,
        name=spans[0].name,
        start_ns=trace.start_ns,
        duration_ns=duration_of(nodes),
        status=next((status for status in worst if status in statuses), "ok"),
        totals=totals(nodes),
        signals={signal: SpanRef.to(node) for signal, node in signals_in(nodes)},
        flaws={flaw: SpanRef.to(node) for node in reversed(nodes) for flaw in node.flaws},
        models=tuple(sorted(models - {""})),
        span_names=tuple(dict.fromkeys([span.name for span in spans]))[:MOST_NAMES],
        error_types=tuple(sorted(errors - {""})),
        size=len(packed(list(map(_as_sent, spans)))),
        tool_risks=tuple(sorted({s.facts["tool_risk"] for s in spans if "tool_risk" in s.facts})),
        is_guarded=any(span.finish == "filtered" for span in spans)
        or any(_GUARD_EVENT.search(event.name) for span in spans for event in span.events),
    )
