"""Results as table rows, each a click from its trace and from the span that explains it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from ..analyse.evidence import is_recall
from ..analyse.runs import stage_of
from ..model.runs import Attempt, Run, Signal
from . import formats
from .addresses import public_names
from .charts import Bins
from .publisher import Publisher
from .verdict import trace_link
from .views import (
    TONES,
    Cell,
    Column,
    Grid,
    GridRow,
    columns,
    cost_cell,
    duration_cell,
    grid,
    without_empty_columns,
)

SIGNALS: dict[Signal, str] = {
    "retrieval_miss": "retrieval miss",
    "truncated": "cut off",
    "error": "error",
    "recovered": "recovered error",
    "loop": "loop",
    "denied": "denied",
}
FINDING_COLUMNS = columns("Stage", "*Evidence", "Span")


class Labels:
    """The public names of a run's labels, tags and score ranges, for tables and filters alike."""

    def __init__(self, run: Run, metrics: Iterable[str], publisher: Publisher) -> None:
        screen, results = publisher.screen, [attempt.result for attempt in run.attempts]
        classes = (text for r in results for text in (r.label, r.predicted) if text)
        self.classes = public_names(dict.fromkeys(classes), screen.word, "label")
        self.metrics = public_names(metrics, screen.name, "metric")
        self.scores = {
            name: [value for r in results if (value := r.scores.get(name)) is not None]
            for name in self.metrics
        }
        self.bins = {name: Bins(values) for name, values in self.scores.items()}
        values: dict[str, dict[str, None]] = {}
        for result in results:
            for key, tag in result.tags.items():
                values.setdefault(key, {})[tag] = None
        self.tags = {
            (key, value): f"{screen.name(key)}: {shown}"
            for key, held in values.items()
            for value, shown in public_names(held, partial(screen.tag, key), "value").items()
        }

    def score_range(self, metric: str, range_: str) -> str:
        return f"{self.metrics[metric]} {range_}"


def finding_cells(attempt: Attempt, publisher: Publisher) -> list[Cell]:
    """Stage, evidence and span."""
    if not attempt.outcome.findings:
        return [Cell(""), Cell(""), Cell("")]
    finding = attempt.outcome.findings[0]
    href = publisher.span_href(finding.span)
    span = Cell(publisher.span_title(finding.span.name), href=href) if finding.span else Cell("")
    return [Cell(finding.stage), Cell(publisher.screen.name(finding.evidence)), span]


def verdict_cell(attempt: Attempt, href: str = "") -> Cell:
    return Cell(attempt.result.verdict, href=href, tone=TONES[attempt.result.verdict])


def cases_grid(run: Run, labels: Labels, flaky: Iterable[str], publisher: Publisher) -> Grid:
    heads = [
        *columns("#Case", "Verdict"),
        *(Column(name, "number") for name in labels.metrics.values()),
        *columns("Finding", "Cut off", ">Time", ">Cost", "Trace"),
    ]
    flaky = set(flaky)
    rows = [
        GridRow(
            _cells(attempt, list(labels.metrics), publisher),
            _tags(attempt, labels) + ["repeats=flaky"] * (attempt.result.case_id in flaky),
        )
        for attempt in run.attempts
    ]
    heads = without_empty_columns(heads, (row.cells for row in rows))
    return grid("cases", heads, rows, primary=("verdict", "stage", "signal", "tag"))


def _cells(attempt: Attempt, metrics: Sequence[str], publisher: Publisher) -> list[Cell]:
    outcome, scores = attempt.outcome, attempt.result.scores
    finding, cut_off = Cell(""), Cell("")
    for first in outcome.findings[:1]:
        note = publisher.screen.name(first.span.name) if first.span else ""
        finding = Cell(first.stage, href=publisher.span_href(first.span), note=note)
    if call := outcome.signals.get("truncated"):
        cut_off = Cell(publisher.span_title(call.name), href=publisher.span_href(call))
    trace, totals = trace_link(attempt, outcome, publisher), outcome.totals
    return [
        Cell(publisher.case_name(attempt), href=publisher.case_href(attempt)),
        verdict_cell(attempt),
        *(_score_cell(name, scores, attempt, publisher) for name in metrics),
        finding,
        cut_off,
        duration_cell(outcome.duration_ns),
        cost_cell(totals.cost_usd, totals.unpriced_calls) if totals else Cell(""),
        Cell(trace.text, href=trace.href, tone="" if trace.href else "muted"),
    ]


def _score_cell(
    name: str, scores: Mapping[str, float | None], attempt: Attempt, publisher: Publisher
) -> Cell:
    """A recall of zero leads to the retrieval that missed."""
    value = scores.get(name)
    missed = (
        attempt.outcome.signals.get("retrieval_miss") if value == 0 and is_recall(name) else None
    )
    return Cell(formats.number(value), value, publisher.span_href(missed))


def _tags(attempt: Attempt, labels: Labels) -> list[str]:
    result = attempt.result
    tags = [f"verdict={result.verdict}"]
    if stage := stage_of(attempt):
        tags.append(f"stage={stage}")
    tags += [f"signal={SIGNALS[signal]}" for signal in attempt.outcome.signals]
    tags += [f"tag={labels.tags[pair]}" for pair in result.tags.items()]
    if result.label and result.predicted:
        tags.append(f"expected={labels.classes[result.label]}")
        tags.append(f"predicted={labels.classes[result.predicted]}")
    for name, value in result.scores.items():
        if value is not None:
            tags.append(f"score={labels.score_range(name, labels.bins[name].label(value))}")
    if attempt.outcome.root is None:
        tags.append("trace=none")
    return tags
