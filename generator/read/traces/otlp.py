"""OTLP as JSON: the specification's form, protobuf's own JSON, snake case, and Tempo's export.

Most large inputs come this way, so the usual spelling of each field is tried first.
"""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes, Event, Link, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from .fields import SPAN_DIGITS, TRACE_DIGITS, binary_id, camel_case, otel_kind, status_of

NAME = "OTLP JSON"

BATCH_KEYS = ("resourceSpans", "resource_spans", "batches")
WRAPPERS = ("result", "trace")  # Of Jaeger's API v3 and Tempo's API v2.
DROPPED_KEYS = ("droppedAttributesCount", "droppedEventsCount", "droppedLinksCount")


def recognises(record: Record) -> bool:
    return _batches(record) is not None


def read(record: Record, origin: Origin) -> Iterator[Item]:
    for batch in map(camel_case, _batches(record) or ()):
        resource = attributes_of((batch.get("resource") or {}).get("attributes"))
        groups = batch.get("scopeSpans") or batch.get("instrumentationLibrarySpans") or ()
        for group in map(camel_case, groups):
            scope = group.get("scope") or group.get("instrumentationLibrary") or {}
            yield from each_span(group.get("spans") or (), _span, resource, scope.get("name") or "")


def _batches(record: Record) -> Any:
    for holder in (record, *map(record.get, WRAPPERS)):
        if isinstance(holder, dict):
            for key in BATCH_KEYS:
                # "batches" is a common word, so it must hold a list.
                if key in holder and (key != "batches" or isinstance(holder[key], list)):
                    return holder[key] or []
    return None


def _span(span: Record, resource: Attributes, scope: str) -> RawSpan:
    if "traceId" not in span:
        span = camel_case(span)
    get = span.get
    raw = RawSpan(
        binary_id(span["traceId"], TRACE_DIGITS),
        binary_id(span["spanId"], SPAN_DIGITS),
        binary_id(get("parentSpanId"), SPAN_DIGITS),
        get("name", ""),
        _time(get("startTimeUnixNano")),
        _time(get("endTimeUnixNano")),
        otel_kind(get("kind")),
        attributes=attributes_of(get("attributes")),
        resource=resource,
        scope=scope,
        trace_state=get("traceState", ""),
    )
    if status := get("status"):
        raw.status = status_of(status.get("code"))
        raw.status_message = status.get("message", "")
    if events := get("events"):
        raw.events = tuple(map(_event, events))
    if links := get("links"):
        raw.links = tuple(map(_link, links))
    for key in DROPPED_KEYS:
        if key in span:
            raw.dropped += int(span[key] or 0)
    return raw


def _event(event: Record) -> Event:
    time = _time(event.get("timeUnixNano") or event.get("time_unix_nano"))
    return Event(event.get("name", ""), time, attributes_of(event.get("attributes")))


def _link(link: Record) -> Link:
    link = camel_case(link)
    return Link(
        binary_id(link.get("traceId"), TRACE_DIGITS),
        binary_id(link.get("spanId"), SPAN_DIGITS),
        attributes_of(link.get("attributes")),
    )


def _time(value: Any) -> int | None:
    """Nanoseconds, where zero means that none was recorded."""
    try:
        return int(value or 0) or None
    except ValueError:
        return to_ns(value)


def attributes_of(pairs: Any) -> Attributes:
    """Read a list of keys and typed values."""
    if isinstance(pairs, dict):  # Some converters have already done so.
        return pairs
    attributes = {}
    for pair in pairs or ():
        try:
            typed = pair["value"]
            value = typed["stringValue"] if "stringValue" in typed else _value(typed)
        except (KeyError, TypeError):
            value = _value(pair.get("value"))
        attributes[pair.get("key", "")] = value
    return attributes


def _value(typed: Any) -> Any:
    """Read a typed value. This recurses no deeper than the parser that made it did."""
    if not isinstance(typed, dict):
        return typed
    for kind, value in typed.items():
        if value is None:
            continue
        match kind:
            case "intValue" | "int_value":
                return int(value) if isinstance(value, str) else value
            case "doubleValue" | "double_value":
                return float(value)
            case "arrayValue" | "array_value":
                return list(map(_value, value.get("values") or ()))
            case "kvlistValue" | "kvlist_value":
                return attributes_of(value.get("values"))
        if kind.endswith(("Value", "_value")):
            return value
    return None
