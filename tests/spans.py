"""Small builders of spans and traces. Times are given in milliseconds from `EPOCH_NS`."""

from spansite.analyse.cost import Prices
from spansite.analyse.totals import analyse_trace
from spansite.model.spans import Facts, Span, Usage

EPOCH_NS = 1_783_468_800_000_000_000  # 2026-07-08, midnight UTC.
MS = 1_000_000


def at(ms):
    return None if ms is None else EPOCH_NS + round(ms * MS)


def span(span_id, parent="", start=0, end=100, **fields):
    """Keywords are fields of `Span` or of `Facts`."""
    facts = {key: fields.pop(key) for key in list(fields) if key in Facts.__annotations__}
    defaults = {"trace_id": "t", "name": span_id, "scope": "app", "facts": facts}
    times = {"start_ns": at(start), "end_ns": at(end)}
    return Span(span_id=span_id, parent_id=parent, **(defaults | times | fields))


def agent(span_id, parent="", start=0, end=100, **fields):
    return span(span_id, parent, start, end, kind="agent", **fields)


def chat(span_id, parent="", start=0, end=100, tokens=(100, 10), **fields):
    defaults = {"kind": "model", "model": "gpt-4o", "usage": tokens and Usage(*tokens)}
    return span(span_id, parent, start, end, **(defaults | fields))


def tool(span_id, parent="", start=0, end=100, **fields):
    return span(span_id, parent, start, end, **({"kind": "tool", "tool_name": span_id} | fields))


def trace(*spans, prices=None):
    return analyse_trace(spans[0].trace_id, list(spans), Prices(prices or {}))


def node(analysed, span_id):
    return next(each for each in analysed.nodes if each.span.span_id == span_id)
