"""An Inspect AI `.eval` log: a zip archive with a header and one JSON member for each sample."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...jsontext import loads
from ..format import Item, Origin, Unreadable
from ..limits import MAX_EXPANSION, MAX_RECORD_BYTES, MIB, check_size, decompress
from . import inspect_log

NAME = "Inspect AI"

_HEADERS = ("header.json", "_journal/start.json")  # Only the second, until the run ends.
_REDUCTIONS = "reductions.json"
_FIRST_MEMBERS = (b"_journal/", b"header.json", b"samples/", b"summaries.json", b"reductions.json")
_LOCAL_HEADER = struct.Struct("<26xHH")  # It ends with the lengths of the two fields after it.
_ZSTD = 93
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError)


def recognises(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and head.startswith(_FIRST_MEMBERS, _LOCAL_HEADER.size)


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE as error:
        advice = "If the eval is still running, wait for it to end."
        raise Unreadable("The archive is damaged or unfinished", str(error), advice) from None
    # A sample that was run again is written again under its name, and the last one counts.
    members = {member.filename: member for member in archive.infolist()}
    limit = max(MAX_RECORD_BYTES, MAX_EXPANSION * len(data))
    if sum(member.file_size for member in members.values()) > limit:
        raise Unreadable(f"The archive expands past the limit of {limit // MIB} MiB")
    header = next((members[name] for name in _HEADERS if name in members), None)
    if header is None:
        raise Unreadable("The archive has no header.json, so it is not an Inspect log")
    samples = [m for name, m in members.items() if name.startswith("samples/") and not m.is_dir()]
    load = partial(_load, archive, data)
    reductions = load(members[_REDUCTIONS]) if _REDUCTIONS in members else None
    log = load(header) | {"reductions": reductions}
    return inspect_log.read_samples(log, samples, origin, load)


def _load(archive: zipfile.ZipFile, data: bytes, member: zipfile.ZipInfo) -> Any:
    check_size(member.file_size)
    try:
        if member.compress_type != _ZSTD:
            with archive.open(member) as stream:
                return loads(stream.read(member.file_size))
        # zipfile reads zstd only from Python 3.14, and then only a member of a single frame.
        start = member.header_offset + _LOCAL_HEADER.size
        start += sum(_LOCAL_HEADER.unpack_from(data, member.header_offset))
        return loads(decompress(data[start : start + member.compress_size], member.file_size))
    except (*_DAMAGE, ValueError) as error:
        raise Unreadable(
            "A member of the archive is damaged", f"{member.filename}: {error}"
        ) from None
