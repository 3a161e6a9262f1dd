"""Arize Phoenix: spans from its REST API, and rows of its spans data frame."""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes
from ..format import Item, Origin, Record
from . import python_sdk

NAME = "Phoenix spans"

PREFIX = "attributes."
# OpenInference writes these as JSON text. Phoenix parses them, but they are values, not names.
JSON_VALUED = (
    "metadata",
    "parameters",
    "json_schema",
    "variables",
    "arguments",
    "input.value",
    "output.value",
)


def recognises(record: Record) -> bool:
    return "context.span_id" in record or ("span_kind" in record and python_sdk.recognises(record))


def read(record: Record, origin: Origin) -> Iterator[Item]:
    span = dict(record)
    if "context" not in span:
        span["context"] = {key: span.pop(f"context.{key}") for key in ("trace_id", "span_id")}
    columns = {
        key.removeprefix(PREFIX): _whole(span.pop(key)) for key in record if key.startswith(PREFIX)
    }
    attributes = _flatten(columns | (span.pop("attributes", None) or {}))
    if (kind := span.pop("span_kind", None)) not in (None, "UNKNOWN"):
        attributes.setdefault("openinference.span.kind", kind)
    if row_id := span.pop("id", None):
        attributes["phoenix.id"] = row_id
    yield python_sdk.span_of(span | {"attributes": attributes})


def _whole(value: Any) -> Any:
    """A data frame turns a column of counts with gaps into floats."""
    return int(value) if type(value) is float and value.is_integer() else value


def _flatten(nested: Record) -> Attributes:
    """OpenInference's own keys, in which a list of objects is numbered from zero."""
    flat = {}
    stack = list(reversed(nested.items()))
    while stack:
        key, value = stack.pop()
        is_name = not key.endswith(JSON_VALUED)
        if is_name and isinstance(value, list) and set(map(type, value)) == {dict}:
            value = dict(enumerate(value))
        if is_name and isinstance(value, dict):
            stack += ((f"{key}.{name}", inner) for name, inner in reversed(value.items()))
        elif value is not None:
            flat[key] = value
    return flat
