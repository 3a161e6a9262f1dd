"""A batch's attributes, turned into one column of values for each key.

Whole columns are then measured and scanned by calls into C, where a loop over every attribute of
every span would cost more than the rest of the analysis.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import msgspec

from ..model.runs import Attempt
from ..model.spans import Attributes
from ..model.traces import Node, Trace

Place = Literal["span", "resource", "event", "link", "field", "result"]
"""A `field` is no attribute but a part of the span itself, such as its name."""

Holder = Node | Attempt
Record = tuple[Place, Attributes, Holder]

SPAN_NAME = "span name"
_INDEX = re.compile(r"(?<=\.)\d+(?=\.|$)", re.ASCII)
_pack = msgspec.msgpack.Encoder().encode
_UNPACKABLE = (ValueError, OverflowError)  # A lone surrogate, or an integer past 64 bits.
_RESULT_FIELDS = (
    "case_id", "predicted", "label", "input", "expected", "output", "reason", "error",
    "retrieved", "expected_documents",
)  # fmt: skip


class Column:
    def __init__(self, place: Place, key: str) -> None:
        self.place, self.key = place, key
        self.values: list[Any] = []
        self.holders: list[Holder] = []

    @property
    def name(self) -> str:
        """The items of a flattened list share one name, with `N` for the index."""
        return _INDEX.sub("N", self.key)

    @cached_property
    def is_text(self) -> bool:
        return set(map(type, self.values)) == {str}

    @cached_property
    def encoded(self) -> list[bytes]:
        try:
            return list(map(_pack, self.values))
        except _UNPACKABLE:
            return list(map(packed, self.values))

    @cached_property
    def distinct(self) -> dict[bytes, Any]:
        return dict(zip(self.encoded, self.values, strict=True))


def packed(value: Any) -> bytes:
    """As MessagePack, which is near to OTLP's protobuf in size and far quicker to make."""
    try:
        return _pack(value)
    except _UNPACKABLE:
        return json.dumps(value, default=msgspec.structs.asdict, separators=(",", ":")).encode()


def columns_of(traces: Sequence[Trace], attempts: Iterable[Attempt]) -> list[Column]:
    alike: defaultdict[tuple[Place, tuple[str, ...]], list[Record]] = defaultdict(list)
    for record in _records(traces, attempts):
        alike[record[0], tuple(record[1])].append(record)

    columns: dict[tuple[Place, str], Column] = {}
    for (place, keys), records in alike.items():
        _, rows, holders = zip(*records, strict=True)
        for key, values in zip(keys, zip(*map(dict.values, rows), strict=True), strict=True):
            column = columns.get((place, key)) or columns.setdefault(
                (place, key), Column(place, key)
            )
            column.values += values
            column.holders += holders
    names = Column("field", SPAN_NAME)
    for trace in traces:
        names.values += [node.span.name for node in trace.nodes]
        names.holders += trace.nodes
    return [column for column in (names, *columns.values()) if column.values]


def _records(traces: Iterable[Trace], attempts: Iterable[Attempt]) -> Iterator[Record]:
    for trace in traces:
        resources: dict[bytes, Node] = {}  # Each is sent once, however many spans share it.
        previous = None
        for node in trace.nodes:
            span = node.span
            yield "span", span.attributes, node
            # A message that was read from an attribute is already among them.
            if span.status_message and span.status_message not in span.attributes.values():
                yield "field", {"status message": span.status_message}, node
            for event in span.events:
                yield "field", {"event name": event.name}, node
                yield "event", event.attributes, node
            for link in span.links:
                yield "link", link.attributes, node
            if span.resource is not previous and span.resource != previous:
                previous = span.resource
                resources.setdefault(packed(previous), node)
        yield from (("resource", node.span.resource, node) for node in resources.values())
    for attempt in attempts:
        result = attempt.result
        fields = {name: value for name in _RESULT_FIELDS if (value := getattr(result, name))}
        yield from (("result", each, attempt) for each in (fields, result.tags, result.extra))
