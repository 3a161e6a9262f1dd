"""What a check measured and what it missed, in a form that stays small and adds up."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from ...model.runs import Attempt, SpanRef
from ...model.traces import Node
from ...settings import QualityName

ItemName = Literal[
    "single_root",
    "model_spans",
    "tool_spans",
    "policy_spans",
    "queue_wait",
    "services",
    "workers",
    "callbacks",
    "versions",
    "private_input",
    "sampling_decisions",
    "failures_kept",
    "export_loss",
    "tenancy",
    "retention",
]
CheckName = QualityName | ItemName

# For each cause, so that a common one does not crowd out a rare one.
MOST_EXAMPLES = 100


class ResultRef(Struct, frozen=True, gc=False):
    run: int
    place: int


Culprit = Node | SpanRef | Attempt
Miss = tuple[Culprit, str]
"""One thing that failed a check, and why: in our own words and attribute keys, never content."""

Measured = tuple[int, Iterable[Miss]]
"""How many things a check looked at, and those that failed it."""


class Cause(Struct, gc=False):
    count: int = 0
    examples: list[SpanRef | ResultRef] = []


class Tally(Struct):
    measured: int = 0
    causes: defaultdict[str, Cause] = field(default_factory=lambda: defaultdict(Cause))

    @property
    def missed(self) -> int:
        return sum(cause.count for cause in self.causes.values())

    def count(self, measured: int, misses: Iterable[Miss]) -> None:
        self.measured += measured
        for culprit, why in misses:
            cause = self.causes[why]
            cause.count += 1
            if cause.count <= MOST_EXAMPLES:
                cause.examples.append(_reference(culprit))

    def absorb(self, other: "Tally") -> None:
        self.measured += other.measured
        for why, more in other.causes.items():
            cause = self.causes[why]
            cause.count += more.count
            cause.examples += more.examples[: MOST_EXAMPLES - len(cause.examples)]


def _reference(culprit: Culprit) -> SpanRef | ResultRef:
    if isinstance(culprit, Attempt):
        return ResultRef(culprit.run, culprit.place)
    return SpanRef.to(culprit) if isinstance(culprit, Node) else culprit
