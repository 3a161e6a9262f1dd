"""Published spans, spelled as the OTLP JSON that other tools read."""

import hashlib
import json
import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, get_args

from ..model.spans import Attributes, OtelKind, RawSpan

_TRACE_DIGITS, _SPAN_DIGITS = 32, 16
_STATUS_CODES = {"ok": 1, "error": 2}
_HEX = re.compile(r"[0-9a-f]+")

Json = dict[str, Any]


def otlp_of(spans: Sequence[RawSpan]) -> tuple[Json, dict[str, str]]:
    """The request, which keeps the spans' order, and each free-form id by its hex stand-in."""
    free_ids: dict[str, str] = {}

    def hex_id(id_: str, digits: int) -> str:
        if not id_ or (len(id_) == digits and _HEX.fullmatch(id_)):
            return id_
        if len(id_) == _SPAN_DIGITS and _HEX.fullmatch(id_):
            stand_in = id_.zfill(digits)  # As OpenTelemetry widens a trace id of 64 bits.
        else:
            stand_in = hashlib.sha256(id_.encode()).hexdigest()[:digits]
        free_ids[stand_in] = id_
        return stand_in

    def ids(trace_id: str, span_id: str) -> Json:
        return {"traceId": hex_id(trace_id, _TRACE_DIGITS), "spanId": hex_id(span_id, _SPAN_DIGITS)}

    def spelled(span: RawSpan) -> Json:
        fields = ids(span.trace_id, span.span_id) | {
            "parentSpanId": hex_id(span.parent_id, _SPAN_DIGITS),
            "traceState": span.trace_state,
            "name": span.name,
            "kind": get_args(OtelKind).index(span.otel_kind),
            "startTimeUnixNano": str(span.start_ns or ""),
            "endTimeUnixNano": str(span.end_ns or ""),
            "status": {"code": _STATUS_CODES.get(span.status, 0), "message": span.status_message},
            "attributes": _pairs(span.attributes),
            "droppedAttributesCount": span.dropped,
            "events": [
                {
                    "name": event.name,
                    "timeUnixNano": str(event.time_ns or 0),
                    "attributes": _pairs(event.attributes),
                }
                for event in span.events
            ],
            "links": [
                ids(link.trace_id, link.span_id) | {"attributes": _pairs(link.attributes)}
                for link in span.links
            ],
        }
        return {name: value for name, value in fields.items() if value}

    batches = [
        {
            "resource": {"attributes": _pairs(resource)},
            "scopeSpans": [
                {"scope": {"name": scope}, "spans": list(map(spelled, of_scope))}
                for scope, of_scope in groupby(of_resource, lambda span: span.scope)
            ],
        }
        for resource, of_resource in groupby(spans, lambda span: span.resource)
    ]
    return {"resourceSpans": batches}, free_ids


def _pairs(attributes: Attributes) -> list[Json]:
    top: Json = {}
    pending: list[tuple[Json, Any]] = [(top, attributes)]
    while pending:
        typed, value = pending.pop()
        if isinstance(value, dict):
            pairs: list[Json] = [{"key": key, "value": {}} for key in value]
            typed["kvlistValue"] = {"values": pairs}
            pending += ((pair["value"], value[pair["key"]]) for pair in pairs)
        elif isinstance(value, list):
            typed["arrayValue"] = {"values": [{} for _ in value]}
            pending += zip(typed["arrayValue"]["values"], value, strict=True)
        elif value is not None:
            typed |= _scalar(value)
    return list(top["kvlistValue"]["values"])


def _scalar(value: object) -> Json:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return {"intValue": str(value)}
    if isinstance(value, float):
        return {"doubleValue": value if math.isfinite(value) else json.dumps(value)}
    return {"stringValue": str(value)}
