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
    rf"(?:{_QUOTE}\]?|\*\*)?{SPACE}*(?:=>|:=|==?|:(?:\*\* )?|{raw_or_escaped('：')})"
    rf"|{_QUOTE},{SPACE}*{_QUOTE}value{_QUOTE}:"  # {"name": "password", "value": …}
)
# These often stand before something else, so the value must look like a secret.
_HINTS = rf"{_QUOTE},| (?:is|was):? |{raw_or_escaped('是', '为')}[:：]?|>| "
_SCHEMES = r"(?i:bearer|basic|token|digest|apikey|bot|aws4\S*)"
_LIKELY_VALUE = rf"[!-~]*(?:[\d=]|\w{{20}}|{_SCHEMES} )"

_OPENING = re.compile(rb"""(?:[bur]|SecretStr\()?(\\*+)(["'`])""")
_NEXT_QUOTE = re.compile(rb"""(?<!\\)(\\*+)(["'`])""")
_CONTAINER = re.compile(rb"""[\[{(][\s\[{(]{0,80}b?\\*+["']""")
_SCHEMA = re.compile(rb"""\{\s*\\*+["'](?:type|title|description|anyOf|\$ref)\\*+["']""")
_BRACKET_OR_QUOTE = re.compile(rb"""[\[\]{}()]|(?<!\\)\\*+["']""")
_AFTER_A_STRING = re.compile(rb"""[,:)\]}]+(?:[\s"'\\{\[]|$)""")
_COLON = re.compile(rb"\s*:")

_UNQUOTED = r"""(?:[^\s"'\\&;,<\x80-\xff]|["'](?=\w)|\\++(?!["'])|[&;,](?![\w-]{1,40}=)|<(?!/))"""
# Chinese prose may follow a value with no space, so only a value that starts in Chinese holds any.
_ALPHABETIC = r"[\xc3-\xdf][\x80-\xbf]"
_CHINESE = r"[\xe4-\xe9][\x80-\xbf]{2}"
_WORD = re.compile(rf"(?:{_CHINESE})*+(?:{_UNQUOTED}|{_ALPHABETIC})*+".encode())
# A passphrase that fills its line, or a password with a space in a connection string.
_WORDS = re.compile(rb"""[a-z]++(?: [a-z]++){1,8}(?=[\r\n"'\\]|$)|\w++(?: \w++){1,3}(?=;\w)""")
_LINE = re.compile(rb"""(?:=\\*+"[^"\n]*+"(?=[;,\r\n\\]|"|$)|[^\r\n"'\\])++""")
_NUMBER = re.compile(rb"[A-Za-z]{0,2}\+?(?:[ ().-]{0,2}\d){3,18}[A-Za-z]?")
_LOOKS_SECRET = re.compile(r"(?=[!-~]{6})(?:(?=[!-~]*[A-Za-z])[!-~]*\d|[!-~]*\w=\w)|\w{20}")
_HEADER_VALUE = re.compile(rf"{_SCHEMES} \S|[\w.-]+=")
# A value is judged by its start, so that refusing one costs a fixed time.
_GLANCE = 100


class Assignments:
    _pattern = rf"({_NAME})(?:({_ASSIGNS})|{_HINTS}){SPACE}*"
    # Prose is full of hints, so only one before a likely value is worth a closer look.
    _clue = rf"{_NAME}(?:{_ASSIGNS}|(?:{_HINTS}){SPACE}*{_LIKELY_VALUE})"
    clue = _clue.replace(r"\b", rf"(?:\b|{ESCAPE})")

    @cached_property
    def _search(self) -> Any:
        return compiled(self._pattern).search

    def find(self, text: bytes) -> Iterator[Hit]:
        position = 0
        while match := self._search(text, position):
            position = match.end()
            if key := sensitive_key(match[1].decode()):
                is_whole_word = text[match.start() - 1 : match.start()] not in (b"_", b"-")
                in_prose = key.is_common_word and is_whole_word and match[2] == b":"
                for start, end in _values(text, position, key, match[2], in_prose):
                    yield start, end, key.kind
                    position = end


def _values(text: bytes, at: int, key: Key, sign: bytes | None, in_prose: bool) -> Iterator[Range]:
    """`sign` is what assigns the value, or None if it is only hinted at."""
    if _CONTAINER.match(text, at):
        if sign and not key.shape and not _SCHEMA.match(text, at):
            yield from _strings_within(text, at)
        return
    start, end = _value(text, at, key, at + _GLANCE)
    value = text[start:end].decode(errors="replace")
    is_quoted = start > at
    if (sign is None or (in_prose and not is_quoted)) and not _stands_out(value, key):
        return
    key_is_quoted = sign and sign.startswith((b"\\", b'"', b"'"))
    if is_quoted and not key_is_quoted and _AFTER_A_STRING.match(text, start):
        return  # In `"Enter your password:", …` the quote closes a string.
    if key.accepts(value):
        yield _value(text, at, key, len(text))


def _stands_out(value: str, key: Key) -> bool:
    if key.is_number or (key.takes_line and _HEADER_VALUE.match(value)):
        return True
    is_code = key.kind == "password" and value.isdigit() and len(value) >= 4
    return is_code or bool(_LOOKS_SECRET.match(value))


def _value(text: bytes, at: int, key: Key, limit: int) -> Range:
    if opening := _OPENING.match(text, at, limit):
        return opening.end(), _closing(text, opening, limit)[0]
    if key.kind == "password" and (words := _WORDS.match(text, at, at + _GLANCE)):
        return words.span()
    pattern = _NUMBER if key.is_number else _LINE if key.takes_line else _WORD
    value = match[0] if (match := pattern.match(text, at, limit)) else b""
    closers = b"" if value.startswith((b"(", b"[", b"{")) else b")]}"
    return at, at + len(value.rstrip(b" .,;" + closers))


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
