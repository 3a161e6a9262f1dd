"""Spans as the Python SDK prints them, and dumps of the same shape, with ids under `context`."""

import re
from collections.abc import Iterator
from typing import Any

from ...model.spans import RawSpan
from ..format import Item, Origin, Record
from . import flat
from .fields import SPAN_DIGITS, TRACE_DIGITS, binary_id

NAME = "Python SDK spans"

TRACE_STATE_ENTRY = re.compile(r"\{key=([^,{}]*), value=([^{}]*)\}")


def recognises(record: Record) -> bool:
    context = record.get("context")
    return isinstance(context, dict) and "span_id" in context and "start_time" in record


def read(record: Record, origin: Origin) -> Iterator[Item]:
    yield span_of(record)


def span_of(record: Record) -> RawSpan:
    span = _without_context(record)
    parent = span.pop("parent", None) or span.pop("parent_id", None)
    span["parent_id"] = binary_id(
        parent.get("span_id") if isinstance(parent, dict) else parent, SPAN_DIGITS
    )
    span["links"] = list(map(_without_context, span.get("links") or ()))
    span["trace_state"] = _trace_state(record["context"].get("trace_state"))
    return flat.span_of(span)


def _without_context(holder: Record) -> Record:
    rest = dict(holder)
    context = rest.pop("context", holder)
    return rest | {
        "trace_id": binary_id(context["trace_id"], TRACE_DIGITS),
        "span_id": binary_id(context["span_id"], SPAN_DIGITS),
    }


def _trace_state(state: Any) -> str:
    """The header's form, from the object or from its `repr`."""
    if isinstance(state, dict):
        entries = list(state.get("entries", state).items())
    else:
        entries = TRACE_STATE_ENTRY.findall(str(state))
    return ",".join(f"{key}={value}" for key, value in entries)
