"""The flat span format: one object a span, with free-form ids and keys in any usual case."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ...jsontext import loads
from ...model.spans import Attributes, Event, Link, RawSpan, Status
from ..faults import each_span
from ..format import Item, Origin, Record, Unreadable
from ..times import to_ns
from .fields import flatten, free_id, otel_kind, status_of
from .otlp import attributes_of

NAME = "flat spans"

# Each field of a span, its status, an event or a link, and its other names.
SPELLINGS = {
    "trace_id": "",
    "span_id": "",
    "parent_id": "parent_span_id parent",
    "name": "span_name",
    "kind": "span_kind",
    "start": "start_time started_at start_time_unix_nano start_ns time timestamp time_unix_nano",
    "end": "end_time ended_at end_time_unix_nano end_ns",
    "duration_ms": "",
    "status": "status_code",
    "status_message": "status_description",
    "attributes": "attrs span_attributes",
    "resource": "resource_attributes",
    "scope": "scope_name instrumentation_scope instrumentation_library",
    "events": "span_events",
    "links": "",
    "trace_state": "",
}
FIELDS = {
    spelling.replace("_", ""): field
    for field, others in SPELLINGS.items()
    for spelling in (field, *others.split())
}
ONLY_IN_SPANS = {"parent_id", "attributes", "events"}
USUAL_IN_SPANS = {"name", "start", "end"}
# Results and log lines often have a span's ids too.
USUAL_IN_RESULTS = {"caseid", "passed", "verdict", "scores", "predicted"}
USUAL_IN_LOGS = {"message", "msg", "body", "levelname", "severity"}


def recognises(record: Record) -> bool:
    if _lacks_trace_id(record.get("spans")):
        return "trace_id" in _sort(record)[0]
    return _are_span_keys(tuple(record))


@lru_cache(maxsize=256)
def _are_span_keys(keys: tuple[str, ...]) -> bool:
    """A span that lacks one of its ids is claimed too, so that the message can say so."""
    fields, rest = _sort(dict.fromkeys(keys))
    ids = len(fields.keys() & {"trace_id", "span_id"})
    usual = len(fields.keys() & USUAL_IN_SPANS)
    certain = usual > 0 and not ONLY_IN_SPANS.isdisjoint(fields)
    others = set(map(_plain, rest))
    if others & USUAL_IN_RESULTS:
        return ids == 2 and certain and "name" in fields
    if others & USUAL_IN_LOGS:
        return ids == 2 and ("end" in fields or "parent_id" in fields)
    return (ids == 2 and usual > 0) or (ids == 1 and (certain or usual == 3))


def _lacks_trace_id(spans: object) -> bool:
    """Whether these are spans whose trace's id is given once, above them."""
    first = spans[0] if isinstance(spans, list) and spans else None
    return isinstance(first, dict) and _sort(first)[0].keys() & {"trace_id", "span_id"} == {
        "span_id"
    }


def read(record: Record, origin: Origin) -> Iterator[Item]:
    if _lacks_trace_id(record.get("spans")):
        trace_id = _sort(record)[0].get("trace_id")
        yield from each_span(record["spans"], lambda span: span_of({"trace_id": trace_id} | span))
    else:
        yield span_of(record)


def span_of(record: Record) -> RawSpan:
    """Read one span. Keys that the format does not name become attributes."""
    fields, rest = _sort(record)
    get = fields.get
    start, end = to_ns(get("start")), to_ns(get("end"))
    if end is None and start is not None and get("duration_ms") is not None:
        end = start + round(float(fields["duration_ms"]) * 10**6)
    kind = otel_kind(get("kind"))
    if not kind and isinstance(get("kind"), str) and "unspecified" not in fields["kind"].lower():
        rest["span.type"] = fields[
            "kind"
        ]  # Such as "tool": what it does, not OpenTelemetry's kind.
    status, message = _status(get("status"))
    if status == "unset" and rest.get("error"):
        status, message = "error", rest["error"] if isinstance(rest["error"], str) else ""
    scope = get("scope")
    return RawSpan(
        trace_id=free_id(get("trace_id")),
        span_id=free_id(get("span_id") if "span_id" in fields else rest.pop("id", None)),
        parent_id=free_id(get("parent_id")),
        name=get("name", ""),
        start_ns=start,
        end_ns=end,
        otel_kind=kind,
        status=status,
        status_message=get("status_message") or message,
        attributes=_attributes(rest) | _attributes(get("attributes")),
        resource=_resource(get("resource")),
        scope=scope.get("name", "") if isinstance(scope, dict) else scope or "",
        events=tuple(map(_event, get("events") or ())),
        links=tuple(map(_link, get("links") or ())),
        trace_state=get("trace_state", ""),
    )


@lru_cache(maxsize=4096)
def _plain(key: str) -> str:
    return re.sub(r"[\s_.-]", "", key.lower())


def _sort(record: Record) -> tuple[Record, Record]:
    """The format's own fields, under their first names, and the rest as it is."""
    fields: Record = {}
    rest = {}
    for key, value in record.items():
        field = FIELDS.get(_plain(key))
        if field is None:
            rest[key] = value
        elif fields.get(field) is None:
            fields[field] = value
        elif field == "start" and _plain(key).startswith("start"):
            rest["timestamp"], fields[field] = fields[field], value  # That was a logger's own.
        else:
            rest[key] = value
    return fields, rest


def _status(status: Any) -> tuple[Status, str]:
    if not isinstance(status, dict):
        return status_of(status), ""
    given = {_plain(key): value for key, value in status.items()}
    code = given.get("code", given.get("statuscode"))
    return status_of(code), given.get("message") or given.get("description") or ""


def _attributes(given: Any) -> Attributes:
    """A dotted key is a whole name, and keeps its value whole. Under any other, names go on."""
    if not given:
        return {}
    if isinstance(given, str) and given.startswith(("{", "[")):  # A database's JSON column.
        given = loads(given)
    if isinstance(given, list):
        return attributes_of(given)
    if not isinstance(given, dict):
        raise Unreadable("Attributes are not in an object", repr(given))
    if dict not in map(type, given.values()):
        return given
    nested = {key: value for key, value in given.items() if type(value) is dict and "." not in key}
    return flatten(nested) | {key: value for key, value in given.items() if key not in nested}


def _resource(resource: Any) -> Attributes:
    if isinstance(resource, dict):
        resource = resource.get("attributes", resource)
    return _attributes(resource)


def _event(event: Record) -> Event:
    fields, rest = _sort(event)
    attributes = _attributes(rest) | _attributes(fields.get("attributes"))
    return Event(fields.get("name", ""), to_ns(fields.get("start")), attributes)


def _link(link: Record) -> Link:
    fields, rest = _sort(link)
    attributes = _attributes(rest) | _attributes(fields.get("attributes"))
    return Link(free_id(fields.get("trace_id")), free_id(fields.get("span_id")), attributes)
