"""The JavaScript SDK's spans as JSON: what its console exporter shows, or the span itself."""

from collections.abc import Iterator

from ..format import Item, Origin, Record
from . import flat
from .tags import from_microseconds

NAME = "JavaScript SDK spans"

CONTEXT_KEYS = ("_spanContext", "spanContext")
DROPPED_KEYS = [f"_dropped{what}Count" for what in ("Attributes", "Events", "Links")]
SHARED_WITH_FLAT = ("name", "startTime", "endTime", "status", "attributes", "events")


def recognises(record: Record) -> bool:
    shown = {"traceId", "id", "timestamp", "duration", "attributes"} <= record.keys()
    return shown or ("startTime" in record and any(key in record for key in CONTEXT_KEYS))


def read(record: Record, origin: Origin) -> Iterator[Item]:
    get = record.get
    context = get("_spanContext") or get("spanContext") or record | {"spanId": get("id")}
    parent = get("parentSpanContext") or {"spanId": get("parentSpanId") or get("parentId")}
    resource, kind, state = get("resource") or {}, get("kind"), context.get("traceState")
    span = flat.span_of(
        {key: get(key) for key in SHARED_WITH_FLAT}
        | _ids(context)
        | {
            "parent_id": parent.get("spanId"),
            "kind": kind + 1 if type(kind) is int else kind,  # It counts from INTERNAL, not unset.
            "resource": dict(resource.get("_rawAttributes", ()))
            or resource.get("_attributes", resource),
            "scope": get("instrumentationScope") or get("instrumentationLibrary"),
            "links": list(map(_link, get("links") or ())),
            "trace_state": state if isinstance(state, str) else "",
        }
    )
    if "timestamp" in record:
        span.start_ns = from_microseconds(record["timestamp"])
        span.end_ns = from_microseconds(record["timestamp"], get("duration"))
    span.dropped = sum(int(get(key, 0)) for key in DROPPED_KEYS)
    for event in span.events:
        span.dropped += int(event.attributes.pop("droppedAttributesCount", 0))
    yield span


def _ids(context: Record) -> Record:
    return {"trace_id": context["traceId"], "span_id": context["spanId"]}


def _link(link: Record) -> Record:
    return _ids(link.get("context", link)) | {"attributes": link.get("attributes")}
