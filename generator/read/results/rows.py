"""Going through a file's rows so that a bad one costs only itself."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from ...model.problems import Problem
from ..faults import FAULTS, bad_record
from ..format import Record

T = TypeVar("T")
Row = tuple[int, Record]


def each_row(rows: Iterable[Row], read: Callable[[Record], T]) -> Iterator[T | Problem]:
    """Read one thing from each row, which comes with its line number."""
    for line, row in rows:
        try:
            yield read(row)
        except FAULTS as fault:
            yield replace(bad_record(fault), line=line)
