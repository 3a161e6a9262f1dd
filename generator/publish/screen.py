"""The one gate for text from the input. Whatever it does not know to be safe, it withholds."""

import fnmatch
import json
import operator
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import msgspec
from msgspec import Struct

from ..model.spans import Attributes, Span
from ..normalise import Vocabulary
from ..sensitive import Scrubber

LONGEST_NAME = 300
LONGEST_TEXT = 200_000
LONGEST_IMAGE = 2_000_000
UNNAMED = "(unnamed)"

# The exact length of a short value would help to confirm a guess at it.
_SHORT = 100
_MOST_REMEMBERED = 4096
_CODE_WORD = re.compile(r"[a-z][a-z0-9_.-]{0,31}")
_DOCUMENT_ID = re.compile(
    # A slug, a small number or a UUID. Long hex is often a hash, which confirms a guess.
    r"(?!.*[0-9a-f]{32})[a-z][a-z0-9_-]{0,63}|[0-9]{1,6}|[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8}"
)
_EVENT_NAME = re.compile(r"[\w.:-]{0,80}", re.ASCII)
_BINARY_ID = re.compile(r"[0-9a-f]{16}(?:[0-9a-f]{16})?")
_SPAN_IDS = re.compile(r"[0-9a-f]{16}(?:,[0-9a-f]{16})*+")
_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


class Withheld(Struct, frozen=True, gc=False):
    size: str


_SHORT_VALUE = Withheld(f"under {_SHORT} characters")

Text = str | Withheld
Pairs = tuple[tuple[str, ...], list[Text]]
"""Attributes: their keys, which many spans share, and their values."""


class _Memo(dict[Any, Text]):
    """A cache whose hits run no Python. It takes no more once it is full."""

    def __init__(self, screen: Callable[[Any], Text]) -> None:
        self._screen = screen

    def __missing__(self, value: Any) -> Text:
        text = self._screen(value)
        if len(self) < _MOST_REMEMBERED:
            self[value] = text
        return text


class Screen:
    def __init__(
        self, vocabulary: Vocabulary, scrubber: Scrubber, allowed: list[str], show_content: bool
    ) -> None:
        self.show_content = show_content
        self.withheld = 0
        self._vocabulary, self._scrubber = vocabulary, scrubber
        self._allowed = re.compile("|".join(map(fnmatch.translate, allowed)) or "(?!)")
        # Names and short attributes come back in span after span.
        self.name = lru_cache(maxsize=1 << 16)(self._name)
        self._memos = lru_cache(maxsize=1 << 10)(
            lambda key, _: _Memo(partial(self._attribute, key))
        )
        self._may_show = lru_cache(maxsize=1 << 14)(self._key_may_show)
        self._plan = lru_cache(maxsize=1 << 10)(self._plan_for)

    def _name(self, text: str) -> str:
        """Names, ids and our own sentences about them are always shown: scrubbed, on one line."""
        name = _CONTROLS.sub(" ", self._scrubber.scrub(text))
        return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}…"

    def id(self, text: str) -> str:
        """A trace or span id is random digits, however much it resembles a card number."""
        return text if _BINARY_ID.fullmatch(text) else self.name(text)

    def are_whole_ids(self, ids: list[str]) -> bool:
        """Whether all are ordinary span ids, which is quicker to ask once than of each."""
        return bool(_SPAN_IDS.fullmatch(",".join(ids))) and set(map(len, ids)) == {16}

    def span_name(self, span: Span) -> str:
        """A name that is a template is filled in only if content is shown."""
        if self.show_content and "{" in span.name:
            return self.name(self._vocabulary.formatted_name(span) or span.name)
        return self.name(span.name) or UNNAMED

    def service(self, span: Span) -> str:
        service = span.facts.get("service", "")
        is_safe = self.show_content or self._vocabulary.publishable_fact("service", service)
        return self.name(service) if is_safe else ""

    def content(self, text: str) -> Text:
        if not text:
            return ""
        return _clip(self._scrubber.scrub(text)) if self.show_content else self._withhold(text)

    def payload(self, text: str) -> Text:
        """Content that is often JSON, which is then indented."""
        shown = self.content(text)
        if isinstance(shown, str) and shown.startswith(("{", "[")):
            try:
                indented = msgspec.json.format(shown)
            except (msgspec.DecodeError, RecursionError):
                return shown
            return indented if len(indented) <= LONGEST_TEXT else shown
        return shown

    def word(self, text: str) -> Text:
        """A status message, label or tag: content, unless it is a code word."""
        return self.name(text) if _CODE_WORD.fullmatch(text) else self.content(text)

    def error_types(self, types: Iterable[str]) -> list[str]:
        """Some producers put a whole message where a code belongs."""
        is_code = partial(self._vocabulary.publishable_fact, "error_type")
        return [self.name(each) for each in types if self.show_content or is_code(each)]

    def tag(self, key: str, value: str) -> Text:
        """A tag named as a credential is masked, even if its value passes for a code word."""
        masked = self._scrubber.scrub_value(key, value)
        return self.word(value) if masked == value else self.content(masked)

    def column(self, key: str, value: str) -> Text:
        """A result's other columns are content, unless the settings allow them."""
        masked = self._scrubber.scrub_value(key, value)
        return _clip(masked) if self._may_show(key) else self._withhold(value)

    def document_id(self, text: str) -> Text:
        """Documents are often known by a title, a path or a URL, which is content."""
        return self.name(text) if _DOCUMENT_ID.fullmatch(text) else self.content(text)

    def event_name(self, text: str) -> str:
        """Loggers put their whole message in an event's name."""
        if self.show_content or _EVENT_NAME.fullmatch(text):
            return self.name(text)
        return f"message withheld ({self._withhold(text).size})"

    def image(self, uri: str) -> str | None:
        """Only pixels held in the trace: a remote image would tell its host who is reading."""
        is_inline = len(uri) <= LONGEST_IMAGE and _IMAGE.fullmatch(uri)
        return uri if self.show_content and is_inline else None

    def attributes(self, attributes: Attributes) -> Pairs:
        """Spans come in few shapes, so what to do with each value is worked out once a shape."""
        values = attributes.values()
        names, screens = self._plan(tuple(attributes), tuple(map(type, values)))
        texts = list(map(operator.call, screens, values))
        self.withheld += list(map(type, texts)).count(Withheld)
        return names, texts

    def value(self, key: str, value: Any) -> Any:
        """An attribute's value, scrubbed but whole and in its own type, or `Withheld`."""
        if self._may_show(key) or self._vocabulary.publishable(key, value):
            return self._scrubber.scrub_value(key, value)
        return _size_of(_as_text(value))

    def _plan_for(
        self, keys: tuple[str, ...], types: tuple[type, ...]
    ) -> tuple[tuple[str, ...], list[Callable[[Any], Text]]]:
        return tuple(map(self.name, keys)), list(map(self._screen_for, keys, types))

    def _screen_for(self, key: str, kind: type) -> Callable[[Any], Text]:
        is_private = self._vocabulary.field_of(key) is None or self._vocabulary.is_content_key(key)
        if is_private and not self._may_show(key):
            return _size_of if kind is str else lambda value: _size_of(_to_json(value))
        if kind is list:  # Most often one word, such as a finish reason.
            return partial(self._list, key)
        if kind is dict or (kind is str and is_private):
            return partial(self._attribute, key)
        return self._memos(key, kind).__getitem__

    def _list(self, key: str, items: list[Any]) -> Text:
        is_word = len(items) == 1 and type(items[0]) is str and len(items[0]) < _SHORT
        return self._memos(key, tuple)[(items[0],)] if is_word else self._attribute(key, items)

    def _attribute(self, key: str, value: Any) -> Text:
        shown = self.value(key, value)
        return shown if type(shown) is Withheld else _clip(_as_text(shown))

    def _key_may_show(self, key: str) -> bool:
        return self.show_content or bool(self._allowed.match(key))

    def _withhold(self, text: str) -> Withheld:
        self.withheld += 1
        return _size_of(text)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else _to_json(value)


_to_json = json.JSONEncoder(ensure_ascii=False).encode


def _size_of(text: str) -> Withheld:
    return _SHORT_VALUE if len(text) < _SHORT else _withheld(len(text))


@lru_cache(maxsize=1 << 14)
def _withheld(length: int) -> Withheld:
    return Withheld(f"{length:,} characters")


def _clip(scrubbed: str) -> str:
    """After scrubbing, since half a secret would no longer be recognised."""
    excess = len(scrubbed) - LONGEST_TEXT
    if excess <= 0:
        return scrubbed
    return f"{scrubbed[:LONGEST_TEXT]}\n… and {excess:,} more characters, not shown"
