"""OTLP as JSON: the specification's form, protobuf's own JSON, snake case, and Tempo's export."""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes, Event, Link, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from . import otlp_schema as schema
from .fields import SPAN_DIGITS, TRACE_DIGITS, binary_id, camel_case, otel_kind, status_of

NAME = "OTLP JSON"

BATCH_KEYS = ("resourceSpans", "resource_spans", "batches")
WRAPPERS = ("result", "trace")  # Of Jaeger's API v3 and Tempo's API v2.


def recognises(record: Record) -> bool:
    return _batches(record) is not None


def read(record: Record, origin: Origin) -> Iterator[Item]:
    for batch in _batches(record) or ():
        if isinstance(batch, schema.Batch):
            resource = _attributes(batch.resource.attributes) if batch.resource else {}
            for group in batch.scope_spans:
                scope = group.scope.name if group.scope else ""
                yield from each_span(group.spans, _span, resource, scope)
        else:
            yield from _read_untyped(camel_case(batch))


def attributes_of(pairs: Any) -> Attributes:
    """Read a list of keys and typed values."""
    return _attributes(schema.convert({"attributes": pairs}, schema.Attributed).attributes)


def _batches(record: Record) -> Any:
    for holder in (record, *map(record.get, WRAPPERS)):
        if isinstance(holder, dict):
            for key in BATCH_KEYS:
                # "batches" is a common word, so it must hold a list.
                if key in holder and (key != "batches" or isinstance(holder[key], list)):
                    return holder[key] or []
    return None


def _read_untyped(batch: Record) -> Iterator[Item]:
    """Spans are typed one by one here, so that a bad one costs only itself."""
    resource = attributes_of((batch.get("resource") or {}).get("attributes"))
    groups = batch.get("scopeSpans") or batch.get("instrumentationLibrarySpans") or ()
    for group in map(camel_case, groups):
        scope = (group.get("scope") or group.get("instrumentationLibrary") or {}).get("name", "")
        yield from each_span(group.get("spans") or (), _untyped_span, resource, scope)


def _untyped_span(span: Record, resource: Attributes, scope: str) -> RawSpan:
    return _span(schema.convert(span, schema.Span), resource, scope)


def _span(span: schema.Span, resource: Attributes, scope: str) -> RawSpan:
    status = span.status
    return RawSpan(
        binary_id(span.trace_id, TRACE_DIGITS),
        binary_id(span.span_id, SPAN_DIGITS),
        binary_id(span.parent_span_id, SPAN_DIGITS),
        span.name,
        _time(span.start_time_unix_nano),
        _time(span.end_time_unix_nano),
        otel_kind(span.kind),
        status_of(status.code) if status and status.code else "unset",
        status.message if status else "",
        _attributes(span.attributes),
        resource,
        scope,
        tuple(map(_event, span.events)) if span.events else (),
        tuple(map(_link, span.links)) if span.links else (),
        span.trace_state,
        span.dropped_attributes_count + span.dropped_events_count + span.dropped_links_count,
    )


def _event(event: schema.Event) -> Event:
    return Event(event.name, _time(event.time_unix_nano), _attributes(event.attributes))


def _link(link: schema.Link) -> Link:
    return Link(
        binary_id(link.trace_id, TRACE_DIGITS),
        binary_id(link.span_id, SPAN_DIGITS),
        _attributes(link.attributes),
    )


def _time(value: str | float) -> int | None:
    """Nanoseconds, where zero means that none was recorded."""
    try:
        return int(value) or None
    except ValueError:
        return to_ns(value)


def _attributes(pairs: list[schema.Pair] | Attributes) -> Attributes:
    if isinstance(pairs, dict):
        return pairs
    # Most values are text, and are had without a call.
    return {
        pair.key: (type(typed := pair.value) is schema.Value and typed.string_value)
        or _value(typed)
        for pair in pairs
    }


def _value(typed: Any) -> Any:
    """Read a typed value. This recurses no deeper than the parser that made it did."""
    if type(typed) is not schema.Value:
        return typed
    if typed.int_value is not None:
        try:
            return int(typed.int_value)
        except ValueError:
            return typed.int_value  # More digits than Python will convert, or none.
    if typed.array_value:
        return list(map(_value, typed.array_value.values))
    if typed.kvlist_value:
        return _attributes(typed.kvlist_value.values)
    for value in (typed.string_value, typed.double_value, typed.bool_value):
        if value is not None:
            return value
    return typed.bytes_value
