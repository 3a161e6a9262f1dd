"""Every usual spelling of an instant becomes integer nanoseconds since 1970."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from .format import Unreadable

SECOND = 10**9
MAX_NS = 2**63 - 1  # The year 2262.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ADVICE = "Write times as in 2026-05-09T10:00:00Z."

# No date since 1974 can be taken for one in another unit. Past these, a number is nanoseconds.
UNITS = ((10**11, SECOND), (10**14, 10**6), (10**17, 10**3))

NUMBER = re.compile(r"\d{1,30}(\.\d{1,30})?([eE]\+?\d\d?)?")
COMPACT_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{6})?")
FRACTION = re.compile(r"(?:(?<=:\d\d)|(?<=T\d{6}))[.,](\d+)")
DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2\d\d")
# dateutil reads GMT+8 as POSIX does, eight hours west, and a zone's name adds nothing to an offset.
ZONE_NOISE = re.compile(r"(GMT|UTC)(?=[+-]\d)|\s*(\(.*\)|\[.*\])$|(?<=[+-]\d{4}) [A-Z]{3,5}$")
LONGEST_TEXT = 100
GO_UNSET = "0001-01-01T00:00:00Z"


def to_ns(value: object) -> int | None:
    """Read a date and time, or an epoch number in s, ms, µs or ns. No zone means UTC."""
    if isinstance(value, str):
        value = value.strip()
    if value in (None, "", GO_UNSET):
        return None
    try:
        return _in_range(_read(value))
    except (ValueError, ArithmeticError):
        raise Unreadable("A time cannot be read", repr(value)[:LONGEST_TEXT], ADVICE) from None


def _read(value: object) -> int:
    if type(value) is int:
        return _from_epoch(value)
    if type(value) is float:
        return _from_epoch(Decimal(repr(value)))
    if isinstance(value, list) and list(map(type, value)) == [int, int]:
        return int(value[0] * SECOND + value[1])  # JavaScript's seconds and nanoseconds.
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise ValueError
    if NUMBER.fullmatch(value) and not COMPACT_DATE.fullmatch(value):
        return _from_epoch(Decimal(value))
    return _from_text(value)


def _in_range(ns: int) -> int:
    if not 0 <= ns <= MAX_NS:
        raise ValueError
    return ns


def _from_epoch(number: int | Decimal) -> int:
    for below, unit in UNITS:
        if number < below:
            return int(number * unit)
    return int(number)


def _from_text(text: str) -> int:
    # datetime keeps six digits of a second, so the fraction is read apart.
    nanoseconds, whole = 0, text
    if fraction := FRACTION.search(text):
        nanoseconds = int(fraction[1][:9].ljust(9, "0"))
        whole = text[: fraction.start()] + text[fraction.end() :]
    try:
        moment = datetime.fromisoformat(whole)
    except ValueError:
        moment = _from_other_spelling(whole)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return (moment - EPOCH) // timedelta(microseconds=1) * 1000 + nanoseconds


def _from_other_spelling(text: str) -> datetime:
    from dateutil.parser import parse

    day_first = False
    if numbers := DAY_AND_MONTH.search(text):
        first, second = int(numbers[1]), int(numbers[3])
        day_first = numbers[2] == "."  # Nobody puts the month first in a dotted date.
        if not day_first and first != second and max(first, second) <= 12:
            raise Unreadable("A date could have its day or its month first", text, ADVICE)

    def offset_of(zone: str | None, offset: int | None) -> int:
        if zone and offset is None:
            raise Unreadable("A time zone's abbreviation is ambiguous", text, ADVICE)
        return offset or 0

    # dateutil fills in what is missing from a default, so two defaults show up a partial date.
    one, other = (
        parse(ZONE_NOISE.sub("", text), default=default, dayfirst=day_first, tzinfos=offset_of)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError
    return one
