"""Values that follow a sensitive key in text: JSON at any depth, reprs, headers, URLs, prose."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from .keys import KEYS, SUFFIX, Key, sensitive_key
from .rule import ESCAPE, SPACE, Hit, Range, compiled, raw_or_escaped

_NAME = f"(?i:(?:{'|'.join(key.names for key in KEYS)}){SUFFIX})"
_QUOTE = r"""\\*["']"""
_ASSIGNS = (
    rf"(?:{_QUOTE}\]?|\*\*)?{SPACE}*(?:=>|:=|==?|:(?:\*\* )?|{raw_or_escaped('：')})",
    rf"{_QUOTE},{SPACE}*{_QUOTE}value{_QUOTE}:",  # {"name": "password", "value": …}
)
# These often stand before something else, so the value must look like a secret.
_HINTS = (rf"{_QUOTE},", " (?:is|was):? ", raw_or_escaped("是", "为") + "[:：]?", ">", " ")

_OPENING = re.compile(rb"""(?:[bur]|SecretStr\()?(\\*+)(["'`])""")
_NEXT_QUOTE = re.compile(rb"""(?<!\\)(\\*+)(["'`])""")
_CONTAINER = re.compile(rb"""[\[{(][\s\[{(]{0,80}b?\\*+["']""")
_SCHEMA = re.compile(rb"""\{\s*\\*+["'](?:type|title|description|anyOf|\$ref)\\*+["']""")
_BRACKET_OR_QUOTE = re.compile(rb"""[\[\]{}()]|(?<!\\)\\*+["']""")
_AFTER_A_STRING = re.compile(rb"""[,:)\]}]+(?:[\s"'\\{\[]|$)""")
_COLON = re.compile(rb"\s*:")

_UNQUOTED = r"""(?:[^\s"'\\&;,<\x80-\xff]|["'](?=\w)|\\++(?!["'])|[&;,](?![\w-]{1,40}=)|<(?!/))"""
_WORD = re.compile(rf"{_UNQUOTED}++(?:[\xc3-\xd3][\x80-\xbf]{_UNQUOTED}*+)*+".encode())
_LINE = re.compile(rb"""(?:=\\*+"[^"\n]*+"(?=;|\r|\n|$)|[^\r\n"'\\])++""")
_NUMBER = re.compile(rb"[A-Za-z]{0,2}\+?(?:[ ().-]{0,2}\d){3,18}[A-Za-z]?")
_LOOKS_SECRET = re.compile(r"(?=[!-~]{6})(?:(?=[!-~]*[A-Za-z])[!-~]*\d|[!-~]*\w=\w)|\w{20}")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|apikey|bot|aws4\S*) \S")
# A value is judged by its start, so that refusing one costs a fixed time.
_GLANCE = 100


class Assignments:
    """Only `--password x` and the Chinese `密码 x` take a bare space for a sign."""

    _pattern = rf"({_NAME})(?:({'|'.join(_ASSIGNS)})|{'|'.join(_HINTS)}){SPACE}*"
    clue = _pattern.replace(r"\b", rf"(?:\b|{ESCAPE})")

    @cached_property
    def _search(self) -> Any:
        return compiled(self._pattern).search

    def find(self, text: bytes) -> Iterator[Hit]:
        position = 0
        while match := self._search(text, position):
            position = match.end()
            if key := sensitive_key(match[1].decode()):
                for start, end in _values(text, position, key, match[2]):
                    yield start, end, key.kind
                    position = end


def _values(text: bytes, at: int, key: Key, sign: bytes | None) -> Iterator[Range]:
    """`sign` is what assigns the value, or None if it is only hinted at."""
    if _CONTAINER.match(text, at):
        if sign and not key.shape and not _SCHEMA.match(text, at):
            yield from _strings_within(text, at)
        return
    glance = _value(text, at, key, at + _GLANCE)
    value = text[slice(*glance)].decode(errors="replace")
    is_quoted = glance[0] > at
    in_prose = sign == b":" and key.is_common_word and not is_quoted
    if (sign is None or in_prose) and not _stands_out(value, key):
        return
    # In `"Enter your password:", …` the quote closes a string.
    if key.accepts(value) and not (is_quoted and _AFTER_A_STRING.match(text, glance[0])):
        yield _value(text, at, key, len(text))


def _stands_out(value: str, key: Key) -> bool:
    if key.kind in ("phone number", "national id") or (key.takes_line and _SCHEME.match(value)):
        return True
    is_code = key.kind == "password" and value.isdigit() and len(value) >= 4
    return is_code or bool(_LOOKS_SECRET.match(value))


def _value(text: bytes, at: int, key: Key, limit: int) -> Range:
    if opening := _OPENING.match(text, at, limit):
        return opening.end(), _closing(text, opening, limit)[0]
    if key.kind in ("phone number", "national id"):
        match = _NUMBER.match(text, at, limit)
    else:
        match = (_LINE if key.takes_line else _WORD).match(text, at, limit)
    return at, at + len(match[0].rstrip(b" .,;)]}") if match else b"")


def _closing(text: bytes, opening: re.Match[bytes], limit: int) -> Range:
    """Where the string's closing quote is, or its end if it was cut off.

    Each level of JSON in JSON doubles the backslashes before a quote and adds one.
    """
    depth, quote = len(opening[1]), opening[2]
    for found in _NEXT_QUOTE.finditer(text, opening.end(), limit):
        backslashes = len(found[1])
        if found[2] == quote and (backslashes + 1) % (2 * depth + 2):
            return found.end() - 1 - min(backslashes, depth), found.end()
    end = min(limit, len(text))
    return end, end


def _strings_within(text: bytes, at: int) -> Iterator[Range]:
    """The strings in the list or object that opens here, apart from its keys."""
    depth = 0
    while token := _BRACKET_OR_QUOTE.search(text, at):
        at = token.end()
        if opening := _OPENING.match(text, token.start()):
            end, at = _closing(text, opening, len(text))
            if not _COLON.match(text, at):
                yield opening.end(), end
        elif not (depth := depth + (1 if token[0] in b"[{(" else -1)):
            return
