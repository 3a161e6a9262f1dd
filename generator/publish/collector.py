"""The sampling policy as a Collector `tail_sampling` config, as far as one can express it."""

import json
import math
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ..analyse.report import Report
from ..analyse.summary import GUARD_EVENTS
from ..normalise.index import canonical
from ..normalise.meanings import FINISHES, OUTCOMES
from ..settings import Sampling
from .publisher import Publisher

_SHORTEST_WAIT_SECONDS = 30
_INEXPRESSIBLE = [
    "Failed evals: a result is scored after the Collector has decided.",
    "Costly traces: it neither prices tokens nor adds up a trace's spans.",
    "Errors, denials and cut-off answers that spansite infers from a message or a token limit.",
]


class Collector(Struct):
    yaml: str
    inexpressible: list[str]


def collector_of(report: Report, policy: Sampling, publisher: Publisher) -> Collector:
    longest_ns = max(trace.duration_ns or 0 for trace in report.traces.values())
    # A slow trace must have shown that it is slow before the wait is over.
    wait = max(_SHORTEST_WAIT_SECONDS, policy.slow_seconds, longest_ns / 1e9)
    lines = [
        "processors:",
        "  tail_sampling:",
        f"    decision_wait: {math.ceil(wait / 10) * 10 + 10}s",
        "    policies:",
    ]
    for name, type_, options in _policies(report, policy, publisher):
        lines += f"      - name: {name}", f"        type: {type_}", f"        {type_}:"
        lines += (f"          {key}: {_scalar(value)}" for key, value in options.items())
    return Collector("\n".join(lines), _INEXPRESSIBLE)


def _policies(
    report: Report, policy: Sampling, publisher: Publisher
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    name = publisher.screen.name

    def key_of(field: str) -> str:
        """The name that the input uses most for it."""
        seen = report.audit.cardinality.attributes.values()
        used = [each for each in seen if each.field == field and each.place == "span"]
        return name(max(used, key=lambda each: each.uses).name) if used else canonical(field)

    def one_of(field: str, values: list[str]) -> dict[str, Any]:
        return {"key": key_of(field), "values": values}

    stopped = "|".join(
        word for word, finish in FINISHES.items() if finish in ("length", "filtered")
    )
    finish = f"String(span.attributes[{json.dumps(key_of('finish_reason'))}])"
    refusals = [word for word, status in OUTCOMES.items() if status == "denied"]

    yield "error", "status_code", {"status_codes": ["ERROR"]}
    yield "slow", "latency", {"threshold_ms": max(round(policy.slow_seconds * 1000), 1)}
    yield (
        "truncated-or-guardrail",
        "ottl_condition",
        {
            "error_mode": "ignore",
            "span": [f'IsMatch({finish}, "(?i){stopped}")'],
            "spanevent": [f'IsMatch(spanevent.name, "{GUARD_EVENTS}")'],
        },
    )
    yield "denied", "string_attribute", one_of("policy_decision", refusals)
    yield "not-approved", "string_attribute", one_of("approval_result", refusals)
    if policy.high_risk:
        yield (
            "high-risk-tool",
            "string_attribute",
            one_of("tool_risk", [*map(name, policy.high_risk)]),
        )
    yield "the-rest", "probabilistic", {"sampling_percentage": round(policy.rate * 100, 10)}


def _scalar(value: Any) -> str:
    """JSON is YAML, and quotes whatever it holds. The Collector would expand a lone `$`."""
    return json.dumps(value, ensure_ascii=False).replace("$", "$$")
