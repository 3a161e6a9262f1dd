"""Results in CSV, as spreadsheets save them. The header says whose rows they are."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from ...model.problems import Problem
from ..faults import bad_record
from ..format import Item, Origin, RowsFormat, Unreadable
from ..text import decode_text
from . import native, promptfoo_csv, ragas
from .columns import column_name
from .head import ascii_of
from .rows import Row

NAME = "CSV results"

_FORMATS: tuple[RowsFormat, ...] = (promptfoo_csv, native, ragas)
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
_SUMMARY = re.compile(r"(grand )?(totals?|sum|average|avg|mean):?(\n[-\d.,% ]+)*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    delimiter: str
    cells: list[str]
    format: RowsFormat


def recognises(head: bytes) -> bool:
    return _find_header(_lines(ascii_of(head))) is not None


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    lines = _lines(decode_text(data))
    header = _find_header(lines)
    if header is None:
        raise Unreadable("The table has no header that names a case_id column")
    csv.field_size_limit(max(len(data), csv.field_size_limit()))
    problems: list[Problem] = []
    yield from header.format.read(_rows(lines, header, problems), origin)
    yield from problems


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)


def _find_header(lines: Iterator[str]) -> _Header | None:
    """The first line that a format knows. Any above it are titles, notes or Excel's `sep=`."""
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES), 1):
        headers = [
            _Header(number, delimiter, cells, rows_format)
            for delimiter in _DELIMITERS
            for cells in csv.reader([line[: 2**16]], delimiter=delimiter, skipinitialspace=True)
            for rows_format in _FORMATS
            if rows_format.recognises(dict.fromkeys(cells, ""))
        ]
        if headers:
            return max(headers, key=lambda header: len(header.cells))
    return None


def _rows(lines: Iterator[str], header: _Header, problems: list[Problem]) -> Iterator[Row]:
    names = _names(header)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header.line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problems.append(_bad_row("A row has a stray quote", str(error), line))
            continue
        filled = "\n".join(filter(None, map(str.strip, cells)))
        if not filled or cells == header.cells:  # Files that were joined repeat their header.
            continue
        if _SUMMARY.fullmatch(filled):
            message = "A row of totals is left out"
            problems.append(Problem("totals_row", message, "Remove it from the table.", line=line))
        elif "".join(cells[len(names) :]).strip() or len(cells) == 1 < len(names):
            counts = f"{len(cells)} cells under {len(names)} names"
            problems.append(_bad_row("A row does not fit the header", counts, line))
        else:
            yield line, {name: cell for name, cell in zip_longest(names, cells) if name}


def _bad_row(message: str, detail: str, line: int) -> Problem:
    advice = "Put quotes around a cell that holds the separator, and double the quotes in it."
    return bad_record(Unreadable(message, detail, advice, line))


def _names(header: _Header) -> list[str]:
    """The columns' names. The row numbers that pandas and R put first get none."""
    names = [column_name(cell) for cell in header.cells]
    while not names[-1]:
        names.pop()
    names = [name or f"column_{place}" for place, name in enumerate(names, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        advice = "Rename or remove one of them."
        raise Unreadable("Two columns have the same name", repeated[0], advice, header.line)
    return ["" if name in ("column_1", "unnamed:_0") else name for name in names]
