"""The JSON values in a piece of a file, each with its line. A list gives its elements."""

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
from .pieces import boundaries, elements
from .text import decode_text
from .traces.otlp_schema import parse_request

Value = tuple[int, Any]
"""A line, and the value that starts on it or the Problem found there."""

LIST_START = re.compile(rb"(\xef\xbb\xbf)?\s*\[")
SPACE = re.compile(r"[\s\ufeff\x1e]*")  # \x1e separates the values of a JSON text sequence.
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
    ranges = elements(bytearray(text), 0, len(text))
    values, counted = [], 0
    for start, stop in ranges:
        line, counted = line + text.count(b"\n", counted, start), start
        values.append((line, _parse(text[start:stop])))
    return values or [(line, loads(text))]


def _salvage(data: bytes, line: int, may_be_torn: bool) -> Iterator[Value]:
    """The slow way, for what is not one value in UTF-8: several, none, or a broken one."""
    decoder = json.JSONDecoder()
    start = 0
    try:
        text = decode_text(data) if not data.isascii() else data.decode()
        while True:
            space = SPACE.match(text, start)
            stop = space.end() if space else start
            line, start = line + text.count("\n", start, stop), stop
            if start == len(text):
                return
            value, stop = decoder.raw_decode(text, start)
            yield line, value
            line, start = line + text.count("\n", start, stop), stop
    except json.JSONDecodeError as error:
        torn = may_be_torn and _is_torn(text, start, error)
        yield from _broken(text, start, line, error, torn)
    except FAULTS as fault:
        yield line, bad_record(fault)


def _is_torn(text: str, start: int, error: json.JSONDecodeError) -> bool:
    runs_out = error.msg.startswith("Unterminated string") or "}" not in text[error.pos :]
    return text[start] in "{[" and runs_out and not text.endswith("\n")


def _broken(
    text: str, start: int, line: int, error: json.JSONDecodeError, torn: bool
) -> Iterator[Value]:
    # A line that was torn after a comma or a colon has taken the next record with it.
    last = text.rfind("\n{", start) + 1
    try:
        rescued = [(line + text.count("\n", start, last), loads(text[last:]))] if last else []
    except (ValueError, RecursionError):
        rescued = []
    at = min(error.pos, len(text[: last if rescued else None].rstrip()))
    column = at - text.rfind("\n", 0, at)
    cause = f"{error.msg.removesuffix(' at').removesuffix(' starting')} at column {column}"
    if at == len(text.rstrip()) or at < error.pos:
        cause = "it stops before its end"
    problem = replace(bad_record(Unreadable("The JSON is not valid", cause)), name="bad_json")
    yield line + text.count("\n", start, at), TORN if torn and not rescued else problem
    yield from rescued
