"""Jaeger and Zipkin have no field for a span's kind, status or scope: exporters use tags."""

import re

from ...model.spans import RawSpan
from .fields import known_status, otel_kind

DROPPED_TAGS = tuple(f"otel.dropped_{what}_count" for what in ("attributes", "events", "links"))
EVENT_NAME = re.compile(r"[\w .-]{1,64}", re.ASCII)


def lift_tags(span: RawSpan) -> RawSpan:
    """Move those tags from the span's attributes back to its fields."""
    tags = span.attributes
    if kind := otel_kind(tags.get("span.kind")):
        span.otel_kind = kind
        del tags["span.kind"]
    span.status = known_status(tags.pop("otel.status_code", None)) or "unset"
    span.status_message = tags.pop("otel.status_description", "")
    # Jaeger's is a flag. Zipkin's is the message, and an empty one is still an error.
    error = str(tags.pop("error", False))
    if error.lower() != "false":
        span.status = "error"
        span.status_message = span.status_message or ("" if error.lower() == "true" else error)
    span.scope = tags.pop("otel.scope.name", "") or tags.pop("otel.library.name", "")
    span.trace_state = tags.pop("w3c.tracestate", "")
    span.dropped = sum(int(tags.pop(key, 0)) for key in DROPPED_TAGS)
    return span


def from_microseconds(start: float | None, duration: float | None = 0) -> int | None:
    """The instant `duration` after `start`, in nanoseconds, if both are known."""
    if not start or duration is None:
        return None
    return round(float(start)) * 1000 + round(float(duration) * 1000)


def is_event_name(text: object) -> bool:
    """Names are published, so a log line that is more than a name must stay an attribute."""
    return isinstance(text, str) and bool(EVENT_NAME.fullmatch(text))
