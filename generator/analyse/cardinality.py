"""Each attribute's uses, bytes and distinct values, in memory that does not grow with the input."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Literal
from zlib import crc32

from msgspec import Struct

from ..model.runs import SpanRef
from ..model.traces import Node
from ..normalise import Vocabulary
from .columns import SPAN_NAME, Column, Place, packed

EXACT_UP_TO = 1024
MOST_ATTRIBUTES = 2000

Advice = Literal["", "drop", "hash", "bucket", "rename", "no_label"]
_HASHES = 2**32
_MANY_VALUES = 50
_LARGE_BYTES = 200
_PERSONAL = frozenset({"user_id"})
_ARGUMENTS = frozenset({"tool_arguments", "query"})


class Attribute(Struct, gc=False):
    place: Place
    name: str
    example: SpanRef
    field: str  # What the vocabulary reads it as, if anything.
    replaced_by: str  # If the name is deprecated.
    is_unknown: bool  # Under the GenAI conventions' prefix, but not in the vocabulary.
    is_content: bool
    is_number: bool
    uses: int
    size: int
    lowest_hashes: list[int]

    @property
    def is_estimate(self) -> bool:
        return len(self.lowest_hashes) == EXACT_UP_TO

    @property
    def distinct(self) -> int:
        """The more values there are, the closer their lowest hashes crowd towards zero."""
        if not self.is_estimate:
            return len(self.lowest_hashes)
        estimate = round((EXACT_UP_TO - 1) * _HASHES / self.lowest_hashes[-1])
        return min(max(estimate, EXACT_UP_TO), self.uses)

    @property
    def advice(self) -> Advice:
        if self.field in _PERSONAL or self.field in _ARGUMENTS:
            return "hash"
        if self.is_content or self.size > _LARGE_BYTES * self.uses:
            return "drop"
        if self.distinct <= _MANY_VALUES:
            return ""
        if self.name == SPAN_NAME:
            return "rename"
        if self.is_number:
            return "bucket"
        return "no_label" if self.field or self.place == "field" else "hash"

    def absorb(self, other: "Attribute") -> None:
        self.field = self.field or other.field
        self.is_number &= other.is_number
        self.uses += other.uses
        self.size += other.size
        ceiling = self.lowest_hashes[-1] if self.is_estimate else _HASHES
        if lower := other.lowest_hashes[: bisect_left(other.lowest_hashes, ceiling)]:
            self.lowest_hashes = _lowest(self.lowest_hashes + lower)


class Cardinality:
    def __init__(self) -> None:
        self.attributes: dict[tuple[Place, str], Attribute] = {}
        self.is_cut_short = False  # There were more than `MOST_ATTRIBUTES` names.

    def count(self, columns: Iterable[Column], vocabulary: Vocabulary) -> None:
        for column in columns:
            if isinstance(first := column.holders[0], Node):
                self._add(_measure(column, first, vocabulary))

    def absorb(self, other: "Cardinality") -> None:
        self.is_cut_short |= other.is_cut_short
        for attribute in other.attributes.values():
            self._add(attribute)

    def _add(self, attribute: Attribute) -> None:
        key = attribute.place, attribute.name
        if key in self.attributes:
            self.attributes[key].absorb(attribute)
        elif len(self.attributes) < MOST_ATTRIBUTES:
            self.attributes[key] = attribute
        else:
            self.is_cut_short = True


def _measure(column: Column, first: Node, vocabulary: Vocabulary) -> Attribute:
    key, kind = column.key, first.span.kind if column.place == "span" else ""
    key_bytes = 0 if column.place == "field" else len(packed(key))
    return Attribute(
        place=column.place,
        name=column.name,
        example=SpanRef.to(first),
        field=vocabulary.field_of(key, kind) or "",
        replaced_by=vocabulary.deprecated(key) or "",
        is_unknown=vocabulary.unknown_gen_ai(key),
        is_content=vocabulary.is_content_key(key, kind),
        is_number={int, float}.issuperset(map(type, column.distinct.values())),
        uses=len(column.values),
        size=sum(map(len, column.encoded)) + key_bytes * len(column.values),
        lowest_hashes=_lowest(map(crc32, column.distinct)),
    )


def _lowest(hashes: Iterable[int]) -> list[int]:
    return sorted(set(hashes))[:EXACT_UP_TO]
