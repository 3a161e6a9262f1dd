"""One model's rates, applied to a call's tokens in exact integer arithmetic."""

from bisect import bisect_left
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from ..model.spans import Usage
from ..model.traces import Cost, PriceLine

Steps = list[tuple[int, Decimal]]
"""Dollars for a million units, each from the input size above which it holds. The first is 0."""

_UNITS = ("input", "cache_read", "cache_write", "output", "reasoning", "request")


class Tariff:
    def __init__(
        self, source: Literal["settings", "genai-prices"], name: str, rates: Mapping[str, Steps]
    ) -> None:
        """Tokens with no rate of their own, such as cached ones, pay as input or output."""
        self._source, self._name = source, name
        steps = [step for unit in rates.values() for step in unit]
        decimals = max([0, *(-int(usd.as_tuple().exponent) for _, usd in steps)])
        self._scale = 10 ** (decimals + 6)
        self._thresholds = sorted({above for above, _ in steps if above})
        self._tiers = [
            tuple(_rate(rates.get(unit), above, decimals) for unit in _UNITS)
            for above in (0, *self._thresholds)
        ]

    def cost(self, usage: Usage) -> Cost:
        tier = self._tiers[bisect_left(self._thresholds, usage.input)]
        input_rate, read_rate, write_rate, output_rate, reasoning_rate, request_rate = tier
        read = 0 if read_rate is None else usage.cache_read
        written = 0 if write_rate is None else usage.cache_write
        reasoning = 0 if reasoning_rate is None else usage.reasoning

        scale, total, lines = self._scale, 0, []
        for label, tokens, rate in (
            ("input", usage.input - read - written, input_rate),
            ("cache read", read, read_rate),
            ("cache write", written, write_rate),
            ("output", usage.output - reasoning, output_rate),
            ("reasoning", reasoning, reasoning_rate),
        ):
            if tokens > 0:
                total += (amount := tokens * (rate or 0))
                lines.append(PriceLine(label, tokens, amount / scale))
        if request_rate:
            total += request_rate
            lines.append(PriceLine("request", 0, request_rate / scale))
        return Cost(total / scale, self._source, self._name, tuple(lines))


def _rate(steps: Steps | None, tier: int, decimals: int) -> int | None:
    if steps is None:
        return None
    return int([usd for above, usd in steps if above <= tier][-1].scaleb(decimals))
