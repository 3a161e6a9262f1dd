"""A tail sampling policy, applied to the input: which traces it keeps, and why."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from ..model.dataset import Dataset
from ..settings import Sampling
from .summary import Summary

Reason = Literal[
    "error", "failed eval", "truncated", "slow", "costly", "denied", "guardrail", "high-risk tool"
]

_HEX_ID = re.compile(r"[0-9a-f]{16}(?:[0-9a-f]{16})?")
_COLLECTOR_SALT = b"default-hash-seed"
_FNV_OFFSET, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3
_HASHES = 2**64


class Decision(Struct, frozen=True, gc=False):
    trace: Summary
    reasons: tuple[Reason, ...]
    draw: float  # Above 0 and up to 1, by its id: the lowest rate that picks it.

    @property
    def is_failure(self) -> bool:
        return "error" in self.reasons or "failed eval" in self.reasons

    def is_kept(self, rate: float) -> bool:
        return bool(self.reasons) or self.draw <= rate


class Budget(Struct, frozen=True):
    """What the policy keeps at one rate."""

    traces: int
    spans: int
    size: int
    lost_by_head: list[Decision]  # Failures missed by picking the same share by id alone.


def decide(
    dataset: Dataset, traces: Mapping[str, Summary], policy: Sampling, shown: Callable[[str], str]
) -> list[Decision]:
    """`shown` gives an id as it is published."""
    decisions = []
    for trace in traces.values():
        verdicts = {attempt.result.verdict for attempt in dataset.attempts_on.get(trace.id, ())}
        rules: dict[Reason, object] = {
            "error": trace.totals.errors,
            "failed eval": not verdicts.isdisjoint(("failed", "errored")),
            "truncated": trace.totals.truncated_calls,
            "slow": (trace.duration_ns or 0) > policy.slow_seconds * 1e9,
            "costly": (trace.totals.cost_usd or 0) > policy.costly_usd,
            "denied": "denied" in trace.signals,
            "guardrail": trace.is_guarded,
            "high-risk tool": any(is_high_risk(r, policy.high_risk) for r in trace.tool_risks),
        }
        # The draw is published, so it must not depend on a part of the id that is not. The start
        # time tells apart the ids that scrubbing has made equal.
        public = shown(trace.id)
        draw = draw_of(public if public == trace.id else f"{public} {trace.start_ns}")
        decisions.append(Decision(trace, tuple(r for r, holds in rules.items() if holds), draw))
    return decisions


def budget(decisions: Sequence[Decision], rate: float) -> Budget:
    kept = [decision.trace for decision in decisions if decision.is_kept(rate)]
    share = len(kept) / len(decisions)
    return Budget(
        traces=len(kept),
        spans=sum(trace.totals.spans for trace in kept),
        size=sum(trace.size for trace in kept),
        lost_by_head=[each for each in decisions if each.draw > share and each.is_failure],
    )


def draw_of(trace_id: str) -> float:
    """A binary id is hashed as the Collector's probabilistic policy does, so that both agree.

    That hash barely tells `t-1` from `t-2`, so any other id gets a stronger one.
    """
    if _HEX_ID.fullmatch(trace_id):
        hashed = fnv1a(_COLLECTOR_SALT + bytes.fromhex(trace_id.zfill(32)))
    else:
        hashed = int.from_bytes(hashlib.sha256(trace_id.encode()).digest()[:8])
    return (hashed + 1) / _HASHES


def fnv1a(data: bytes) -> int:
    hashed = _FNV_OFFSET
    for byte in data:
        hashed = (hashed ^ byte) * _FNV_PRIME % _HASHES
    return hashed


def is_high_risk(risk: str, high_risk: Iterable[str]) -> bool:
    return risk.lower() in map(str.lower, high_risk)
