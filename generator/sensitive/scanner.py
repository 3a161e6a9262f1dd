"""Find every sensitive value in a text. One pass over it clears most texts."""

from base64 import b64decode
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import re2

from ..model.problems import SpansiteError
from . import disguises, numbers, paths, tokens
from .assignments import Assignments
from .disguises import Reading, readings
from .rule import Finder, Hit, Rule, compiled, options

OWN_KIND = "custom pattern"

# Four base64 characters that spell three of ASCII text. Images and ids rarely start with four such.
_TEXT_QUAD = "[CDI-Za-f][AC-HQS-Xgi-nwyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589]"
_BASE64_TEXT = Rule("", rf"((?:{_TEXT_QUAD}[\w+/-]){{4}}[\w+/-]*=*)", r"^|[^\w+/]")
_BASIC_AUTH = Rule("password", rf"Basic ((?:{_TEXT_QUAD}[\w+/]){{2}}[\w+/]*=*)")
_DEEPEST_BASE64 = 3

# Where hits coincide, the earlier finder names the kind.
_FINDERS: tuple[Finder, ...] = (
    *tokens.RULES,
    *numbers.RULES,
    _BASIC_AUTH,
    Assignments(),
    _BASE64_TEXT,
    *paths.RULES,
)
_PATHS = frozenset(range(len(_FINDERS) - len(paths.RULES), len(_FINDERS)))
_DISGUISED = len(_FINDERS)


@cache
def _clue_set() -> Any:
    clues = re2.Set.SearchSet(options())
    for clue in *(finder.clue for finder in _FINDERS), disguises.CLUE:
        clues.Add(clue)
    clues.Compile()
    return clues


class Scanner:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._own = [_own_pattern(pattern) for pattern in patterns]

    def hits(self, text: bytes, *, with_paths: bool, depth: int = 0) -> list[Hit]:
        """In order, and with no overlap."""
        clues = _clue_set().Match(text) or ()
        if not self._own and (not clues or (not with_paths and _PATHS.issuperset(clues))):
            return []
        original = Reading(text)
        hits: list[Hit] = []
        for reading in readings(original):
            if reading is not original:
                # Decoding takes the `\n` out of `C:\Users\nick`, so look there first.
                if with_paths and reading.source and reading.source[0] is original:
                    hits += self._found(text, _PATHS.intersection(clues), depth)
                clues = _clue_set().Match(reading.text) or ()
            wanted = set(clues) - {_DISGUISED} - (set() if with_paths else _PATHS)
            for start, end, kind in self._found(reading.text, wanted, depth):
                hits.append((*reading.in_original(start, end), kind))
        return _merged(hits)

    def _found(self, text: bytes, finders: set[int] | frozenset[int], depth: int) -> Iterator[Hit]:
        for finder in (_FINDERS[index] for index in sorted(finders)):
            if finder is not _BASE64_TEXT:
                yield from finder.find(text)
            elif depth < _DEEPEST_BASE64:
                for start, end, _ in finder.find(text):
                    decoded = _from_base64(text[start:end])
                    for *_, kind in self.hits(decoded, with_paths=False, depth=depth + 1)[:1]:
                        yield start, end, kind
        for pattern in self._own:
            yield from ((m.start(), m.end(), OWN_KIND) for m in pattern.finditer(text))


def _own_pattern(pattern: str) -> Any:
    try:
        return compiled(pattern)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise SpansiteError(
            f"privacy.patterns: {pattern!r} is not a valid pattern: {cause}. "
            "Patterns use RE2 syntax, which has no lookaround or backreferences."
        ) from error


def _from_base64(run: bytes) -> bytes:
    run = run.rstrip(b"=")
    return b64decode(run + (b"A==" if len(run) % 4 == 1 else b"=="), b"-_")


def _merged(hits: list[Hit]) -> list[Hit]:
    merged: list[Hit] = []
    for start, end, kind in sorted(hits, key=lambda hit: hit[0]):
        if merged and start < merged[-1][1]:
            first, last, first_kind = merged[-1]
            merged[-1] = first, max(last, end), first_kind
        elif start < end:
            merged.append((start, end, kind))
    return merged
