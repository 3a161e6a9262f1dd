"""Replace each sensitive value, in text or in a structure, with the name of its kind."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .keys import sensitive_key
from .scanner import Scanner

# One span id in some tens of thousands is also a valid card number. Only its key tells.
_ID_KEY = re.compile(r"(?:span|trace|parent)[_.]?id$", re.IGNORECASE)
_HEX_ID = re.compile(r"[0-9a-f]{16}")
_SPAN_ID_LENGTH = 16
_SCHEMA_KEYS = frozenset({"type", "title", "description", "anyOf", "$ref"})
_SMALLEST_SENSITIVE_NUMBER = 10**10


class Scrubber:
    """`patterns` are the user's own, in RE2 syntax. A bad one raises `SpansiteError`."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._scanner = Scanner(patterns)
        self._smallest_number = 0 if patterns else _SMALLEST_SENSITIVE_NUMBER

    def scrub(self, text: str) -> str:
        """Only the values change, so escapes stay escaped. Lone surrogates become U+FFFD."""
        text, data = _encoded(text)
        hits = self._scanner.hits(data, with_paths=True)
        if not hits:
            return text
        pieces: list[str] = []
        position = 0
        for start, end, kind in hits:
            pieces += data[position:start].decode(errors="replace"), f"[{kind}]"
            position = end
        return "".join(pieces) + data[position:].decode(errors="replace")

    def kinds(self, text: str) -> set[str]:
        """The kinds of secret and personal data in the text. A local path is neither."""
        return {hit[2] for hit in self._scanner.hits(_encoded(text)[1], with_paths=False)}

    def scrub_value(self, key: str, value: Any) -> Any:
        """A scrubbed copy of a JSON value, with whatever a credential key holds masked."""
        if type(value) is str and not sensitive_key(key) and len(value) != _SPAN_ID_LENGTH:
            return self.scrub(value)
        result: list[Any] = [None]
        pending: list[tuple[Any, Any, str, Any]] = [(result, 0, key, value)]
        while pending:
            holder, slot, key, value = pending.pop()
            if kind := _kind_by_key(key, value):
                holder[slot] = f"[{kind}]"
            elif isinstance(value, dict):
                names = self._scrubbed_names(value)
                holder[slot] = copy = dict.fromkeys(names)
                pending += ((copy, n, *pair) for n, pair in zip(names, _pairs(value), strict=True))
            elif isinstance(value, list | tuple):
                holder[slot] = items = list(value)
                pending += ((items, at, key, item) for at, item in enumerate(value))
            else:
                text = self._text_to_scan(key, value)
                scrubbed = self.scrub(text) if text else text
                holder[slot] = value if scrubbed == text else scrubbed
        return result[0]

    def kinds_in(self, key: str, value: Any) -> set[str]:
        """The kinds that `scrub_value` would take out, apart from paths."""
        kinds: set[str] = set()
        pending = [(key, value)]
        while pending:
            key, value = pending.pop()
            if kind := _kind_by_key(key, value):
                kinds.add(kind)
            elif isinstance(value, dict):
                pending += (*_pairs(value), *(("", name) for name in value))
            elif isinstance(value, list | tuple):
                pending += ((key, item) for item in value)
            elif text := self._text_to_scan(key, value):
                kinds |= self.kinds(text)
        return kinds

    def _text_to_scan(self, key: str, value: Any) -> str:
        if isinstance(value, str):
            return "" if _HEX_ID.fullmatch(value) and _ID_KEY.search(key) else value
        is_whole = type(value) is int or (type(value) is float and value.is_integer())
        return str(int(value)) if is_whole and self._smallest_number <= abs(value) < 1e30 else ""

    def _scrubbed_names(self, mapping: dict[Any, Any]) -> list[str]:
        """Keys that scrubbing makes equal are numbered, so that no entry is lost."""
        seen: Counter[str] = Counter()
        names = []
        for given in map(str, mapping):
            name = scrubbed = self.scrub(given)
            while name != given and (name in mapping or (name == scrubbed and seen[name])):
                seen[scrubbed] += 1
                name = f"{scrubbed} {seen[scrubbed]}"
            seen[scrubbed] = seen[scrubbed] or 1
            names.append(name)
        return names


def _encoded(text: str) -> tuple[str, bytes]:
    try:
        return text, text.encode()
    except UnicodeEncodeError:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text, text.encode()


def _pairs(mapping: dict[Any, Any]) -> list[tuple[str, Any]]:
    """Each value with its key. In `{"name": "password", "value": …}` that is the name."""
    name = mapping.get("name", mapping.get("key"))
    value_key = name if isinstance(name, str) else "value"
    return [(value_key if key == "value" else str(key), value) for key, value in mapping.items()]


def _kind_by_key(name: str, value: Any) -> str:
    key = sensitive_key(name)
    if key is None:
        return ""
    if isinstance(value, dict):
        # A tool's schema describes a password without holding one.
        return "" if key.shape or _SCHEMA_KEYS.issuperset(value) else key.kind
    return key.kind if not isinstance(value, list | tuple) and key.accepts(str(value)) else ""
