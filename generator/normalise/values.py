"""Attribute values as the types that the vocabulary gives them. A value that is not one is None."""

import json
import re
from collections.abc import Callable
from typing import Any

import msgspec

from ..jsontext import loads
from .vocabulary import Safe, Type

LARGEST_COUNT = 2**53
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_JSON_STARTS = ("{", "[", '"')
# Escapes of anything but the characters that JSON must escape.
_ESCAPES = re.compile(r"(?<!\\)(?:\\++u(?!00[01]|0022|005[cC])[0-9a-fA-F]{4})+")
_NOTHING = frozenset({"", "null", "None"})


def decoded(value: Any) -> Any:
    """The value that JSON text stands for. Anything else, torn JSON too, is left as it is."""
    if type(value) is not str or value.lstrip()[:1] not in _JSON_STARTS:
        return value
    try:
        return loads(value)
    except (ValueError, RecursionError):
        return value


def encoded(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    if type(value) is str:
        return value
    try:
        return msgspec.json.encode(value).decode()
    except ValueError:  # A lone surrogate.
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def readable(value: Any) -> str:
    """Text, or JSON in one spelling and without escapes, so that equal values compare equal."""
    if type(value) is str:
        if value[:1] not in _JSON_STARTS:
            return value
        value = decoded(decoded(value))
    try:
        text = "" if value is None else encoded(value)
    except RecursionError:  # It only just parsed.
        return "(nested too deeply to show)"
    # Torn JSON, and JSON within a string of other JSON, still have their escapes.
    return _ESCAPES.sub(_unescape, text) if "\\u" in text and text[0] in _JSON_STARTS else text


def _unescape(run: re.Match[str]) -> str:
    units = bytes.fromhex(run[0].replace("\\", "").replace("u", ""))
    return units.decode("utf-16-be", "replace")


def to_text(value: Any) -> str | None:
    if type(value) is str:
        if value in _NOTHING:
            return None
        # MLflow writes every value as JSON, strings included.
        return (decoded(value) or None) if value[0] == '"' else value
    if type(value) is float and value.is_integer():
        return str(int(value))
    return encoded(value) if isinstance(value, int | float) else None


def to_number(value: Any) -> float | None:
    try:
        number = float(value.strip('"') if type(value) is str else value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < LARGEST_COUNT else None


def to_count(value: Any) -> int | None:
    if type(value) is int:
        return value if 0 <= value < LARGEST_COUNT else None
    number = None if type(value) is bool else to_number(value)
    return int(number) if number is not None and number >= 0 else None


def to_flag(value: Any) -> bool | None:
    return _FLAGS.get((to_text(value) or "").lower())


def to_list(value: Any) -> list[str] | None:
    """Words, from an array, its JSON or Python text, or a single word."""
    if type(value) is str:
        value = [word.strip("\"' ") for word in value.strip("[]()").split(",")]
    if not isinstance(value, list | tuple):
        return None
    return [word for word in value if type(word) is str and word not in _NOTHING] or None


def to_object(value: Any) -> dict[str, Any] | None:
    value = decoded(value)
    return value if isinstance(value, dict) else None


CONVERTERS: dict[Type, Callable[[Any], Any]] = {
    "text": to_text,
    "count": to_count,
    "number": to_number,
    "flag": to_flag,
    "list": to_list,
    "object": to_object,
}

# A local path, a URL, or a model's file.
_NO_PLACE = r"(?![/~.]|.{0,128}(?::/|//|\\| [/~]|\.(?:gguf|safetensors)$))"
SAFE_SHAPES: dict[Safe, re.Pattern[str]] = {
    "word": re.compile(r"[a-z][a-z0-9_.-]{0,31}|[A-Z][A-Z0-9_.-]{0,31}"),
    "token": re.compile(_NO_PLACE + r"[A-Za-z0-9_.:/@+#=$-]{1,128}"),
    "name": re.compile(_NO_PLACE + r"[^\n]{1,128}"),
    "route": re.compile(r"[A-Za-z0-9_.:/{}<>*-]{1,128}"),
}


def is_safe(value: Any, safe: Safe) -> bool:
    """Whether all of `value` has the shape that its field must have to be published."""
    if safe == "never":
        return False
    if type(value) is str and value[:1] not in _JSON_STARTS:
        return not value or _has_shape(value, safe)
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) is str and item[:1] in _JSON_STARTS:
            item = decoded(item)
        if type(item) is str:
            if item and not _has_shape(item, safe):
                return False
        elif type(item) is dict:
            if safe != "figure" or not all(_has_shape(key, "token") for key in item):
                return False
            pending += item.values()
        elif type(item) in (list, tuple):
            pending += item
    return True


def _has_shape(text: str, safe: Safe) -> bool:
    if safe == "figure":
        return to_number(text) is not None or to_flag(text) is not None
    return SAFE_SHAPES[safe].fullmatch(text) is not None
