"""JSON text becomes values, here and nowhere else."""

import json
from typing import Any

import msgspec

_decode = msgspec.json.Decoder().decode


def loads(text: str | bytes) -> Any:
    """Parse one JSON value. Raises ValueError, or RecursionError if it nests too deeply."""
    try:
        return _decode(text)
    except (msgspec.DecodeError, UnicodeError):
        # msgspec is three times as fast, but refuses NaN and lone surrogates, which SDKs write.
        return json.loads(text)
