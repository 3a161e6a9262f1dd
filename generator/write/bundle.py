"""An evidence bundle's archive. The same members always give the same bytes."""

import hashlib
import io
import stat
import zipfile
from collections.abc import Mapping

from ..model.bundle import CHECKSUMS

_UNIX = 3


def archive_of(members: Mapping[str, bytes]) -> bytes:
    """Stored, not compressed: what zlib writes depends on its version."""
    sums = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {**members, CHECKSUMS: "".join(sums).encode()}.items():
            entry = zipfile.ZipInfo(name)  # Dated 1980, the earliest that the format knows.
            entry.create_system, entry.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data)
    return buffer.getvalue()
