"""A run's page: how it did, why cases failed, and what goes along with failure."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from ..analyse.report import Report
from ..analyse.runs import RunReport, mean_of, pass_rate, score
from ..analyse.statistics import percentile
from ..model.runs import Attempt
from . import formats
from .cases import FINDING_COLUMNS, SIGNALS, Labels, cases_grid, finding_cells
from .charts import Bar, Histogram, histogram, stack
from .comparison import Verdict, verdict_of
from .publisher import Publisher
from .views import (
    Cell,
    Column,
    Grid,
    Link,
    Page,
    Stat,
    Table,
    columns,
    count_cell,
    mean_cell,
    rate_cell,
    table,
)

MOST_FAILURES = 8
MOST_CLASSES = 12
MOST_SLICES = 20
MOST_METRICS = 4


class StageView(Struct):
    stage: str
    table: Table


class RunView(Struct):
    name: str
    stats: list[Stat]
    comparison: Verdict | None
    stages: list[Bar]
    failures: list[StageView]
    histograms: list[Histogram]
    signals: Table | None
    confusion: Table | None
    slices: Table | None
    cases: Grid


def run_page(run: RunReport, report: Report, publisher: Publisher) -> Page:
    name, labels = publisher.run_name(run.run), Labels(run.run, run.metrics, publisher)
    comparison = next((each for each in report.comparisons if each.candidate is run), None)
    view = RunView(
        name=name,
        stats=_stats(run, publisher),
        comparison=verdict_of(comparison, publisher) if comparison else None,
        stages=stage_bars(run, run.verdicts["failed"], publisher),
        failures=_failures(run, publisher),
        histograms=[_histogram(metric, run, labels, publisher) for metric in run.metrics],
        signals=_signals(run, labels, publisher),
        confusion=_confusion(run, labels, publisher),
        slices=_slices(run, labels, publisher),
        cases=cases_grid(run.run, labels, run.flaky, publisher),
    )
    description = f"{run.verdicts['passed']:,} of {len(run.run.attempts):,} results passed."
    if not run.pass_rate:
        description = f"{formats.count(len(run.run.attempts), 'result')}, with no verdicts."
    return Page(publisher.addresses.run(run.run.number), "run", name, description, "runs", view)


def stage_bars(run: RunReport, scale: int, publisher: Publisher) -> list[Bar]:
    counts: dict[str, int] = {stage: len(failed) for stage, failed in run.failures.items()}
    return stack(counts, scale, lambda stage: publisher.addresses.run(run.run.number, stage=stage))


def _stats(run: RunReport, publisher: Publisher) -> list[Stat]:
    href, totals = partial(publisher.addresses.run, run.run.number), run.totals
    results, passed = len(run.run.attempts), run.verdicts["passed"]
    stats = [Stat("Results", f"{results:,}", f"{run.linked:,} with a trace", href() + "#cases")]
    if run.pass_rate:
        rate = rate_cell(run.pass_rate)
        note = f"{passed:,} passed; 95% interval {rate.note}"
        stats.insert(0, Stat("Pass rate", rate.text, note, href(verdict="passed")))
    for verdict in ("failed", "errored", "skipped"):
        if count := run.verdicts[verdict]:
            stats.append(Stat(verdict.capitalize(), f"{count:,}", href=href(verdict=verdict)))
    if run.flaky:
        note = "repeats disagree"
        stats.append(Stat("Flaky cases", f"{len(run.flaky):,}", note, href(repeats="flaky")))
    if totals.cost_usd is not None:
        each = formats.usd(totals.cost_usd / passed, totals.unpriced_calls) if passed else ""
        total = formats.usd(totals.cost_usd, totals.unpriced_calls)
        stats.append(Stat("Cost", total, each and f"{each} a passed case", href(sort="-cost")))
    if run.durations_ns:
        p50, p95 = (formats.duration(percentile(run.durations_ns, p)) for p in (0.5, 0.95))
        stats.append(Stat("Latency p50", p50, f"p95 {p95}", href(sort="-time")))
    return stats


def _failures(run: RunReport, publisher: Publisher) -> list[StageView]:
    views = []
    for stage, failed in run.failures.items():
        rows = [
            [
                Cell(publisher.case_name(attempt), href=publisher.case_href(attempt)),
                *finding_cells(attempt, publisher)[1:],
            ]
            for attempt in failed[:MOST_FAILURES]
        ]
        href = publisher.addresses.run(run.run.number, stage=stage)
        more = Link(f"All {len(failed):,}", href) if len(failed) > len(rows) else None
        heads = [Column("Case", "id"), *FINDING_COLUMNS[1:]]
        views.append(StageView(stage, table(f"{stage} failures", heads, rows, more)))
    return [view for view in views if view.table.rows]


def _histogram(metric: str, run: RunReport, labels: Labels, publisher: Publisher) -> Histogram:
    mean, unscored = run.metrics[metric], run.unscored[metric]
    error = "" if mean.stderr is None else f" ± {formats.number(mean.stderr)}"
    summary = f"{formats.number(mean.value)}{error}" + f", {unscored:,} unscored" * bool(unscored)

    def href(range_: str) -> str:
        return publisher.addresses.run(run.run.number, score=labels.score_range(metric, range_))

    return histogram(
        labels.metrics[metric], summary, labels.scores[metric], labels.bins[metric], href
    )


def _outcome_columns(first: str, labels: Labels) -> list[Column]:
    metrics = list(labels.metrics.values())[:MOST_METRICS]
    return [*columns(first, ">Results", "Pass rate"), *(Column(name) for name in metrics)]


def _outcome_cells(title: str, group: Sequence[Attempt], href: str, run: RunReport) -> list[Cell]:
    return [
        Cell(title, href=href),
        count_cell(len(group), href),
        rate_cell(pass_rate(group) if run.pass_rate else None),
        *(mean_cell(mean_of(group, score(name))) for name in list(run.metrics)[:MOST_METRICS]),
    ]


def _signals(run: RunReport, labels: Labels, publisher: Publisher) -> Table | None:
    """Only results with a trace: one without could not have shown the signal."""
    traced = [attempt for attempt in run.run.attempts if attempt.outcome.root]
    href = partial(publisher.addresses.run, run.run.number, trace="!none")
    rows = []
    for signal, name in SIGNALS.items():
        seen = [attempt for attempt in traced if signal in attempt.outcome.signals]
        if 0 < len(seen) < len(traced):
            unseen = [attempt for attempt in traced if signal not in attempt.outcome.signals]
            rows.append(_outcome_cells(f"With {name}", seen, href(signal=name), run))
            rows.append(_outcome_cells("without", unseen, href(signal=f"!{name}"), run))
    return table("signals", _outcome_columns("Signal", labels), rows) if rows else None


def _slices(run: RunReport, labels: Labels, publisher: Publisher) -> Table | None:
    groups: dict[str, list[Attempt]] = {}
    for attempt in run.run.attempts:
        for pair in attempt.result.tags.items():
            groups.setdefault(labels.tags[pair], []).append(attempt)
    telling = [tag for tag, group in groups.items() if 1 < len(group) < len(run.run.attempts)]
    largest = sorted(telling, key=lambda tag: -len(groups[tag]))[:MOST_SLICES]
    href = partial(publisher.addresses.run, run.run.number)
    rows = [_outcome_cells(tag, groups[tag], href(tag=tag), run) for tag in sorted(largest)]
    more = Link("Filter by any tag", href() + "#cases") if len(telling) > len(rows) else None
    return table("slices", _outcome_columns("Tag", labels), rows, more) if rows else None


def _confusion(run: RunReport, labels: Labels, publisher: Publisher) -> Table | None:
    results = (attempt.result for attempt in run.run.attempts)
    pairs = Counter(
        (labels.classes[r.label], labels.classes[r.predicted])
        for r in results
        if r.label and r.predicted
    )
    gold = sorted({expected for expected, _ in pairs})
    classes = gold + sorted({predicted for _, predicted in pairs}.difference(gold))
    if not 1 < len(classes) <= MOST_CLASSES:
        return None

    def cell(expected: str, predicted: str) -> Cell:
        href = publisher.addresses.run(run.run.number, expected=expected, predicted=predicted)
        return count_cell(
            pairs[expected, predicted], href, "good" if expected == predicted else "bad"
        )

    heads = [Column("Expected ↓ predicted →"), *(Column(name, "number") for name in classes)]
    rows = [[Cell(expected), *(cell(expected, got) for got in classes)] for expected in gold]
    return Table("confusion matrix", heads, rows)
