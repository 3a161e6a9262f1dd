"""Hold spans and results to their declared types, so that later stages need no guards."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from ..model.problems import Problem
from ..model.results import Result
from ..model.spans import Attributes, RawSpan
from .faults import FAULTS, bad_record
from .format import Item, Unreadable
from .limits import MAX_NESTING, too_deep
from .times import MAX_NS

SCALARS = frozenset({str, int, float, bool, type(None)})
TEXT_FIELDS = ("trace_id", "span_id", "parent_id", "name", "status_message", "scope", "trace_state")

IMPOSSIBLE_TIME = Problem(
    "impossible_time", "A time lies outside the years 1970 to 2262, so it is left out"
)


def conformed(items: Iterable[Item]) -> Iterator[Item]:
    """Pass on each item, mended where that loses nothing, or a problem in its place."""
    resource = None  # Thousands of spans in a row may share one.
    for item in items:
        try:
            if isinstance(item, RawSpan):
                if item.resource is not resource:
                    _check_attributes(item.resource)
                    resource = item.resource
                _conform_span(item)
                if _drop_impossible_times(item):
                    yield IMPOSSIBLE_TIME
            elif isinstance(item, Result):
                item = msgspec.convert(msgspec.structs.asdict(item), Result)
                item.started_ns = item.started_ns if _is_possible(item.started_ns) else None
        except FAULTS as fault:
            item = bad_record(fault)
        yield item


def _conform_span(span: RawSpan) -> None:
    if not (
        type(span.trace_id) is type(span.span_id) is type(span.parent_id) is type(span.name) is str
        and type(span.status_message) is type(span.scope) is type(span.trace_state) is str
    ):
        for field in TEXT_FIELDS:
            setattr(span, field, _text(getattr(span, field), field))
    if not (span.trace_id and span.span_id):
        raise Unreadable(f"A span has no {'span' if span.trace_id else 'trace'} id", span.name)
    if span.parent_id and len(span.parent_id) == 16 == span.parent_id.count("0"):
        span.parent_id = ""  # OpenTelemetry's way to say that there is none.
    _check_attributes(span.attributes)
    for event in span.events:
        event.name = _text(event.name, "event name")
        _check_attributes(event.attributes)
    for link in span.links:
        _check_attributes(link.attributes)


def _text(value: object, field: str) -> str:
    if type(value) not in SCALARS:
        raise Unreadable("A field holds the wrong kind of value", f"{field} should be text")
    return "" if value is None else str(value)


def _check_attributes(attributes: Attributes) -> None:
    values: Iterable[Any] = attributes.values()
    "".join(attributes)  # The quickest way to refuse a key that is not text.
    for _ in range(MAX_NESTING + 1):
        deeper: list[Any] = []
        for value in values:
            if type(value) not in SCALARS:
                deeper += value.values() if type(value) is dict else value
        if not deeper:
            return
        values = deeper
    raise too_deep()


def _is_possible(time: object) -> bool:
    return time is None or (type(time) is int and 0 <= time <= MAX_NS)


def _drop_impossible_times(span: RawSpan) -> bool:
    dropped = False
    if not _is_possible(span.start_ns):
        span.start_ns, dropped = None, True
    if not _is_possible(span.end_ns):
        span.end_ns, dropped = None, True
    for event in span.events:
        if not _is_possible(event.time_ns):
            event.time_ns, dropped = None, True
    return dropped
