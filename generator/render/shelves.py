"""Lists for the browser: in the page while they are small, and otherwise in pieces.

A piece is a script, because `file://` allows no other request. Pieces are cut where their
content says and named for it, so that a new item changes one piece and leaves the rest.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from .assets import fingerprint

Put = Callable[[str, bytes], None]

USUAL_PIECE_BYTES = 512 * 1024
_LEAST_ITEM_BYTES = 40  # A list this long need not be encoded to learn that it is too large.
_MOST_PIECE_BYTES = 4 * USUAL_PIECE_BYTES
_MOST_FILE_CHARACTERS = 4_000_000  # At most 16 MB, well inside a host's 25 MiB.

encode = msgspec.json.Encoder().encode


class Piece(Struct, array_like=True):
    start: int
    files: list[str]  # More than one only for a single huge item.
    key: str = ""  # Of its first item, in a sorted list.


class Shelf(Struct, omit_defaults=True):
    length: int
    items: Raw = Raw(b"null")
    pieces: list[Piece] = []


def shelve(
    items: Sequence[Any], put: Put, inline_bytes: float, key: Callable[[Any], str] | None = None
) -> Shelf:
    if len(items) * _LEAST_ITEM_BYTES <= inline_bytes:
        whole = encode(items)
        if len(whole) <= inline_bytes:
            return Shelf(len(items), Raw(whole))
    pieces = []
    for start, encoded in _cut(items):
        text = (b"[" + b",".join(encoded) + b"]").decode()
        parts = range(0, len(text), _MOST_FILE_CHARACTERS)
        files = [_put_script(text[at : at + _MOST_FILE_CHARACTERS], put) for at in parts]
        pieces.append(Piece(start, files, key(items[start]) if key else ""))
    return Shelf(len(items), pieces=pieces)


def data_script(data: object) -> bytes:
    """A script that hands `data` to the element that loaded it."""
    return b"document.currentScript.data = " + encode(data) + b";\n"


def inline_json(data: object) -> str:
    """Safe inside a script element."""
    return encode(data).replace(b"<", b"\\u003c").decode()


def _cut(items: Sequence[Any]) -> Iterator[tuple[int, list[bytes]]]:
    held: list[bytes] = []
    size = 0
    for stop, item in enumerate(map(encode, items), 1):
        held.append(item)
        size += len(item)
        is_boundary = zlib.crc32(item) % USUAL_PIECE_BYTES < len(item)
        if is_boundary or size >= _MOST_PIECE_BYTES or stop == len(items):
            yield stop - len(held), held
            held, size = [], 0


def _put_script(text: str, put: Put) -> str:
    content = data_script(text)
    path = f"data/{fingerprint(content)}.js"
    put(path, content)
    return path
