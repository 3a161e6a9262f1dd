"""promptfoo's JSON output: its rows of results, and the traces that it collected for them."""

from collections.abc import Iterator

from ...model.spans import RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from ..traces.fields import SPAN_DIGITS, TRACE_DIGITS, binary_id, otel_kind, status_of
from . import promptfoo_rows

NAME = "promptfoo"


def recognises(record: Record) -> bool:
    summary = _summary(record)
    return {"version", "stats"} <= summary.keys() and isinstance(summary.get("results"), list)


def read(record: Record, origin: Origin) -> Iterator[Item]:
    trace_ids = {}
    for trace in record.get("traces") or ():
        trace_id = binary_id(trace["traceId"], TRACE_DIGITS)
        trace_ids[_cell(trace.get("metadata") or {})] = trace_id
        yield from each_span(trace.get("spans") or (), _span, trace_id)
    summary = _summary(record)
    # Where rows do not name their traces, traces still name their rows.
    rows = ((0, {"traceId": trace_ids.get(_cell(row))} | row) for row in summary["results"])
    yield from promptfoo_rows.read(rows, origin, to_ns(summary.get("timestamp")))


def _summary(record: Record) -> Record:
    """The command line wraps the summary that the Node API returns."""
    wrapped = record.get("results")
    return wrapped if isinstance(wrapped, dict) else record


def _cell(place: Record) -> tuple[object, object]:
    return place.get("testIdx"), place.get("promptIdx")


def _span(span: Record, trace_id: str) -> RawSpan:
    attributes = dict(span.get("attributes") or {})
    attributes.pop("otel.span.kind_code", None)
    return RawSpan(
        trace_id=trace_id,
        span_id=binary_id(span["spanId"], SPAN_DIGITS),
        parent_id=binary_id(span.get("parentSpanId"), SPAN_DIGITS),
        name=span["name"],
        start_ns=to_ns(span.get("startTime")),
        end_ns=to_ns(span.get("endTime")),
        otel_kind=otel_kind(attributes.pop("otel.span.kind", None)),
        status=status_of(span.get("statusCode")),
        status_message=span.get("statusMessage") or "",
        scope=attributes.pop("otel.scope.name", ""),
        attributes=attributes,
    )
