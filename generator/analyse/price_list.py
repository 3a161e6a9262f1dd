"""Look a model up in genai-prices, whose rates are read once and applied by `Tariff`."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from .tariff import Steps, Tariff

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

Schedule = Callable[[int | None], Tariff | None]
"""The tariff at a time in nanoseconds. With no time, the newest one."""

# Each unit's key in the price list, and the factor that makes it a price for a million.
_PRICE_KEYS = {
    "input": ("input_mtok", 1),
    "cache_read": ("cache_read_mtok", 1),
    "cache_write": ("cache_write_mtok", 1),
    "output": ("output_mtok", 1),
    "reasoning": ("output_reasoning_mtok", 1),
    "request": ("requests_kcount", 1000),
}
# A model on the user's own hardware does not cost what its maker's API does.
_SELF_HOSTED = re.compile(r"ollama|vllm|lm.?studio|llama.?cpp|llamafile|sglang|\blocal")
_COLON_PREFIX = re.compile(r"^([a-z_-]{3,}):")  # As in `openai:gpt-4o`.
_LONGEST_NAME = 300
_MINUTE_NS = 60 * 10**9
_DAY_MINUTES = 24 * 60
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MINUTE = (datetime(9999, 1, 1, 12, tzinfo=UTC) - _EPOCH) // timedelta(minutes=1)


def listed_schedule(provider: str, model: str) -> Schedule:
    found = _find(provider.lower(), model.lower()) if 0 < len(model) < _LONGEST_NAME else None
    if found is None:
        return lambda _: None
    name, listed = found
    conditions = listed.prices if isinstance(listed.prices, list) else []
    varies_by_hour = any(hasattr(price.constraint, "start_time") for price in conditions)
    step = 1 if varies_by_hour else _DAY_MINUTES

    @lru_cache(maxsize=4096)
    def tariff(period: int) -> Tariff | None:
        minute = min(max(period * step, 0), _LAST_MINUTE)
        return _tariff(name, listed.get_prices(_EPOCH + timedelta(minutes=minute)))

    step_ns = step * _MINUTE_NS
    return lambda time_ns: tariff(_LAST_MINUTE if time_ns is None else time_ns // step_ns)


def _find(provider: str, model: str) -> "tuple[str, ModelInfo] | None":
    """Try the recorded provider, then the one in the model's prefix, then the model's maker."""
    model = _COLON_PREFIX.sub(r"\1/", model)
    prefix, _, unprefixed = model.partition("/")
    bare = model.rpartition("/")[2]
    if _SELF_HOSTED.search(f"{provider} {prefix if unprefixed else ''}"):
        return None

    from genai_prices.data_snapshot import get_snapshot

    attempts = [
        *((seller, name) for seller in _spellings(provider) for name in (model, bare)),
        *((seller, unprefixed) for seller in _spellings(prefix) if unprefixed),
        (None, bare),
        ("aws", bare),  # Bedrock's ids, such as `us.anthropic.claude-…`, name no other seller.
    ]
    for seller, name in attempts:
        try:
            found, listed = get_snapshot().find_provider_model(name, None, seller, None)
        except LookupError:
            continue
        return f"{found.id}/{listed.id}", listed
    return None


def _spellings(provider: str) -> list[str]:
    """`azure.ai.openai` is Azure, `x_ai` is `x-ai` and `fireworks_ai` is `fireworks`."""
    head = provider.partition(".")[0].replace("_", "-")
    spellings = head, head.partition("-")[0], provider
    return [spelling for spelling in dict.fromkeys(spellings) if spelling]


def _tariff(name: str, price: "ModelPrice") -> Tariff | None:
    from genai_prices.types import TieredPrices

    rates: dict[str, Steps] = {}
    for unit, (key, factor) in _PRICE_KEYS.items():
        rate = getattr(price, key)
        if isinstance(rate, TieredPrices):
            steps = [(0, rate.base), *((tier.start, tier.price) for tier in rate.tiers)]
            rates[unit] = [(above, usd * factor) for above, usd in steps]
        elif rate is not None:
            rates[unit] = [(0, rate * factor)]
    # A model that is sold by the second or the image is not free: its tokens just do not tell.
    return None if not rates and any(vars(price).values()) else Tariff("genai-prices", name, rates)
