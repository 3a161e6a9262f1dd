"""Find where JSON can be cut without parsing it, so that a large file is read on all cores."""

import mmap
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import msgspec

from .limits import MIB

PIECE_BYTES = 2 * MIB

Range = tuple[int, int]
Buffer = bytes | bytearray | mmap.mmap

JSON_START = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*(\{\s*["}]|\]\s*$)')
LINE_OPENING_A_VALUE = re.compile(rb"\n(?=[{\[]|\xef\xbb\xbf)")
LEADING_SPACE = re.compile(rb"(\xef\xbb\xbf)?\s*")
LIST_START = re.compile(rb"(\xef\xbb\xbf)?\s*\[")
SEPARATOR = re.compile(rb"[\s,]*")
# What msgspec refuses: a number that is not finite, and half of a surrogate pair.
NOT_STRICT_JSON = re.compile(rb"NaN|Infinity|\\u[dD][89a-fA-F]")

# The lists of a trace document whose elements do not depend on one another.
LIST_KEYS = (
    *("resourceSpans", "resource_spans", "batches", "data", "traces"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans"),
)
_Lists = msgspec.defstruct("_Lists", [(key, list[msgspec.Raw], []) for key in LIST_KEYS])


@dataclass(frozen=True, slots=True)
class Piece:
    """Bytes of a file. A cut from within a document has the rest of it in `before` and `after`."""

    start: int
    stop: int
    line: int = 1  # Where its first record starts.
    before: bytes = b""
    after: bytes = b""

    @property
    def size(self) -> int:
        return self.stop - self.start

    def read(self, path: Path) -> bytes:
        with path.open("rb") as file:
            file.seek(self.start)
            return self.before + file.read(self.size) + self.after


def starts_as_json(head: bytes) -> bool:
    """Whether the first value is an object or a list of them, with no binary data in sight."""
    return bool(JSON_START.match(head)) and not re.search(rb"[\x00\x12]", head[:64])


def boundaries(data: bytes) -> Iterator[int]:
    """Where a line starts a new value, in JSON Lines and between indented documents alike.

    Inside a document, an opening bracket always follows a comma, a colon or another bracket.
    """
    for match in LINE_OPENING_A_VALUE.finditer(data):
        before = match.start()
        while before >= 0 and data[before] in b" \t\r\n":
            before -= 1
        if before >= 0 and data[before] not in b",:[":
            yield match.end()


def cut_between_values(path: Path) -> list[Piece]:
    """Pieces of about PIECE_BYTES. A value of more than twice that is a piece of its own."""
    cuts = {0: 1}  # The line at each offset.
    offset, line, previous = 0, 1, b""
    with path.open("rb") as file:
        while block := file.read(PIECE_BYTES):
            first = next(boundaries(block), None) if offset else None
            if first is not None:
                cuts[offset + first] = line + block.count(b"\n", 0, first)
            elif len(block) == PIECE_BYTES:
                for last in deque(boundaries(previous), maxlen=1):
                    cuts[offset - len(previous) + last] = line - previous.count(b"\n", last)
            offset, line, previous = offset + len(block), line + _line_ends(block), block
    return [Piece(start, stop, cuts[start]) for start, stop in pairwise([*cuts, offset])]


def _line_ends(block: bytes) -> int:
    """Several times as fast as `count`, and no worker can start until it is done."""
    return len(block) - len(block.replace(b"\n", b""))


def cut_within_value(path: Path, piece: Piece) -> list[Piece]:
    """Cut a large document between the elements of its lists, at whatever depth they are."""
    if piece.size <= 2 * PIECE_BYTES or not _opens_a_list(path, piece):
        return [piece]
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    except OSError:  # Under a cap on memory, say. Reading it whole will work or say why not.
        return [piece]
    pieces, stack = [], [piece]
    with data:
        while stack:
            piece = stack.pop()
            if piece.size > 2 * PIECE_BYTES and (parts := _divide(path, data, piece)):
                stack += reversed(parts)
            else:
                pieces.append(piece)
    return pieces


def _opens_a_list(path: Path, piece: Piece) -> bool:
    opening = Piece(piece.start, piece.start + PIECE_BYTES).read(path)
    return bool(LIST_START.match(opening)) or any(
        f'"{key}"'.encode() in opening for key in LIST_KEYS
    )


def _divide(path: Path, data: mmap.mmap, piece: Piece) -> list[Piece]:
    ranges = elements(data, piece.start, piece.stop)
    if not ranges:
        return []
    first, last = ranges[0][0], ranges[-1][1]
    if piece.size - (last - first) > PIECE_BYTES // 4:
        return []  # What surrounds the list goes into every piece, so it must be small.
    # Not from `data`, where `elements` may have changed some bytes.
    opening = Piece(piece.start, first).read(path)
    closing = Piece(last, piece.stop).read(path)
    is_top_list = not piece.before and LIST_START.match(opening)
    shell = replace(
        piece, before=b"[" if is_top_list else piece.before + opening, after=closing + piece.after
    )
    parts, line, counted = [], piece.line, piece.start
    for start, stop in group(ranges):
        if is_top_list:  # Its elements are records, each with a line of its own.
            line, counted = line + _count_lines(data, counted, start), start
        parts.append(replace(shell, start=start, stop=stop, line=line))
    return parts


def _count_lines(data: mmap.mmap, start: int, stop: int) -> int:
    steps = range(start, stop, PIECE_BYTES)
    return sum(data[at : min(at + PIECE_BYTES, stop)].count(b"\n") for at in steps)


def group(ranges: list[Range]) -> list[Range]:
    """Join neighbouring ranges while they fit in PIECE_BYTES."""
    groups = ranges[:1]
    for start, stop in ranges[1:]:
        if stop - groups[-1][0] <= PIECE_BYTES:
            groups[-1] = (groups[-1][0], stop)
        else:
            groups.append((start, stop))
    return groups


def elements(data: bytearray | mmap.mmap, start: int, stop: int) -> list[Range]:
    """Where the elements of a list lie, or those of an object's list of spans, if it is valid.

    This may overwrite bytes in `data`, but moves none.
    """
    start = _skip(LEADING_SPACE, data, start)
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        return _strict_elements(data, start, stop)
    for match in NOT_STRICT_JSON.finditer(data, start, stop):
        stand_in = b"\\u00" if match[0].startswith(b"\\") else b"1" * len(match[0])
        data[match.start() : match.end()] = stand_in
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        return _strict_elements(data, start, stop)
    return []


def _strict_elements(data: Buffer, start: int, stop: int) -> list[Range]:
    view = memoryview(data)[start:stop]
    if data[start : start + 1] == b"[":
        return _locate(data, start + 1, msgspec.json.decode(view, type=list[msgspec.Raw]))
    lists = msgspec.json.decode(view, type=_Lists)
    for key in LIST_KEYS:
        if values := getattr(lists, key):
            # msgspec does not tell where a value lay, so look for it after each use of the key.
            sample = bytes(memoryview(values[0])[:4096])
            for use in re.compile(rb'"%b"\s*:\s*\[\s*' % key.encode()).finditer(data, start, stop):
                if data[use.end() : use.end() + len(sample)] == sample:
                    return _locate(data, use.end(), values)
    return []


def _locate(data: Buffer, position: int, values: list[msgspec.Raw]) -> list[Range]:
    ranges = []
    for value in values:
        start = _skip(SEPARATOR, data, position)
        position = start + len(value)
        ranges.append((start, position))
    return ranges


def _skip(pattern: re.Pattern[bytes], data: Buffer, position: int) -> int:
    match = pattern.match(data, position)
    return match.end() if match else position
