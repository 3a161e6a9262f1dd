"""Calls, cost and latency across traces, by what was called and by who called it."""

from array import array
from collections import defaultdict

from msgspec import Struct, field

from ..model.runs import SpanRef, Version
from ..model.spans import Kind, Span
from ..model.traces import Node, Trace
from .outcome import versions_of

Actor = tuple[Kind, str]
_ACTING: set[Kind] = {"workflow", "agent", "model", "embedding", "tool", "retrieval", "rerank"}


class Tally(Struct, gc=False):
    calls: int = 0
    errors: int = 0
    tokens: int = 0
    usd: float | None = None
    unpriced: int = 0
    durations_ns: "array[float]" = field(default_factory=lambda: array("d"))
    slowest: tuple[int, SpanRef] | None = None

    def count(self, node: Node) -> None:
        span = node.span
        self.calls += 1
        self.errors += span.status == "error"
        self.tokens += node.total_tokens
        self.unpriced += node.total_unpriced
        if node.total_usd is not None:
            self.usd = (self.usd or 0) + node.total_usd
        if span.start_ns is not None and span.end_ns is not None and span.end_ns >= span.start_ns:
            duration = span.end_ns - span.start_ns
            self.durations_ns.append(duration)
            if self.slowest is None or duration > self.slowest[0]:
                self.slowest = (duration, SpanRef.to(node))

    def absorb(self, other: "Tally") -> None:
        self.calls += other.calls
        self.errors += other.errors
        self.tokens += other.tokens
        self.unpriced += other.unpriced
        if other.usd is not None:
            self.usd = (self.usd or 0) + other.usd
        self.durations_ns += other.durations_ns
        if other.slowest and (self.slowest is None or other.slowest[0] > self.slowest[0]):
            self.slowest = other.slowest


class Use(Struct, frozen=True, gc=False):
    """The finest grouping of calls. Every table and the agent graph is a sum over these."""

    caller: Actor | None
    callee: Actor
    versions: tuple[Version, ...]


class Usage:
    def __init__(self) -> None:
        self.tallies: defaultdict[Use, Tally] = defaultdict(Tally)

    def count(self, trace: Trace) -> None:
        callers: list[Actor | None] = []  # For each node, who is acting inside it.
        for node in trace.nodes:
            span = node.span
            caller = None if node.parent is None else callers[node.parent]
            if span.kind not in _ACTING:
                callers.append(caller)
                continue
            callee = _actor(span)
            callers.append(callee if span.kind in ("workflow", "agent") else caller)
            is_repeat = node.uncounted and span.kind not in ("workflow", "agent")
            if callee != caller and not is_repeat:
                self.tallies[Use(caller, callee, versions_of(node))].count(node)

    def absorb(self, other: "Usage") -> None:
        for use, tally in other.tallies.items():
            self.tallies[use].absorb(tally)


def _actor(span: Span) -> Actor:
    facts = span.facts
    match span.kind:
        case "model" | "embedding":
            return span.kind, facts.get("model", "unknown model")
        case "tool":
            return span.kind, facts.get("tool_name", span.name)
        case "agent" | "workflow":
            operation = facts.get("operation", "")
            return span.kind, facts.get("agent_name", span.name.removeprefix(f"{operation} "))
        case _:
            return span.kind, span.name
