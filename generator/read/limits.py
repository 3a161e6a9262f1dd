"""The limits on input, each set well above real use, and decompression that keeps to them."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from typing import IO

from .format import Unreadable

MIB = 2**20

MAX_RECORD_BYTES = 256 * MIB
"""What is parsed in one piece: a line, a document that cannot be split, a file that is not JSON."""

MAX_NESTING = 100
"""Levels of lists and objects in one attribute's value."""

MAX_EXPANSION = 200
"""A compressed file may grow to this many times its size, or to MAX_RECORD_BYTES if more."""

GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class CutShort(Unreadable):
    """Compressed data that stops before its end. What came before the cut is sound."""


def check_size(size: int) -> None:
    """Refuse a record that is too large to parse in one piece."""
    if size > MAX_RECORD_BYTES:
        raise Unreadable(
            f"A record is larger than the limit of {MAX_RECORD_BYTES // MIB} MiB",
            advice="Split it into several files, or write it as JSON Lines.",
        )


def too_deep() -> Unreadable:
    return Unreadable(f"A value is nested deeper than the limit of {MAX_NESTING} levels")


def is_compressed(head: bytes) -> bool:
    return head.startswith((GZIP_MAGIC, ZSTD_MAGIC))


def decompress(data: bytes, limit: int = MAX_RECORD_BYTES) -> bytes:
    """Expand gzip or zstd data, of any number of frames, in memory."""
    return b"".join(within(limit, expand(io.BytesIO(data))))


def within(limit: int, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Pass on expanded data, and refuse it as soon as there is more than `limit` bytes."""
    size = 0
    for block in blocks:
        size += len(block)
        if size > limit:
            raise Unreadable(
                f"Compressed data expands past the limit of {limit // MIB} MiB",
                advice="If it really is that large, decompress it first.",
            )
        yield block


def expand(source: IO[bytes]) -> Iterator[bytes]:
    """Expand a gzip or zstd file, block by block."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    is_gzip = source.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    source.seek(0)
    try:
        with gzip.GzipFile(fileobj=source) if is_gzip else zstd.ZstdFile(source) as stream:
            while block := stream.read1(MIB):
                yield block
    except EOFError:
        raise CutShort("The compressed data stops before its end") from None
    except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise Unreadable("The compressed data is damaged", str(error)) from None
