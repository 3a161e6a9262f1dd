"""The little that is kept of each trace once its page is written."""

from msgspec import Struct

from ..model.runs import Signal, SpanRef
from ..model.spans import Status
from ..model.traces import Flaw, Totals, Trace
from ..normalise import Vocabulary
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


# Enough to search by. A trace with more has ids in its span names.
MOST_NAMES = 50


def summarise(trace: Trace, vocabulary: Vocabulary) -> Summary:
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
        signals={signal: SpanRef.to(node) for signal, node in signals_in(nodes, vocabulary)},
        flaws={flaw: SpanRef.to(node) for node in reversed(nodes) for flaw in node.flaws},
        models=tuple(sorted(models - {""})),
        span_names=tuple(dict.fromkeys([span.name for span in spans]))[:MOST_NAMES],
        error_types=tuple(sorted(errors - {""})),
    )
