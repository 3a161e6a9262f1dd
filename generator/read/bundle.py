"""An evidence bundle, as `spansite export` writes it. Nothing is read until its sums agree."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator

import msgspec

from ..jsontext import loads
from ..model.bundle import CHECKSUMS, FORMAT_VERSION, MANIFEST, RESULTS, SPANS, Manifest
from ..model.results import Result
from ..model.spans import Link, RawSpan
from .format import Item, Origin, Unreadable
from .limits import check_size
from .traces import otlp

NAME = "spansite bundle"

_ALTERED = "It has changed since it was exported. Get the original, or export it again."


def recognises(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and MANIFEST.encode() in head


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    members = _members(data)
    _check_version(members)
    _check_sums(members)
    manifest = msgspec.json.decode(members[MANIFEST], type=Manifest)
    shared = set(manifest.shared)
    for place, item in enumerate(otlp.read(loads(members[SPANS]), origin)):
        if isinstance(item, RawSpan):
            _restore_ids(item, manifest.ids)
            item.shared = place in shared
        yield item
    yield from msgspec.json.Decoder(Result).decode_lines(members[RESULTS])


def _members(data: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unreadable("The bundle is damaged", str(error), _ALTERED) from None


def _check_version(members: dict[str, bytes]) -> None:
    """Before all else, which a later format may change."""
    if MANIFEST not in members:
        raise Unreadable(f"The bundle has no {MANIFEST} at its top", advice=_ALTERED)
    version = loads(members[MANIFEST])["format_version"]
    if version > FORMAT_VERSION:
        found = f"it has format version {version}, and this spansite reads {FORMAT_VERSION}"
        raise Unreadable("The bundle is from a newer spansite", found, "Upgrade spansite.")


def _check_sums(members: dict[str, bytes]) -> None:
    lines = members.get(CHECKSUMS, b"").decode().splitlines()
    stated = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    for name in sorted({*members, *stated, SPANS, RESULTS} - {CHECKSUMS}):
        if name not in members or stated.get(name) != hashlib.sha256(members[name]).hexdigest():
            raise Unreadable(f"A file of the bundle does not match {CHECKSUMS}", name, _ALTERED)


def _restore_ids(span: RawSpan, ids: dict[str, str]) -> None:
    span.parent_id = ids.get(span.parent_id, span.parent_id)
    holders: tuple[RawSpan | Link, ...] = (span, *span.links)
    for each in holders:
        each.trace_id = ids.get(each.trace_id, each.trace_id)
        each.span_id = ids.get(each.span_id, each.span_id)
