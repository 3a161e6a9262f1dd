"""All the runs together: a table, a trend, and every case against every run."""

from collections.abc import Sequence

from msgspec import Struct

from ..analyse.report import Report
from ..analyse.runs import RunReport
from ..analyse.statistics import percentile
from . import formats
from .charts import Point, trend
from .comparison import telling_attempts, verdict_of
from .publisher import Publisher
from .views import (
    TONES,
    Cell,
    Column,
    Grid,
    GridRow,
    Page,
    Table,
    columns,
    cost_cell,
    count_cell,
    duration_cell,
    grid,
    rate_cell,
    table,
)

MOST_METRICS = 3


class RunsView(Struct):
    runs: Table
    trend: list[Point]
    cases: Grid | None


def runs_page(report: Report, publisher: Publisher) -> Page:
    compared = {side.run for c in report.comparisons for side in (c.baseline, c.candidate)}
    related = [run for run in report.runs if run.run in compared]
    rates = [(publisher.run_link(run.run), run.pass_rate) for run in related if run.pass_rate]
    view = RunsView(
        runs=runs_table(report.runs, report, publisher),
        trend=trend(rates) if len(rates) > 2 else [],
        cases=_case_by_run(related, publisher) if related else None,
    )
    description = f"{formats.count(len(report.runs), 'eval run')}, case by case."
    return Page("runs.html", "runs", "Evals", description, "runs", view)


def runs_table(runs: Sequence[RunReport], report: Report, publisher: Publisher) -> Table:
    metrics = list(dict.fromkeys(name for run in runs for name in run.metrics))[:MOST_METRICS]
    verdicts = {c.candidate.run: verdict_of(c, publisher) for c in report.comparisons}

    def row(run: RunReport) -> list[Cell]:
        number, verdict = run.run.number, verdicts.get(run.run)
        href = publisher.addresses.run(number)
        means = (run.metrics[name].value if name in run.metrics else None for name in metrics)
        failed, errored = (
            count_cell(run.verdicts[kind], publisher.addresses.run(number, verdict=kind))
            for kind in ("failed", "errored")
        )
        return [
            Cell(publisher.run_name(run.run), href=href),
            rate_cell(run.pass_rate),
            count_cell(len(run.run.attempts)),
            failed if run.pass_rate else Cell(""),
            errored if any(each.verdicts["errored"] for each in runs) else Cell(""),
            *(Cell(formats.number(mean), mean) for mean in means),
            cost_cell(run.totals.cost_usd, run.totals.unpriced_calls),
            duration_cell(percentile(run.durations_ns, 0.5) if run.durations_ns else None),
            Cell(verdict.sentence, href=verdict.href, tone=verdict.tone) if verdict else Cell(""),
        ]

    heads = [
        *columns("#Run", "Pass rate", ">Results", ">Failed", ">Errored"),
        *(Column(publisher.screen.name(name), "number") for name in metrics),
        *columns(">Cost", ">p50", "*Against the baseline"),
    ]
    return table("runs", heads, [row(run) for run in runs])


def _case_by_run(runs: Sequence[RunReport], publisher: Publisher) -> Grid:
    by_run = [telling_attempts(run) for run in runs]
    rows = []
    for case, attempt in {case: a for found in by_run for case, a in found.items()}.items():
        cells = [Cell(publisher.case_name(attempt), href=publisher.case_href(attempt))]
        for run, found in zip(runs, by_run, strict=True):
            share = run.passing.get(case)
            if case not in found:
                cells.append(Cell(""))
            elif share is not None and 0 < share < 1:
                cells.append(Cell("flaky", share, tone="warn", note=formats.percent(share)))
            else:
                verdict = found[case].result.verdict
                cells.append(Cell(verdict, share, tone=TONES[verdict]))
        seen = {cell.text for cell in cells[1:] if cell.text}
        history = f"always {min(seen)}" if len(seen) == 1 else "changed"
        rows.append(GridRow(cells, [f"history={history}"], " ".join(sorted(seen))))
    rows.sort(key=lambda row: row.tags != ["history=changed"])
    heads = [Column("Case", "id"), *(Column(publisher.run_name(run.run)) for run in runs)]
    return grid("grid", heads, rows, primary=("history",))
