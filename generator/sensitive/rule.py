"""What a detection rule is. Rules are RE2 patterns, run on UTF-8 bytes in linear time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import re2

Hit = tuple[int, int, str]
"""Start and end in bytes, and the kind of value between them."""

Range = tuple[int, int]


class Finder(Protocol):
    @property
    def clue(self) -> str:
        """A pattern that matches any text with a hit, even before its backslashes are decoded."""

    def find(self, text: bytes) -> Iterator[Hit]: ...


# In text that is still escaped, `\n` and `\u53f7` end a word although their last byte does not.
ESCAPE = r"\\(?:[nrtbf]|u[0-9a-fA-F]{4})"
SPACE = r"(?:\s|\\+[nrt])"


def options() -> Any:
    chosen = re2.Options()
    chosen.log_errors = False
    chosen.max_mem = 64 << 20
    return chosen


def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), options())


def raw_or_escaped(*words: str) -> str:
    """A pattern for any of these non-ASCII words, as typed or as JSON escapes them."""
    escaped = ("".join(rf"\\+u(?i:{ord(char):04x})" for char in word) for word in words)
    return f"(?:{'|'.join((*words, *escaped))})"


@dataclass(frozen=True)
class Rule:
    """The first group of `pattern` is the value. `before` is what must come just ahead of it."""

    kind: str
    pattern: str
    before: str = r"\b"
    # Confirms a match, and says how much of it to hide.
    confirm: Callable[[bytes, int, int], Range | None] | None = None
    # Whether a match may begin inside another. Only for patterns of bounded length.
    overlaps: bool = False

    @property
    def clue(self) -> str:
        return f"(?:{self.before}|{ESCAPE})(?:{self.pattern})"

    @cached_property
    def _search(self) -> Any:
        return compiled(f"(?:{self.before})(?:{self.pattern})").search

    def find(self, text: bytes) -> Iterator[Hit]:
        position = 0
        while match := self._search(text, position):
            start, end = match.span(1)
            if found := self.confirm(text, start, end) if self.confirm else (start, end):
                yield found[0], found[1], self.kind
            position = start + 1 if self.overlaps else end
