"""OTLP's JSON as types. Parsing straight into them halves the time that a large file takes."""

import re
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ..format import Record
from .fields import camel_case

T = TypeVar("T")


class Message(Struct, gc=False, rename="camel"):
    pass


class Value(Message):
    string_value: Any = None
    int_value: int | float | str | None = None
    double_value: float | None = None
    bool_value: bool | None = None
    bytes_value: Any = None
    array_value: "Values | None" = None
    kvlist_value: "Pairs | None" = None


class Values(Message):
    values: list[Value | str | int | float | bool | None] = []


class Pair(Message):
    key: str = ""
    value: Value | str | int | float | bool | list[Any] | None = None


class Pairs(Message):
    values: list[Pair] = []


class Attributed(Message):
    attributes: list[Pair] | dict[str, Any] = []  # Some converters write a plain object.


class Event(Attributed):
    name: str = ""
    time_unix_nano: str | int | float = 0


class Link(Attributed):
    trace_id: str | int = ""
    span_id: str | int = ""


class Status(Message):
    code: int | str = 0
    message: str = ""


class Span(Attributed, kw_only=True):
    trace_id: str | int
    span_id: str | int
    parent_span_id: str | int = ""
    name: str = ""
    kind: int | str = 0
    start_time_unix_nano: str | int | float = 0
    end_time_unix_nano: str | int | float = 0
    status: Status | None = None
    events: tuple[Event, ...] = ()
    links: tuple[Link, ...] = ()
    trace_state: str = ""
    dropped_attributes_count: int = 0
    dropped_events_count: int = 0
    dropped_links_count: int = 0


class Scope(Message):
    name: str = ""


class Group(Message):
    scope: Scope | None = None
    spans: list[Span] = []


class Batch(Message):
    scope_spans: list[Group]
    resource: Attributed | None = None


class Request(Message):
    resource_spans: list[Batch]


REQUEST_START = re.compile(rb'\s*\{\s*"resourceSpans"')
_decode = msgspec.json.Decoder(Request, strict=False).decode


def parse_request(text: bytes) -> Record | None:
    """A request that keeps to the specification, its batches already typed. Else nothing."""
    try:
        return (
            {"resourceSpans": _decode(text).resource_spans} if REQUEST_START.match(text) else None
        )
    except ValueError:
        return None


def convert(message: Any, kind: type[T]) -> T:
    """Type a message that was parsed as plain JSON, and may have snake_case keys or nulls."""
    root = [message]
    holders: list[Any] = [root]
    while holders:
        holder = holders.pop()
        for place, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, dict) and place != "attributes":
                value = {key: each for key, each in camel_case(value).items() if each is not None}
            elif isinstance(value, list):
                value = list(value)
            else:
                continue
            holder[place] = value
            holders.append(value)
    return msgspec.convert(root[0], kind, strict=False)
