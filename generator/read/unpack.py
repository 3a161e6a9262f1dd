"""Take off a file's wrappings: compression, the Collector's length prefixes, UTF-16."""

import codecs
import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from . import limits
from .format import Unreadable
from .limits import CutShort
from .pieces import starts_as_json

HEAD_BYTES = 64 * 1024
PREFIX_BYTES = 4
MAX_WRAPPINGS = 4

Unwrap = Callable[[IO[bytes]], Iterator[bytes]]
"""Turns a file into blocks of what it holds."""


class TornBatch(CutShort):
    """The Collector has not finished writing its last message."""


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def unpack(path: Path, scratch: Path) -> tuple[Path, CutShort | None]:
    """The plain file: `path` itself or a copy in `scratch`. One cut short is kept up to the cut."""
    limit = max(limits.MAX_RECORD_BYTES, limits.MAX_EXPANSION * path.stat().st_size)
    cut = None
    for _ in range(MAX_WRAPPINGS):
        unwrap = _wrapping(head_of(path))
        if unwrap is None:
            return path, cut
        with (
            path.open("rb") as file,
            tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy,
        ):
            try:
                copy.writelines(limits.within(limit, unwrap(file)))
            except CutShort as error:
                cut = cut or error
        path = Path(copy.name)
    raise Unreadable("The file is compressed too many times over", advice="Decompress it first.")


def _wrapping(head: bytes) -> Unwrap | None:
    if limits.is_compressed(head):
        return limits.expand
    if _is_framed(head):
        return _unframe
    encoding = json.detect_encoding(head)
    if not encoding.startswith("utf-8") and starts_as_json(
        head.decode(encoding, "ignore").encode()
    ):
        return _to_utf8
    return None


def _is_framed(head: bytes) -> bool:
    """No text starts with a byte this low, which is the top of a length below 144 MiB."""
    message = head[PREFIX_BYTES:]
    return head[:1] < b"\t" and message.startswith((limits.ZSTD_MAGIC, b"\n", b'{"'))


def _unframe(file: IO[bytes]) -> Iterator[bytes]:
    """Join the Collector's messages. Protobuf messages, end to end, are one message."""
    while prefix := file.read(PREFIX_BYTES):
        size = int.from_bytes(prefix, "big")
        limits.check_size(size)
        message = file.read(size)
        if len(prefix) < PREFIX_BYTES or len(message) < size:
            raise TornBatch("The last batch stops before its end")
        if limits.is_compressed(message):
            message = limits.decompress(message, limits.MAX_RECORD_BYTES)
        yield message.rstrip() + b"\n" if message.startswith(b"{") else message


def _to_utf8(file: IO[bytes]) -> Iterator[bytes]:
    encoding = json.detect_encoding(file.read(PREFIX_BYTES))
    file.seek(0)
    blocks = iter(lambda: file.read(limits.MIB), b"")
    for text in codecs.iterdecode(blocks, encoding, "replace"):
        yield text.encode()
