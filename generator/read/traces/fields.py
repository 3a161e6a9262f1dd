"""The spellings of ids, kinds, statuses and attributes that several containers share."""

import base64
import re
from functools import lru_cache
from typing import Any, get_args

from ...model.spans import Attributes, OtelKind, Status
from ..format import Record, Unreadable

TRACE_DIGITS, SPAN_DIGITS = 32, 16

HEX_ID = re.compile(r"(?:0x)?([0-9a-f]{32}|[0-9a-f]{16})", re.IGNORECASE)
BASE64_ID = re.compile(r"[\w+/-]{22}==|[\w+/-]{11}=", re.ASCII)

OTEL_KINDS: tuple[OtelKind, ...] = get_args(OtelKind)  # In the order of OTLP's numbers.
KINDS: dict[object, OtelKind] = dict(enumerate(OTEL_KINDS)) | {kind: kind for kind in OTEL_KINDS}

STATUS_WORDS: dict[Status, str] = {
    "unset": "0 unset unspecified none unknown pending running in_progress started",
    "ok": "1 ok success succeeded successful completed complete done finished pass passed",
    "error": "2 error errored err failed failure fail exception timeout timed_out",
    "cancelled": "cancelled canceled aborted interrupted",
    "denied": "denied rejected blocked forbidden",
}
STATUSES = {word: status for status, words in STATUS_WORDS.items() for word in words.split()}


def free_id(value: object) -> str:
    """An id that may be any text. One of a binary id's length becomes lower-case hex."""
    if value is None:
        return ""
    if type(value) is int or (type(value) is float and value.is_integer() and value < 2**53):
        return str(int(value))  # A data frame turns a column of integers with gaps into floats.
    if not isinstance(value, str):
        raise Unreadable("An id is neither text nor a whole number", repr(value))
    match = HEX_ID.fullmatch(value)
    return match[1].lower() if match else value


def binary_id(value: object, digits: int) -> str:
    """An OpenTelemetry id, written as hex, base64 or an integer."""
    if type(value) is str:
        if not value or (len(value) == digits and value == value.lower()):
            return value
        if BASE64_ID.fullmatch(value):
            return base64.urlsafe_b64decode(value).hex()
    return f"{value:0{digits}x}" if type(value) is int else free_id(value)


def otel_kind(value: object) -> OtelKind:
    """Read 3, "client", "SPAN_KIND_CLIENT" or "SpanKind.CLIENT". Any other kind is none."""
    if isinstance(value, str):
        word = value.strip().lower().removeprefix("span_kind_").removeprefix("spankind.")
        value = int(word) if word.isdecimal() else word
    return KINDS.get(value, "")


def known_status(value: object) -> Status | None:
    """Read 2, "error", "STATUS_CODE_ERROR", "StatusCode.ERROR" or a word such as "failed"."""
    word = "" if value is None else str(value).strip().lower().replace(" ", "_")
    return STATUSES.get(word.removeprefix("status_code_").removeprefix("statuscode.") or "unset")


def status_of(value: object) -> Status:
    status = known_status(value)
    if status is None:
        advice = f"Use one of {', '.join(STATUS_WORDS)}."
        raise Unreadable("A span's status is not one that is known", repr(value), advice)
    return status


def flatten(nested: Any, prefix: str = "") -> Attributes:
    """Nested objects as dotted keys. Lists stay whole, and nulls are left out."""
    flat: Attributes = {}
    stack = [(prefix, iter((nested or {}).items()))]
    while stack:
        path, entries = stack[-1]
        for key, value in entries:
            if isinstance(value, dict) and value:
                stack.append((f"{path}{key}.", iter(value.items())))
                break
            if value is not None:
                flat[path + key] = value
        else:
            stack.pop()
    return flat


def camel_case(record: Record) -> Record:
    """The record with snake_case keys respelled. Its values are untouched."""
    return {_camel_case(key): value for key, value in record.items()}


@lru_cache(maxsize=1024)
def _camel_case(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(map(str.capitalize, rest))
