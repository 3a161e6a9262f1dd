"""Zipkin v2 JSON, one record a span."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...jsontext import loads
from ...model.spans import Event, RawSpan
from ..format import Item, Origin, Record, Unreadable
from .fields import flatten, free_id, otel_kind
from .tags import from_microseconds, is_event_name, lift_tags

NAME = "Zipkin JSON"

ENDPOINTS = ("localEndpoint", "remoteEndpoint")
OWN_KEYS = {*ENDPOINTS, "annotations", "binaryAnnotations", "shared"}

# How OpenTelemetry's exporters put an event into an annotation: Python, Java and the Collector.
EVENT_SPELLINGS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (r'\{"([^"]*)": ?(\{.*\})\}', r'"([^"]*)": ?(\{.*\})', r"([^|]*)\|(\{.*\})\|\d+")
]


def recognises(record: Record) -> bool:
    if "traceId" not in record or "id" not in record or "attributes" in record:
        return False
    return not OWN_KEYS.isdisjoint(record) or (
        type(record.get("timestamp")) is int and ("duration" in record or "tags" in record)
    )


def read(record: Record, origin: Origin) -> Iterator[Item]:
    if "binaryAnnotations" in record:
        raise Unreadable("The spans are in Zipkin's v1 format", advice="Export them as v2.")
    endpoints = flatten({key: record.get(key) or None for key in ENDPOINTS}, "zipkin.")
    service = endpoints.pop("zipkin.localEndpoint.serviceName", None)
    if peer := endpoints.pop("zipkin.remoteEndpoint.serviceName", None):
        endpoints["peer.service"] = peer
    span = RawSpan(
        trace_id=free_id(record["traceId"]),
        span_id=free_id(record["id"]),
        parent_id=free_id(record.get("parentId")),
        name=record.get("name", ""),
        start_ns=from_microseconds(record.get("timestamp")),
        end_ns=from_microseconds(record.get("timestamp"), record.get("duration")),
        otel_kind=otel_kind(record.get("kind")),
        attributes=endpoints | (record.get("tags") or {}),
        resource={"service.name": service} if service else {},
        events=tuple(map(_event, record.get("annotations") or ())),
        shared=record.get("shared") is True,
    )
    yield lift_tags(span)


def _event(annotation: Record) -> Event:
    text, time = annotation["value"], from_microseconds(annotation.get("timestamp"))
    for spelling in EVENT_SPELLINGS:
        if match := spelling.fullmatch(text):
            with suppress(ValueError):
                return Event(match[1], time, loads(match[2]))
    return Event(text, time) if is_event_name(text) else Event("log", time, {"message": text})
