"""Means, intervals and tests. Intervals are 95%."""

import math
from collections.abc import Sequence

from msgspec import Struct

Z = 1.959963984540054


class Estimate(Struct, frozen=True):
    """A value over `n` cases. One case gives no standard error, and a mean of one no interval."""

    value: float
    n: int
    stderr: float | None
    interval: tuple[float, float] | None


def average(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def mean(values: Sequence[float]) -> Estimate | None:
    n = len(values)
    if not n:
        return None
    centre = average(values)
    if n == 1:
        return Estimate(centre, n, None, None)
    stderr = math.hypot(*(value - centre for value in values)) / math.sqrt(n * (n - 1))
    return Estimate(centre, n, stderr, (centre - Z * stderr, centre + Z * stderr))


def rate(shares: Sequence[float]) -> Estimate | None:
    """With Wilson's interval, which stays honest for few cases and at 0% or 100%."""
    plain = mean(shares)
    if plain is None:
        return None
    p, n = plain.value, plain.n
    centre = (n * p + Z * Z / 2) / (n + Z * Z)
    reach = Z * math.sqrt(n * p * (1 - p) + Z * Z / 4) / (n + Z * Z)
    return Estimate(p, n, plain.stderr, (max(0.0, centre - reach), min(1.0, centre + reach)))


def sign_test(ups: int, downs: int) -> float:
    """The exact two-sided p-value, which for single repeats is McNemar's."""
    n = ups + downs
    ways = tail = 1
    for k in range(min(ups, downs)):
        ways = ways * (n - k) // (k + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << n))


def percentile(ordered: Sequence[float], share: float) -> float:
    """By nearest rank, so the answer is a value that was really seen."""
    return ordered[max(0, math.ceil(share * len(ordered)) - 1)]
