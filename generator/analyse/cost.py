"""Price a call's tokens: at the user's price, else at genai-prices' on the day of the call."""

from collections.abc import Mapping
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from ..model.spans import Span
from ..model.traces import Cost
from .price_list import Schedule, listed_schedule
from .tariff import Tariff

if TYPE_CHECKING:
    from ..settings import Price


class Prices:
    def __init__(self, own: Mapping[str, "Price"]) -> None:
        # The most exact name wins, in whatever order they were written.
        self._own = sorted(own.items(), key=lambda item: ("*" in item[0], -len(item[0])))
        self._schedules: dict[tuple[str, str], Schedule] = {}

    def __reduce__(self) -> tuple[type["Prices"], tuple[dict[str, "Price"]]]:
        """A worker process starts with an empty cache."""
        return Prices, (dict(self._own),)

    def of(self, span: Span, trace_start_ns: int | None = None) -> Cost | None:
        """What the span's tokens cost, or None if that is unknown."""
        usage = span.usage
        if usage is None or not (usage.input or usage.output):
            return None
        key = span.facts.get("provider", ""), span.facts.get("model", "")
        schedule = self._schedules.get(key)
        if schedule is None:
            schedule = self._schedules[key] = self._own_schedule(key[1]) or listed_schedule(*key)
        tariff = schedule(span.start_ns or trace_start_ns)
        return tariff.cost(usage) if tariff else None

    def _own_schedule(self, model: str) -> Schedule | None:
        spellings = model.lower(), model.lower().rpartition("/")[2]
        for name, price in self._own:
            pattern = name.lower().replace("[", "[[]")  # As in `claude-sonnet-4-5[1m]`.
            if any(fnmatchcase(spelling, pattern) for spelling in spellings):
                rates = {key: [(0, Decimal(str(usd)))] for key, usd in price if usd is not None}
                tariff = Tariff("settings", name, rates)
                return lambda _: tariff
        return None
