"""Hand each JSON record to the format that recognises its content."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..model.problems import Problem
from . import bundle, results, traces
from .conform import conformed
from .faults import FAULTS, bad_record
from .format import FileFormat, Item, Origin, Record, RecordFormat, RowsFormat, Unreadable
from .values import Value

JsonFormat = RecordFormat | RowsFormat

TRACE_FORMATS: tuple[JsonFormat, ...] = (*traces.ROWS_FORMATS, *traces.RECORD_FORMATS)
# From the most particular to the least: an eval tool's report or a result may have a span's ids.
JSON_FORMATS: tuple[JsonFormat, ...] = (
    *results.RECORD_FORMATS,
    *TRACE_FORMATS,
    *results.ROWS_FORMATS,
)
ROWS_FORMATS = (*traces.ROWS_FORMATS, *results.ROWS_FORMATS)
FILE_FORMATS: tuple[FileFormat, ...] = (bundle, *traces.FILE_FORMATS, *results.FILE_FORMATS)

ENVELOPE_KEYS = ("data", "spans", "traces", "runs", "observations")
"""Where APIs and scripts put a list of trace records."""

ENCLOSED_FORMATS: tuple[JsonFormat, ...] = (*TRACE_FORMATS, results.langfuse_scores)

MOST_STRANGERS = 100
"""After this many records, and none that is known, the file is in no known format."""

Match = tuple[int, Any, JsonFormat | None]


class Unrecognised(Exception):
    """No record is in a known format. `first` is what was wrong with the first, if there is one."""

    def __init__(self, first: Problem | None) -> None:
        self.first = first


def read_values(values: Iterable[Value], origin: Origin, whole: bool) -> Iterator[Item]:
    """Read records. If they are a `whole` file's and none is known, raise Unrecognised."""
    rows: dict[Any, list[tuple[int, Record]]] = {}
    strangers: list[tuple[int, Any]] = []
    known = not whole
    for line, record, reader in _matches(values):
        if reader is None:
            strangers.append((line, record))
            if not known and len(strangers) > MOST_STRANGERS:
                break
            continue
        known = True
        if reader in ROWS_FORMATS:
            rows.setdefault(reader, []).append((line, record))
        else:
            yield from _drain(strangers)
            yield from run(reader.read, record, origin, line)
    if not known:
        raise Unrecognised(next(_drain(strangers), None))
    yield from _drain(strangers)
    for reader, table in rows.items():
        yield from run(reader.read, table, origin, None)


def holds_lone_spans(values: Iterable[Value]) -> bool:
    """Whether the first known record is of a trace format that needs none of the others."""
    for number, (_, _, reader) in enumerate(_matches(values)):
        if reader or number > MOST_STRANGERS:
            return reader in traces.RECORD_FORMATS
    return False


def run(
    read: Callable[[Any, Origin], Iterable[Item]], source: object, origin: Origin, line: int | None
) -> Iterator[Item]:
    """Run a reader. What it yields is checked, and what it raises becomes a problem."""
    try:
        for item in conformed(read(source, origin)):
            yield _placed(item, line) if isinstance(item, Problem) else item
    except FAULTS as fault:
        yield _placed(bad_record(fault), line)


def _placed(problem: Problem, line: int | None) -> Problem:
    return replace(problem, line=problem.line or line)


def _matches(values: Iterable[Value]) -> Iterator[Match]:
    """Each record with its format, out of any lists and envelopes. Empty objects say nothing."""
    for line, value in values:
        stack = [value]
        while stack:
            record = stack.pop()
            if isinstance(record, list):
                stack += reversed(record)
            elif reader := _format_of(record, JSON_FORMATS):
                yield line, record, reader
            elif enclosed := _enclosed(record):
                stack.append(enclosed)
            elif not _is_empty(record):
                yield line, record, None


def _format_of(record: object, formats: Iterable[JsonFormat]) -> JsonFormat | None:
    if isinstance(record, dict):
        for candidate in formats:
            try:
                if candidate.recognises(record):
                    return candidate
            except FAULTS:
                continue  # It has the format's keys, but not their shapes.
    return None


def _enclosed(envelope: object) -> list[Any]:
    for records in map(envelope.get, ENVELOPE_KEYS) if isinstance(envelope, dict) else ():
        if isinstance(records, list) and any(
            _format_of(each, ENCLOSED_FORMATS) for each in records[:10]
        ):
            return records
    return []


def _is_empty(record: object) -> bool:
    """An empty object, or a page of an API's listing with nothing on it."""
    if isinstance(record, dict) and record.keys() == {"data", "meta"}:
        return bool(record["data"] == [])
    return record == {}


def _drain(strangers: list[tuple[int, Any]]) -> Iterator[Problem]:
    for line, value in strangers:
        yield _placed(value if isinstance(value, Problem) else _unknown(value), line)
    strangers.clear()


def _unknown(value: object) -> Problem:
    found = f"its keys are {', '.join(value)}" if isinstance(value, dict) else "it is not an object"
    problem = bad_record(Unreadable("A record is neither a span nor a result", found))
    return replace(problem, name="unknown_record")
