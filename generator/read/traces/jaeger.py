"""Jaeger's JSON: a trace as its UI downloads it, or a span as its storage keeps it."""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes, Event, Link, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from .fields import SPAN_DIGITS, TRACE_DIGITS, free_id
from .tags import from_microseconds, is_event_name, lift_tags

NAME = "Jaeger JSON"


def recognises(record: Record) -> bool:
    return "traceID" in record and ("processes" in record or "operationName" in record)


def read(record: Record, origin: Origin) -> Iterator[Item]:
    resources = {key: _resource(each) for key, each in (record.get("processes") or {}).items()}
    spans = [record] if "operationName" in record else record["spans"]
    yield from each_span(spans or (), _span, resources)


def _span(span: Record, resources: dict[str, Attributes]) -> RawSpan:
    trace_id = _id(span["traceID"])
    parent_id, links = _relatives(span, trace_id)
    process = span.get("process")
    raw = RawSpan(
        trace_id=trace_id,
        span_id=_id(span["spanID"]),
        parent_id=parent_id,
        name=span.get("operationName", ""),
        start_ns=from_microseconds(span.get("startTime")),
        end_ns=from_microseconds(span.get("startTime"), span.get("duration")),
        attributes=_tags(span.get("tags")),
        resource=_resource(process) if process else resources.get(span.get("processID", ""), {}),
        events=tuple(map(_event, span.get("logs") or ())),
        links=links,
    )
    return lift_tags(raw)


def _relatives(span: Record, trace_id: str) -> tuple[str, tuple[Link, ...]]:
    """The parent and the links. As in Jaeger, a span that only follows another sits under it."""
    parent_id, links = _id(span.get("parentSpanID")), []
    for reference in span.get("references") or ():
        link = Link(_id(reference["traceID"]), _id(reference["spanID"]))
        is_parent = reference.get("refType") == "CHILD_OF" and link.trace_id == trace_id
        if is_parent and parent_id in ("", link.span_id):
            parent_id = link.span_id
        else:
            links.append(link)
    followed = (link.span_id for link in links if link.trace_id == trace_id)
    return parent_id or next(followed, ""), tuple(links)


def _id(value: object) -> str:
    """Jaeger may leave out leading zeros, and writes 0 for none."""
    text = free_id(value).lstrip("0")
    return text and free_id(text.zfill(SPAN_DIGITS if len(text) <= SPAN_DIGITS else TRACE_DIGITS))


def _tags(tags: Any) -> Attributes:
    return {tag["key"]: tag.get("value") for tag in tags or ()}


def _resource(process: Record) -> Attributes:
    return {"service.name": process.get("serviceName")} | _tags(process.get("tags"))


def _event(log: Record) -> Event:
    fields = _tags(log.get("fields"))
    name = fields.pop("event") if is_event_name(fields.get("event")) else "log"
    return Event(name, from_microseconds(log.get("timestamp")), fields)
