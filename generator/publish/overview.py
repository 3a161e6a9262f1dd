"""The home page: how the runs did, what it cost, and what to look at first."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from ..analyse.report import Report
from ..analyse.statistics import percentile
from ..model.runs import Attempt, Signal
from . import formats
from .cases import FINDING_COLUMNS, SIGNALS, finding_cells
from .charts import Bar
from .comparison import telling_attempts
from .publisher import Publisher
from .run import stage_bars
from .runs import runs_table
from .traces import trace_cell
from .views import (
    TONES,
    Cell,
    Link,
    Page,
    Stat,
    Table,
    columns,
    cost_cell,
    count_cell,
    duration_cell,
    table,
)

MOST_RUNS = 8
MOST_ITEMS = 10

_WORTH_A_LOOK: dict[Signal, str] = {
    "error": "a span failed",
    "denied": "a request was denied",
    "truncated": "a model's output was cut off",
    "recovered": "a call failed, and a later one succeeded",
    "loop": "the same tool call was made three times or more",
}


class OverviewView(Struct):
    intro: str
    has_heading: bool  # The intro has its own.
    stats: list[Stat]
    runs: Table | None
    stages: list[tuple[Link, list[Bar]]]
    attention: Table
    slowest: Table
    problems: str


def overview_page(report: Report, intro: str, problems: int, publisher: Publisher) -> Page:
    latest = report.runs[-MOST_RUNS:]
    runs = runs_table(latest, report, publisher) if latest else None
    if runs and len(report.runs) > len(latest):
        runs.more = Link(f"All {len(report.runs):,} runs", "runs.html")
    rows = list(islice(_attention(report, publisher), MOST_ITEMS))
    most_failed = max((run.verdicts["failed"] for run in latest), default=0)
    view = OverviewView(
        intro=intro,
        has_heading="<h1>" in intro,
        stats=_stats(report) if report.traces else [],
        runs=runs,
        stages=[
            (publisher.run_link(run.run), bars)
            for run in latest
            if (bars := stage_bars(run, most_failed, publisher))
        ],
        attention=table("attention", [*columns("What", "#Where"), *FINDING_COLUMNS], rows),
        slowest=_slowest(report, publisher),
        problems=formats.count(problems, "problem") if problems else "",
    )
    return Page("index.html", "overview", "Overview", "", "overview", view)


def _stats(report: Report) -> list[Stat]:
    totals, traces = report.totals, report.traces.values()
    stats = [Stat("Traces", f"{len(traces):,}", formats.count(totals.spans, "span"), "traces.html")]
    if totals.cost_usd is not None or totals.unpriced_calls:
        tokens = formats.count(totals.input_tokens + totals.output_tokens, "token")
        unpriced = formats.count(totals.unpriced_calls, "call")
        note = f"{tokens}; {unpriced} unpriced" if totals.unpriced_calls else tokens
        cost = formats.usd(totals.cost_usd, totals.unpriced_calls)
        stats.append(Stat("Cost", cost, note, "traces.html?sort=-cost"))
    if durations := sorted(t.duration_ns for t in traces if t.duration_ns is not None):
        p50, p95 = (formats.duration(percentile(durations, share)) for share in (0.5, 0.95))
        stats.append(Stat("Latency p50", p50, f"p95 {p95}", "traces.html?sort=-time"))
    failed = sum(trace.totals.errors > 0 for trace in traces)
    note = formats.percent(failed / len(traces))
    href = "traces.html?errors=yes" if failed else ""  # With none, the table has no such filter.
    stats.append(Stat("Traces with an error", f"{failed:,}", note, href))
    if totals.model_calls:
        note = f"of {formats.count(totals.model_calls, 'model call')}"
        stats.append(
            Stat("Cut off", f"{totals.truncated_calls:,}", note, "traces.html?truncated=yes")
        )
    return stats


def _attention(report: Report, publisher: Publisher) -> Iterator[list[Cell]]:
    """Regressions, then other failures, then traces in trouble: the newest run first."""
    listed: set[Attempt] = set()
    for what, attempt in _troubled_attempts(report):
        if attempt not in listed:
            listed.add(attempt)
            run = publisher.addresses.runs[attempt.run]
            yield [
                Cell(what, tone=TONES.get(what, "bad")),
                Cell(publisher.case_name(attempt), href=publisher.case_href(attempt), note=run),
                *finding_cells(attempt, publisher),
            ]
    explained = {attempt.trace_id for attempt in listed}
    for signal, sentence in _WORTH_A_LOOK.items():
        for trace in reversed(report.traces.values()):
            if trace.id not in explained and (span := trace.signals.get(signal)):
                yield [
                    Cell(SIGNALS[signal], tone="bad" if signal == "error" else "warn"),
                    Cell(publisher.short_id(trace.id), href=publisher.trace_href(trace.id)),
                    Cell(""),
                    Cell(sentence),
                    Cell(publisher.span_title(span.name), href=publisher.span_href(span)),
                ]


def _troubled_attempts(report: Report) -> Iterator[tuple[str, Attempt]]:
    for comparison in reversed(report.comparisons):
        attempts = telling_attempts(comparison.candidate)
        yield from (("regressed", attempts[case]) for case in comparison.regressed)
    for run in reversed(report.runs):
        yield from ((a.result.verdict, a) for a in run.run.attempts if a.outcome.findings)


def _slowest(report: Report, publisher: Publisher) -> Table:
    """With no evals to lead the way, the overview leads straight to traces."""
    traces = () if report.runs else report.traces.values()
    rows = [
        [
            trace_cell(trace, publisher),
            Cell(trace.status, tone=TONES[trace.status]),
            Cell(formats.instant(trace.start_ns)),
            count_cell(trace.totals.spans),
            duration_cell(trace.duration_ns),
            cost_cell(trace.totals.cost_usd, trace.totals.unpriced_calls),
        ]
        for trace in sorted(traces, key=lambda trace: -(trace.duration_ns or 0))[:MOST_ITEMS]
    ]
    more = Link("All traces", "traces.html?sort=-time") if len(traces) > len(rows) else None
    heads = columns("*Trace", "Status", "Started", ">Spans", ">Time", ">Cost")
    return table("slowest traces", heads, rows, more)
