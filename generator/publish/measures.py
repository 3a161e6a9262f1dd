"""The quality figures: what each one counts, its target, and its value."""

from typing import Literal, NamedTuple

from msgspec import Struct

from ..analyse.audit.auditor import Audit
from ..analyse.audit.tally import Tally
from ..settings import QualityName
from . import formats

Status = Literal["pass", "fail", "not applicable"]


class Measure(NamedTuple):
    label: str
    counts: str  # The numerator, then the denominator.
    target: float = 1


MEASURES: dict[QualityName, Measure] = {
    "completeness": Measure(
        "Completeness", "Attributes and spans present, of those expected", target=0.99
    ),
    "parent_child_validity": Measure(
        "Parent-child validity", "Traces with one root and a whole tree, of all traces"
    ),
    "error_coverage": Measure(
        "Error coverage", "Failed spans with a code and a reason, of all failed spans"
    ),
    "propagation": Measure(
        "Propagation", "Handovers that kept the trace, of all between services and workers"
    ),
    "sensitive_values": Measure(
        "Sensitive values", "Secrets and personal data found, in all spans and results", target=0
    ),
    "cost_attribution": Measure(
        "Cost attribution", "Calls with a known cost, of all model calls and paid tool calls"
    ),
    "replay_readiness": Measure(
        "Replay readiness",
        "Calls with their input and versions, of all model, tool and policy calls",
    ),
    "results_linked": Measure("Results linked", "Results joined to a trace, of all that ran"),
    "traces_linked": Measure("Traces linked", "Traces that belong to a result, of all traces"),
}


class QualityFigure(Struct, frozen=True):
    """`value` is a share, or for `sensitive_values` a count. It is None if nothing was measured."""

    numerator: int
    denominator: int
    value: float | None
    target: float
    status: Status

    @property
    def shown(self) -> str:
        is_count = self.target == 0 and self.value is not None
        return f"{self.numerator:,}" if is_count else formats.percent(self.value)


def quality_figures(audit: Audit) -> dict[QualityName, QualityFigure]:
    return {name: _figure(audit.tallies[name], each.target) for name, each in MEASURES.items()}


def _figure(tally: Tally, target: float) -> QualityFigure:
    measured, missed = tally.measured, tally.missed
    if not measured:
        return QualityFigure(0, 0, None, target, "not applicable")
    if target == 0:
        return QualityFigure(missed, measured, missed, target, "fail" if missed else "pass")
    share = (measured - missed) / measured
    status: Status = "pass" if share > target or not missed else "fail"
    return QualityFigure(measured - missed, measured, share, target, status)
