"""Bytes become text, in the encodings that editors, spreadsheets and PowerShell save."""

import json

from .format import Unreadable


def decode_text(data: bytes) -> str:
    """The text of a file in Unicode, Windows-1252 or GB 18030, without its byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # Only now: given the choice, it takes some valid UTF-8 for Windows-1252.
        from charset_normalizer import from_bytes

    if (match := from_bytes(data, cp_isolation=["cp1252", "gb18030"]).best()) is None:
        raise Unreadable("The text is in an unknown encoding", advice="Save it as UTF-8.")
    return str(match)
