"""Results in their runs, joined to their traces, and what the analysis makes of each."""

from typing import Literal

from msgspec import Struct, field

from .results import Result
from .traces import Node, Totals

Stage = Literal["policy", "retrieval", "tool", "generation", "unknown"]
Signal = Literal["truncated", "retrieval_miss", "error", "recovered", "loop", "denied"]


class SpanRef(Struct, frozen=True, gc=False):
    """Enough of a span to name it and link to it once its trace has left memory."""

    trace_id: str
    span_id: str
    name: str
    index: int
    shares_id: bool

    @classmethod
    def to(cls, node: Node) -> "SpanRef":
        span = node.span
        return cls(span.trace_id, span.span_id, span.name, node.index, node.shares_id)


class Finding(Struct, frozen=True, gc=False):
    """`evidence` holds counts and our own words, never content."""

    stage: Stage
    evidence: str
    span: SpanRef | None = None
    match: Literal["", "structural", "textual"] = ""


class Version(Struct, frozen=True, order=True, gc=False):
    part: str  # "model", "prompt", "agent", "tool" or "policy".
    of: str  # The tool or agent, where one is named.
    value: str


class Outcome(Struct, gc=False):
    """What a result's trace, or its part of a shared trace, says about it."""

    findings: tuple[Finding, ...] = ()  # The likely cause first, then what was also seen.
    signals: dict[Signal, SpanRef | None] = {}
    root: SpanRef | None = None  # None without a trace.
    totals: Totals | None = None
    duration_ns: int | None = None
    versions: frozenset[Version] = frozenset()


class Attempt(Struct, eq=False, gc=False):
    """A result and where it belongs. `trace_id` is empty if it joined no trace."""

    result: Result
    trace_id: str = ""
    span_id: str = ""
    unlinked: Literal["", "unmatched", "ambiguous"] = ""
    run: int = 0  # Its run's place among the runs,
    place: int = 0  # and its own place in that run.
    outcome: Outcome = field(default_factory=Outcome)


class Run(Struct, eq=False):
    name: str
    attempts: list[Attempt]
    name_is_content: bool = False

    @property
    def number(self) -> int:
        return self.attempts[0].run
