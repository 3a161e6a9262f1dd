"""Spans as the Go SDK's stdouttrace exporter prints them."""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes, Event, Link, RawSpan
from ..format import Item, Origin, Record
from ..times import to_ns
from .fields import free_id, otel_kind, status_of

NAME = "Go SDK spans"

DROPPED_KEYS = ("DroppedAttributes", "DroppedEvents", "DroppedLinks")


def recognises(record: Record) -> bool:
    return "SpanContext" in record and "StartTime" in record


def read(record: Record, origin: Origin) -> Iterator[Item]:
    context, status = record["SpanContext"], record["Status"]
    scope = record.get("InstrumentationScope") or record.get("InstrumentationLibrary") or {}
    yield RawSpan(
        trace_id=free_id(context["TraceID"]),
        span_id=free_id(context["SpanID"]),
        parent_id=free_id(record["Parent"]["SpanID"]),
        name=record["Name"],
        start_ns=to_ns(record["StartTime"]),
        end_ns=to_ns(record["EndTime"]),
        otel_kind=otel_kind(record["SpanKind"]),
        status=status_of(status["Code"]),
        status_message=status.get("Description", ""),
        attributes=_attributes(record.get("Attributes")),
        resource=_attributes(record.get("Resource")),
        scope=scope.get("Name", ""),
        events=tuple(map(_event, record.get("Events") or ())),
        links=tuple(map(_link, record.get("Links") or ())),
        trace_state=context.get("TraceState", ""),
        dropped=sum(int(record.get(key, 0)) for key in DROPPED_KEYS),
    )


def _attributes(pairs: Any) -> Attributes:
    return {pair["Key"]: pair["Value"]["Value"] for pair in pairs or ()}


def _event(event: Record) -> Event:
    return Event(event["Name"], to_ns(event["Time"]), _attributes(event.get("Attributes")))


def _link(link: Record) -> Link:
    context, attributes = link["SpanContext"], _attributes(link.get("Attributes"))
    return Link(free_id(context["TraceID"]), free_id(context["SpanID"]), attributes)
