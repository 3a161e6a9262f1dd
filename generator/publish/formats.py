"""Numbers and times as people read them."""

import math
from datetime import UTC, datetime, timedelta

UNKNOWN = "–"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def duration(ns: float | None) -> str:
    if ns is None:
        return UNKNOWN
    ms = abs(ns) / 1e6
    sign = "−" if ns < 0 else ""
    if ms < 999.5:
        return f"{sign}{ms:.0f} ms" if ms >= 9.95 else f"{sign}{ms:.2g} ms"
    if ms < 59_950:
        return f"{sign}{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    if minutes < 60:
        return f"{sign}{minutes} min {seconds} s"
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours:,} h {minutes} min"


def usd(amount: float | None, unpriced: int = 0) -> str:
    """Small sums keep their digits, and a sum that lacks a price says so."""
    if amount is None:
        return "unknown" if unpriced else UNKNOWN
    size = abs(amount)
    if size >= 1 or size == 0:
        digits = f"{size:,.2f}"
    elif size >= 0.00095:
        digits = f"{size:.4f}"
    else:
        digits = f"{size:.{1 - math.floor(math.log10(size))}f}"
    return f"{'≥ ' if unpriced else ''}{'−' if amount < 0 else ''}${digits}"


def percent(share: float | None) -> str:
    """Never rounded to all or none when it is neither."""
    if share is None:
        return UNKNOWN
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def points(difference: float) -> str:
    return f"{difference * 100:z.1f} pts".replace("-", "−")


def number(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    size = abs(value)
    # Anything smaller is the dust of floating-point sums.
    style = ".2g" if 1e-12 < size < 0.01 else "z,.2f" if size < 1000 else ",.0f"
    return format(value, style).replace("-", "−")


def signed(text: str) -> str:
    return text if text.startswith("−") else f"+{text}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def size(bytes_: int) -> str:
    if bytes_ < 1000:
        return f"{bytes_} B"
    for unit, scale in (("KB", 1e3), ("MB", 1e6)):
        if bytes_ < 999.95 * scale:
            return f"{bytes_ / scale:.1f} {unit}"
    return f"{bytes_ / 1e9:,.1f} GB"


def instant(ns: int | None) -> str:
    """In UTC, so that a site is the same wherever it is built."""
    if ns is None:
        return UNKNOWN
    return (_EPOCH + timedelta(seconds=ns // 10**9)).isoformat(" ")[:19]


def words(name: str) -> str:
    return name.replace("_", " ")
