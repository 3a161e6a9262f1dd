"""Token counts and cost, converted so that input includes the cache and output reasoning."""

import re
from functools import lru_cache
from typing import Any

from ..model.spans import Attributes, Usage
from .index import Found
from .meanings import MISCOUNTS


def members(name: str, members: dict[str, Any]) -> Attributes:
    """An object's figures as attributes under `name`. No producer nests them deeper than this."""
    flat: Attributes = {}
    for key, value in members.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{key}.{inner}": figure for inner, figure in value.items()})
        else:
            flat[f"{name}.{key}"] = value
    return flat


def usage_of(found: Found, scope: str, model: str) -> Usage | None:
    if "input_tokens" not in found and "output_tokens" not in found:
        return None
    read, written = found.get("input_tokens", 0), found.get("output_tokens", 0)
    extra_read = found.get("extra_cache_read_tokens", 0)
    extra_write = found.get("extra_cache_write_tokens", 0)
    extra_reasoning = found.get("extra_reasoning_tokens", 0)
    cache_read = found.get("cache_read_tokens") or extra_read
    cache_write = found.get("cache_write_tokens") or extra_write
    reasoning = found.get("reasoning_tokens") or extra_reasoning
    cache = cache_read + cache_write
    if not (cache or reasoning):
        return Usage(read, written)

    fault = _miscount(scope, model)
    if found.get("total_tokens"):
        uncounted = found["total_tokens"] - read - written
        cache_apart = uncounted in (cache, cache + reasoning)
        reasoning_apart = uncounted == reasoning + (cache if cache_apart else 0)
    else:
        cache_apart = bool(extra_read or extra_write) and "cache_read_tokens" not in found
        reasoning_apart = bool(extra_reasoning) and "reasoning_tokens" not in found
    if cache_apart or cache > read or fault == "cache apart":
        read += cache
    if reasoning_apart or reasoning > written:
        written += reasoning
    elif fault == "reasoning twice" and written >= 2 * reasoning:
        written -= reasoning
    return Usage(read, written, cache_read, cache_write, reasoning)


@lru_cache(256)
def _miscount(scope: str, model: str) -> str:
    known = (m for m in MISCOUNTS if scope.startswith(m.scope) and re.match(m.model, model))
    return next((miscount.fault for miscount in known), "")


def stated_cost(total: float | None, found: Found) -> float | None:
    """The span's own cost. Producers write 0 when they have no price, so that is unknown."""
    usd = total or found.get("input_cost_usd", 0) + found.get("output_cost_usd", 0)
    return usd if usd > 0 else None
