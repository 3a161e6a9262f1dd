"""Bytes become text, in the encodings that editors, spreadsheets and PowerShell save."""

from .format import Unreadable

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode_text(data: bytes) -> str:
    """The text of a file, without its byte-order mark."""
    from charset_normalizer import from_bytes

    # No text is too untidy to be data, and what it says about its own encoding is only content.
    match = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    ).best()
    if match is None:
        raise Unreadable("The text is in an unknown encoding", advice="Save it as UTF-8.")
    return str(match)
