"""The JSON values in a piece of a file, each with its line. A list gives its elements."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..jsontext import loads
from ..model.problems import Problem
from .faults import FAULTS, bad_record
from .format import Unreadable
from .pieces import LIST_START, boundaries, elements
from .text import decode_text
from .traces.otlp_schema import parse_request

Value = tuple[int, Any]
"""A line, and the value that starts on it or the Problem found there."""

NOT_SPACE = re.compile(r"[^\s\ufeff\x1e]")  # \x1e separates the values of a JSON text sequence.
TORN = Problem(
    "torn_line",
    "The last record stops before its end, so it is left out",
    "If the file is still being written, build again when it is complete.",
)


def values_in(data: bytes, line: int, ends_file: bool) -> Iterator[Value]:
    """Read `data`, which starts on `line`. Text that is not JSON costs only its own record."""
    for start, stop in pairwise([0, *boundaries(data), len(data)]):
        text = data[start:stop]
        try:
            yield from _elements(text, line) if LIST_START.match(text) else [(line, _parse(text))]
        except (ValueError, RecursionError):
            # A file's only record is never taken for a torn one: nothing else would be left.
            yield from _salvage(text, line, ends_file and stop == len(data) and line > 1)
        line += text.count(b"\n")


def _parse(text: bytes) -> Any:
    return parse_request(text) or loads(text)


def _elements(text: bytes, line: int) -> list[Value]:
    values, counted = [], 0
    for start, stop in elements(bytearray(text), 0, len(text)):
        line, counted = line + text.count(b"\n", counted, start), start
        values.append((line, _parse(text[start:stop])))
    return values or [(line, loads(text))]


def _salvage(data: bytes, line: int, may_be_torn: bool) -> Iterator[Value]:
    """The slow way, for what is not one value in UTF-8: several, none, or a broken one."""
    decoder = json.JSONDecoder()
    start = stop = 0
    try:
        text = _text(data)
        while opening := NOT_SPACE.search(text, stop):
            line, start = line + text.count("\n", start, opening.start()), opening.start()
            value, stop = decoder.raw_decode(text, start)
            yield line, value
    except json.JSONDecodeError as error:
        yield from _broken(error, start, line, may_be_torn)
    except FAULTS as fault:
        yield line, bad_record(fault)


def _text(data: bytes) -> str:
    try:
        # A torn line may stop within a character.
        return codecs.getincrementaldecoder("utf-8")("surrogatepass").decode(data, final=False)
    except UnicodeDecodeError:
        return decode_text(data)


def _broken(
    error: json.JSONDecodeError, start: int, line: int, may_be_torn: bool
) -> Iterator[Value]:
    """Report the value that starts at `start`, on `line`."""
    text = error.doc
    # A line that was cut after a comma or a colon has taken the next record with it.
    last = text.rfind("\n{", start) + 1
    try:
        rescued = [(line + text.count("\n", start, last), loads(text[last:]))] if last else []
    except (ValueError, RecursionError):
        rescued = []
    end = len(text[: last if rescued else None].rstrip())
    at = min(error.pos, end)
    runs_out = error.msg.startswith("Unterminated") or text.find("}", at, end) < 0
    if may_be_torn and runs_out and text[start] in "{[" and not (rescued or text.endswith("\n")):
        problem = TORN
    else:
        cause = "it stops before its end" if at == end else _cause(error)
        problem = replace(bad_record(Unreadable("The JSON is not valid", cause)), name="bad_json")
    yield line + text.count("\n", start, at), problem
    yield from rescued


def _cause(error: json.JSONDecodeError) -> str:
    cause = re.sub(r"( starting)? at$", "", error.msg)
    if error.doc[error.pos] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        cause = "A comma comes before the closing bracket"
    return f"{cause} at column {error.colno}"
