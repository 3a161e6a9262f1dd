"""What a reader is. Each format is one module that matches one of these protocols."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from ..model.problems import Problem
from ..model.results import Result
from ..model.spans import RawSpan

Item = RawSpan | Result | Problem
"""A problem of severity "error" is a bad record: it stops the build unless `--keep-going`."""

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Origin:
    """The file being read."""

    path: str
    stem: str  # Its name without folders and suffixes: the default name of a run.
    score_columns: tuple[str, ...] = ()


class Unreadable(Exception):
    """A record or file that cannot be read. `message` is our own words; `detail` may quote it."""

    def __init__(
        self, message: str, detail: str = "", advice: str = "", line: int | None = None
    ) -> None:
        super().__init__(message, detail, advice, line)
        self.message, self.detail, self.advice, self.line = message, detail, advice, line


class RecordFormat(Protocol):
    """JSON objects that each stand alone: a document, a line, or an element of an array."""

    NAME: str

    def recognises(self, record: Record) -> bool: ...

    def read(self, record: Record, origin: Origin) -> Iterator[Item]: ...


class RowsFormat(Protocol):
    """JSON objects that are understood only together. Each comes with its line number."""

    NAME: str

    def recognises(self, record: Record) -> bool: ...

    def read(self, rows: Iterable[tuple[int, Record]], origin: Origin) -> Iterator[Item]: ...


class FileFormat(Protocol):
    """A file that is not JSON, already decompressed. `head` is its first 64 KiB."""

    NAME: str

    def recognises(self, head: bytes) -> bool: ...

    def read(self, data: bytes, origin: Origin) -> Iterator[Item]: ...
