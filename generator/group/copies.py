"""Merge the copies of a span that was sent more than once, such as before and after it ended."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from ..model.spans import Attributes, Event, RawSpan
from ..model.traces import ROUNDING_NS

T = TypeVar("T")


def merge_copies(spans: list[RawSpan]) -> list[RawSpan]:
    """The spans of one trace, each once. Different spans that collide on an id are all kept."""
    if len({span.span_id for span in spans}) == len(spans):
        return spans
    by_id: defaultdict[tuple[str, bool], list[RawSpan]] = defaultdict(list)
    for span in spans:
        by_id[span.span_id, span.shared].append(span)
    return [_merged(copies) for key in sorted(by_id) for copies in _told_apart(by_id[key])]


def _told_apart(records: list[RawSpan]) -> list[list[RawSpan]]:
    """Sort the records of one id into spans, each a list of its copies."""
    if all(record == records[0] for record in records[1:]):
        return [records[:1]]
    spans: list[list[RawSpan]] = []
    latest: dict[tuple[str, str], list[RawSpan]] = {}
    for record in sorted(records, key=_by_start):
        label = record.name, record.parent_id
        # In start order, only the latest namesake and the latest span of all can match.
        likely = filter(None, (latest.get(label), *spans[-1:]))
        copies = next((each for each in likely if _is_copy(record, each[0])), None)
        if copies is None:
            spans.append(copies := [])
        copies.append(record)
        latest[label] = copies
    return spans


def _by_start(record: RawSpan) -> tuple[bool, int, bool, str]:
    return record.start_ns is None, record.start_ns or 0, record.end_ns is None, repr(record)


def _is_copy(a: RawSpan, b: RawSpan) -> bool:
    if a.parent_id and b.parent_id and a.parent_id != b.parent_id:
        return False
    named_alike = a.name == b.name or not (a.name and b.name)
    if a.start_ns is None or b.start_ns is None:
        return named_alike
    may_be_renamed = a.end_ns is None or b.end_ns is None
    return abs(a.start_ns - b.start_ns) <= ROUNDING_NS and (named_alike or may_be_renamed)


def _merged(copies: list[RawSpan]) -> RawSpan:
    """The most finished copy, with whatever only the others recorded."""
    if len(copies) == 1:
        return copies[0]
    copies = sorted(copies, key=_completeness, reverse=True)
    best = copies[0]
    gaps = {
        field: next((value for copy in copies if (value := getattr(copy, field))), own)
        for field in ("parent_id", "name", "start_ns", "otel_kind", "scope", "trace_state")
        if not (own := getattr(best, field))
    }
    events = _united([((e.name, _microsecond(e)), e) for e in copy.events] for copy in copies)
    return replace(
        best,
        **gaps,
        attributes=_overlaid(copy.attributes for copy in copies),
        resource=_overlaid(copy.resource for copy in copies),
        events=tuple(sorted(events, key=_microsecond)),
        links=_united([((k.trace_id, k.span_id), k) for k in copy.links] for copy in copies),
    )


def _completeness(span: RawSpan) -> tuple[bool, bool, int, int]:
    return span.end_ns is not None, span.status != "unset", span.end_ns or 0, len(span.attributes)


def _microsecond(event: Event) -> int:
    """Containers keep times to different precisions, and this is the one that they share."""
    return (event.time_ns or 0) // 1000


def _overlaid(layers: Iterable[Attributes]) -> Attributes:
    merged: Attributes = {}
    for layer in layers:
        for key, value in layer.items():
            merged.setdefault(key, value)
    return merged


def _united(copies: Iterable[list[tuple[object, T]]]) -> tuple[T, ...]:
    """Each copy's items, apart from those whose key an earlier copy holds."""
    items: list[T] = []
    seen: set[object] = set()
    for keyed in copies:
        items += [item for key, item in keyed if key not in seen]
        seen.update(key for key, _ in keyed)
    return tuple(items)
