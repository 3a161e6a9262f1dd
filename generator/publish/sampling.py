"""The Sampling and cardinality page: what a tail policy keeps, and which attributes cost most."""

import math
from collections.abc import Sequence
from typing import get_args
from urllib.parse import urlencode

from msgspec import Struct

from ..analyse.cardinality import EXACT_UP_TO, MOST_ATTRIBUTES, Advice, Attribute, Cardinality
from ..analyse.report import Report
from ..analyse.sampling import Budget, Decision, Reason, budget
from ..settings import Sampling
from . import formats
from .collector import Collector, collector_of
from .publisher import Publisher
from .quality import TABS, attribute_cell, first_rows
from .traces import trace_cell
from .views import Cell, Grid, GridRow, Link, Page, Stat, Table, columns, count_cell, grid, table

RATES = (0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1)
MOST_RANKED = 12

_ADVICE: dict[Advice, str] = {
    "": "",
    "drop": "Drop it, and keep a reference to the content",
    "hash": "Hash it, with a secret key",
    "bucket": "Bucket it before it labels a metric",
    "rename": "Move the ids out of the name, into attributes",
    "no_label": "Keep it on spans, but never as a metric label",
}


class Step(Struct):
    """One position of the slider."""

    percent: str
    stats: list[Stat]


class SamplingView(Struct):
    tabs: list[Link]
    is_applied: bool
    steps: list[Step]
    chosen: int
    rules: Table
    decisions: Grid
    by_values: Table
    by_bytes: Table
    limits: str
    collector: Collector


def sampling_page(
    report: Report, decisions: Sequence[Decision], policy: Sampling, publisher: Publisher
) -> Page:
    rates = sorted({*RATES, policy.rate})
    budgets = {_percent(rate): budget(decisions, rate) for rate in rates}
    everything, failures = budgets["100"], sum(each.is_failure for each in decisions)
    lost_at: dict[str, list[str]] = {}
    for percent, kept in budgets.items():
        for decision in kept.lost_by_head:
            lost_at.setdefault(decision.trace.id, []).append(f"head-loses={percent}%")

    rows = [_row(d, policy.rate, lost_at.get(d.trace.id, []), publisher) for d in decisions]
    heads = columns("*Trace", "Decision", "Reason", ">Kept from", ">Spans", ">Bytes")
    cardinality = report.audit.cardinality
    view = SamplingView(
        tabs=TABS,
        is_applied=len(publisher.addresses.with_page["trace"]) < len(decisions),
        steps=[Step(p, _stats(p, kept, everything, failures)) for p, kept in budgets.items()],
        chosen=list(budgets).index(_percent(policy.rate)),
        rules=_rules(decisions, policy, publisher),
        decisions=grid("decisions", heads, rows, ("decision", "reason")),
        by_values=_ranked("distinct", cardinality, publisher),
        by_bytes=_ranked("size", cardinality, publisher),
        limits=f"Counts of {EXACT_UP_TO:,} values or more are estimates."
        + f" Only the first {MOST_ATTRIBUTES:,} names were measured." * cardinality.is_cut_short,
        collector=collector_of(report, policy, publisher),
    )
    description = "What tail sampling would keep, and which attributes cost most."
    return Page("sampling.html", "sampling", "Sampling", description, "quality", view)


def _percent(rate: float) -> str:
    return f"{rate * 100:g}"


def _decisions_href(filters: dict[str, str]) -> str:
    return f"sampling.html?{urlencode(filters)}#decisions"


def _stats(percent: str, kept: Budget, whole: Budget, failures: int) -> list[Stat]:
    def share(part: int, total: int, shown: str) -> str:
        return f"{formats.percent(part / total)} of {shown}"

    lost = len(kept.lost_by_head)
    href = _decisions_href({"rate": percent, "head-loses": f"{percent}%"}) if lost else ""
    some_bytes, all_bytes = _size_cell(kept.size).text, _size_cell(whole.size).text
    return [
        Stat(
            "Traces kept", f"{kept.traces:,}", share(kept.traces, whole.traces, f"{whole.traces:,}")
        ),
        Stat("Spans kept", f"{kept.spans:,}", share(kept.spans, whole.spans, f"{whole.spans:,}")),
        Stat("Bytes kept", some_bytes, share(kept.size, whole.size, all_bytes)),
        Stat(
            "Failures head sampling would lose",
            f"{lost:,}",
            f"of {failures:,}, at the same share of traces",
            href,
        ),
    ]


def _rules(decisions: Sequence[Decision], policy: Sampling, publisher: Publisher) -> Table:
    risks = publisher.screen.name(", ".join(policy.high_risk))
    meanings: dict[Reason, str] = {
        "error": "A span failed",
        "failed eval": "A result failed or errored",
        "truncated": "A model's answer was cut off",
        "slow": f"It took over {formats.duration(policy.slow_seconds * 1e9)}",
        "costly": f"It cost over {formats.usd(policy.costly_usd)}",
        "denied": "A policy, guardrail or approver refused",
        "guardrail": "It holds a security or guardrail event, or a filtered answer",
        "high-risk tool": f"A tool's risk is one of: {risks}",
    }
    rows = []
    for reason in get_args(Reason):
        kept = sum([reason in decision.reasons for decision in decisions])
        traces = count_cell(kept, _decisions_href({"reason": reason}))
        rows.append([Cell(reason), traces, Cell(meanings[reason], tone="muted")])
    return table("rules", columns("#Reason", ">Traces", "*Rule"), rows)


def _row(decision: Decision, rate: float, lost_at: list[str], publisher: Publisher) -> GridRow:
    trace, is_kept = decision.trace, decision.is_kept(rate)
    verdict = "kept" if is_kept else "dropped"
    reasons = decision.reasons or ("by id" if is_kept else "unremarkable",)
    lowest = 0 if decision.reasons else math.ceil(decision.draw * 1000) / 1000
    cells = [
        trace_cell(trace, publisher),
        Cell(verdict, tone="" if is_kept else "muted"),
        Cell(", ".join(reasons)),
        Cell(formats.percent(lowest) if lowest else "always", lowest),
        count_cell(trace.totals.spans),
        _size_cell(trace.size),
    ]
    tags = [f"decision={verdict}", *(f"reason={reason}" for reason in reasons), *lost_at]
    return GridRow(cells, tags, publisher.addresses.traces[trace.id])


def _ranked(by: str, cardinality: Cardinality, publisher: Publisher) -> Table:
    def row(attribute: Attribute) -> list[Cell]:
        return [
            attribute_cell(attribute, publisher),
            Cell(f"{'≈ ' * attribute.is_estimate}{attribute.distinct:,}"),
            count_cell(attribute.uses),
            _size_cell(attribute.size),
            Cell(_ADVICE[attribute.advice], tone="muted"),
        ]

    ranked = sorted(cardinality.attributes.values(), key=lambda a: (-getattr(a, by), a.name))
    heads = ("Attribute", ">Distinct", ">Uses", ">Bytes", "*Advice")
    return first_rows(
        f"attributes by {by}", heads, list(map(row, ranked[:MOST_RANKED])), len(ranked)
    )


def _size_cell(size: int) -> Cell:
    """The exact size of something short would help to confirm a guess at it."""
    rounded = round(size, -2)
    return Cell(formats.size(rounded) if rounded or not size else "under 100 B", rounded)
