"""Undo the spellings that hide a value, keeping the way back to the original text."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .rule import Range, raw_or_escaped

_INVISIBLE = "\u00ad\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060"
_INVISIBLE += "\u2061\u2062\u2063\u2066\u2067\u2068\u2069\ufeff"
_SPACES = "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_DASHES = "\u2010\u2011\u2012\u2013\u2212"
# Chinese prose is full of these, and no value hides behind them alone.
_PUNCTUATION = "！（），：；？"
_FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))

_PLAIN = {
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys(_SPACES, " "),
    **dict.fromkeys(_DASHES, "-"),
    **{char: unicodedata.normalize("NFKC", char) for char in _FULL_WIDTH if char not in "，；"},
}
_PERCENT_OR_ENTITY = r"%[0-9A-Fa-f]{2}|&(?:#[0-9]{1,7};?|#[Xx][0-9A-Fa-f]{1,6};?|[A-Za-z]{2,16};)"

CLUE = "|".join(
    (
        r"\\(?:u00[0-7]|x[0-7aA]|/)",
        _PERCENT_OR_ENTITY,
        raw_or_escaped(*(char for char in _PLAIN if char not in _PUNCTUATION + _DASHES)),
        rf"(?:\d{{3}}|sk){raw_or_escaped(*_DASHES)}|{raw_or_escaped(*_DASHES)}\d{{3}}",
        rf"\d{raw_or_escaped('）')} ?\d",
    )
)
"""Matches text in which decoding may bring out a value that no rule's own clue would see."""

_MOST_ROUNDS = 6
_CONTROLS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"/": b"/"}


@lru_cache(maxsize=1 << 14)
def _unescaped(escape: bytes) -> bytes:
    code = escape.lstrip(b"\\")
    return _CONTROLS.get(code) or chr(int(code[1:], 16)).encode(errors="replace")


def _unquoted(escape: bytes) -> bytes:
    if escape.startswith(b"%"):
        return bytes.fromhex(escape[1:].decode())
    return html.unescape(escape.decode()).encode()


@dataclass(frozen=True)
class _Decoder:
    pattern: re.Pattern[bytes]
    decode: Callable[[bytes], bytes]


# Any number of backslashes is one escape, which undoes JSON in JSON at once. Escaped quotes stay:
# their backslashes tell which string they close.
_BACKSLASHES = _Decoder(
    re.compile(rb"\\(?<!\\\\)\\*+(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|[nrtbf/])"), _unescaped
)
_DECODERS = (
    _Decoder(re.compile(_PERCENT_OR_ENTITY.encode()), _unquoted),
    _Decoder(re.compile("|".join(_PLAIN).encode()), lambda char: _PLAIN[char.decode()].encode()),
    _BACKSLASHES,
)


@dataclass(frozen=True)
class Reading:
    """A text, and how it was decoded from the one before."""

    text: bytes
    source: "tuple[Reading, _Decoder] | None" = None

    def decoded(self, decoder: _Decoder) -> "Reading":
        text = decoder.pattern.sub(lambda match: decoder.decode(match[0]), self.text)
        return self if text == self.text else Reading(text, (self, decoder))

    def in_original(self, start: int, end: int) -> Range:
        reading = self
        while reading.source:
            ends, shifts = reading._shifts
            start += shifts[bisect_right(ends, start)]
            # What was invisible just after the value is no part of it.
            passed = bisect_left(ends, end)
            end += shifts[passed + (ends[passed : passed + 1] == [end])]
            reading = reading.source[0]
        return start, end

    @cached_property
    def _shifts(self) -> tuple[list[int], list[int]]:
        """Where each decoded piece ends here, and the bytes saved before and after each."""
        assert self.source
        source, decoder = self.source
        ends, shifts = [], [0]
        for match in decoder.pattern.finditer(source.text):
            shifts.append(shifts[-1] + len(match[0]) - len(decoder.decode(match[0])))
            ends.append(match.end() - shifts[-1])
        return ends, shifts


def readings(original: Reading) -> Iterator[Reading]:
    """The text after each step of decoding. A step can spoil a value too: `LIKE '%4111…'`."""
    yield (reading := original.decoded(_BACKSLASHES))
    for _ in range(_MOST_ROUNDS):
        before = reading
        for decoder in _DECODERS:
            if (decoded := reading.decoded(decoder)) is not reading:
                yield (reading := decoded)
        if reading is before:
            return
