"""OTLP as binary protobuf: one request, or many end to end."""

import base64
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...model.spans import Attributes, Event, Link, RawSpan
from ..format import Item, Origin, Unreadable
from .fields import otel_kind, status_of

if TYPE_CHECKING:
    from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
    from opentelemetry.proto.trace.v1.trace_pb2 import Span

NAME = "OTLP protobuf"

BATCH_START = re.compile(rb"\n([\x80-\xff]{0,4}[\x00-\x7f])")  # Field 1, and its length.
# Logs and metrics start alike, but only a span has a trace id and a span id as fields 1 and 2.
SPAN_IDS = re.compile(rb"\n\x10.{16}\x12\x08|\x12\x08.{8}\n\x10", re.DOTALL)


def recognises(head: bytes) -> bool:
    return bool(BATCH_START.match(head) and SPAN_IDS.search(head))


def batch_ranges(path: Path) -> list[tuple[int, int]]:
    """Where each resource's spans lie. Each range is a request by itself, or a damaged end."""
    ranges, start, size = [], 0, path.stat().st_size
    with path.open("rb") as file:
        while start < size:
            file.seek(start)
            stop = size
            if opening := BATCH_START.match(file.read(6)):
                length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(opening[1]))
                stop = min(size, start + opening.end() + length)
            ranges.append((start, stop))
            start = stop
    return ranges


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        request = TracesData.FromString(data)
    except DecodeError:
        raise Unreadable("The protobuf data is damaged or cut short") from None
    for batch in request.resource_spans:
        resource = _attributes(batch.resource.attributes)
        for group in batch.scope_spans:
            for span in group.spans:
                yield _span(span, resource, group.scope.name)


def _span(span: "Span", resource: Attributes, scope: str) -> RawSpan:
    return RawSpan(
        trace_id=span.trace_id.hex(),
        span_id=span.span_id.hex(),
        parent_id=span.parent_span_id.hex(),
        name=span.name,
        start_ns=span.start_time_unix_nano or None,
        end_ns=span.end_time_unix_nano or None,
        otel_kind=otel_kind(span.kind),
        status=status_of(span.status.code),
        status_message=span.status.message,
        attributes=_attributes(span.attributes),
        resource=resource,
        scope=scope,
        events=tuple(
            Event(event.name, event.time_unix_nano or None, _attributes(event.attributes))
            for event in span.events
        ),
        links=tuple(
            Link(link.trace_id.hex(), link.span_id.hex(), _attributes(link.attributes))
            for link in span.links
        ),
        trace_state=span.trace_state,
        dropped=span.dropped_attributes_count
        + span.dropped_events_count
        + span.dropped_links_count,
    )


def _attributes(pairs: Iterable["KeyValue"]) -> Attributes:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(typed: "AnyValue") -> Any:
    """Read a typed value. The parser has already refused one that nests deeply."""
    match kind := typed.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return list(map(_value, typed.array_value.values))
        case "kvlist_value":
            return _attributes(typed.kvlist_value.values)
        case "bytes_value":
            return base64.b64encode(typed.bytes_value).decode()
    return getattr(typed, kind)
