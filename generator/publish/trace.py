"""A trace's page: its verdicts, figures, rows and details."""

import shlex
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from ..analyse.evidence import telling_answers
from ..analyse.summary import Summary
from ..analyse.timing import time_breakdown
from ..model.dataset import Dataset
from ..model.runs import Attempt, Outcome
from ..model.traces import Trace
from ..normalise import Vocabulary
from . import formats
from .details import Details, details_of
from .publisher import Publisher
from .rows import Row, RowData, rows_of
from .verdict import VerdictView
from .views import Link, Page

_ACTIVITIES = {"approval": "approval wait", "queue": "queue wait"}


class Activity(Struct):
    kind: str
    label: str
    duration: str
    offset: float  # Percent of the trace.
    width: float


class Pinned(Struct):
    """A verdict, the row whose subtree it judges, and the answers to highlight there."""

    row: int
    verdict: VerdictView
    answers: list[str]


class TraceView(Struct):
    id: str
    name: str
    started: str
    figures: list[str]
    activities: list[Activity]
    related: list[Link]
    export_command: str
    pinned: list[Pinned]
    has_usage: bool
    extent_us: int
    ticks: list[str]
    rows: list[Row]
    row_data: list[RowData]
    details: Details


def trace_page(
    trace: Trace,
    summary: Summary,
    outcomes: Mapping[Attempt, Outcome],
    verdict_of: Callable[[Attempt], VerdictView],
    dataset: Dataset,
    vocabulary: Vocabulary,
    publisher: Publisher,
) -> Page:
    name, public_id = (
        publisher.screen.span_name(trace.nodes[0].span),
        publisher.addresses.traces[trace.id],
    )
    extent = (trace.end_ns or 0) - (trace.start_ns or 0)
    pinned = [
        Pinned(
            outcome.root.index,
            verdict_of(attempt),
            _answers(attempt, publisher),
        )
        for attempt, outcome in outcomes.items()
        if outcome.root
    ]
    rows, row_data = rows_of(trace, publisher)
    view = TraceView(
        id=public_id,
        name=name,
        started=f"{formats.instant(trace.start_ns)} UTC" if trace.start_ns else "",
        figures=_figures(summary),
        activities=_activities(trace, extent),
        related=_related(trace, dataset, publisher),
        export_command=f"spansite export -o trace.zip -- {shlex.quote(public_id)} INPUT...",
        pinned=pinned,
        has_usage=any(row.tokens or row.cost for row in rows),
        extent_us=extent // 1000,
        ticks=[formats.duration(extent * half / 2) for half in range(3)] if extent > 0 else [],
        rows=rows,
        row_data=row_data,
        details=details_of(trace, outcomes, dataset, vocabulary, publisher),
    )
    title, description = _titles(name, pinned, view.figures)
    path = publisher.addresses.page("trace", trace.id)
    return Page(path, "trace", title, description, "traces", view)


def _titles(name: str, pinned: Sequence[Pinned], figures: list[str]) -> tuple[str, str]:
    description = f"A trace of {', '.join(figures)}."
    if len(pinned) != 1:
        return name, description
    verdict = pinned[0].verdict
    for finding in verdict.findings[:1]:
        description = f"{finding.stage.capitalize()}: {finding.evidence}. {description}"
    return f"{verdict.case.text} {verdict.verdict} in {verdict.run.text}", description


def _answers(attempt: Attempt, publisher: Publisher) -> list[str]:
    screen = publisher.screen
    return list(map(screen.name, telling_answers(attempt.result))) if screen.show_content else []


def _figures(summary: Summary) -> list[str]:
    totals = summary.totals
    tokens = totals.input_tokens + totals.output_tokens
    figures = (
        formats.count(totals.spans, "span"),
        formats.duration(summary.duration_ns),
        formats.count(tokens, "token") if tokens else formats.UNKNOWN,
        formats.usd(totals.cost_usd, totals.unpriced_calls),
    )
    return [f"cost {f}" if f == "unknown" else f for f in figures if f != formats.UNKNOWN]


def _activities(trace: Trace, extent: int) -> list[Activity]:
    activities, offset = [], 0.0
    for kind, ns in time_breakdown(trace).items() if extent > 0 else ():
        if ns:
            width, label = ns * 100 / extent, _ACTIVITIES.get(kind, kind)
            activities.append(
                Activity(kind, label, formats.duration(ns), round(offset, 2), round(width, 2))
            )
            offset += width
    return [] if [activity.kind for activity in activities] == ["other"] else activities


def _related(trace: Trace, dataset: Dataset, publisher: Publisher) -> list[Link]:
    entry = dataset.traces[trace.id]
    links = [Link("Conversation", publisher.addresses.of("conversation", entry.session_id))]
    for crossing in sorted(entry.crossings)[:1]:
        links.append(Link("Links to", publisher.trace_href(crossing.to_trace, crossing.to_span)))
    for crossing in dataset.crossings_into.get(trace.id, [])[:1]:
        href = publisher.trace_href(crossing.from_trace, crossing.from_span)
        links.append(Link("Linked from", href))
    return [link for link in links if link.href]
