"""The tables of all traces and of all conversations."""

from msgspec import Struct

from ..analyse.report import Report
from ..analyse.summary import Summary
from ..analyse.totals import add_totals
from . import formats
from .cases import SIGNALS, verdict_cell
from .publisher import Publisher
from .views import (
    TONES,
    Cell,
    Grid,
    GridRow,
    Link,
    Page,
    columns,
    cost_cell,
    count_cell,
    duration_cell,
    grid,
    without_empty_columns,
)


class ListView(Struct):
    title: str
    note: str
    siblings: list[Link]
    grid: Grid


def traces_page(report: Report, publisher: Publisher) -> Page:
    shown = publisher.addresses.with_page["trace"]
    rows = [_row(trace, report, publisher) for trace in report.traces.values() if trace.id in shown]
    heads = columns(
        "*Trace", "Case", "Verdict", "Status", "Signals", "Started",
        ">Spans", ">Time", ">Tokens", ">Cost",
    )  # fmt: skip
    heads = without_empty_columns(heads, (row.cells for row in rows))
    table = grid(
        "traces", heads, rows, ("status", "truncated", "model", "verdict", "run"), "-started"
    )
    left_out = len(report.traces) - len(rows)
    note = f"{left_out:,} more were sampled out; totals still cover them." if left_out else ""
    view = ListView("Traces", note, _lists(publisher), table)
    return Page("traces.html", "list", "Traces", formats.count(len(rows), "trace"), "traces", view)


def _row(trace: Summary, report: Report, publisher: Publisher) -> GridRow:
    name, totals = publisher.screen.name, trace.totals
    attempts = report.dataset.attempts_on.get(trace.id, [])
    case, verdict = Cell(formats.count(len(attempts), "case") if attempts else ""), Cell("")
    if len(attempts) == 1:
        run = publisher.addresses.runs[attempts[0].run]
        case, verdict = Cell(publisher.case_name(attempts[0]), note=run), verdict_cell(attempts[0])
    failure = (
        trace.signals.get("error") or trace.signals.get("recovered") or trace.signals.get("denied")
    )
    signals = [signal for signal in trace.signals if signal not in ("error", "denied")]
    signal_href = publisher.span_href(trace.signals[signals[0]]) if signals else ""
    cells = [
        trace_cell(trace, publisher),
        case,
        verdict,
        Cell(trace.status, href=publisher.span_href(failure), tone=TONES[trace.status]),
        Cell(", ".join(SIGNALS[signal] for signal in signals), href=signal_href),
        _started_cell(trace),
        count_cell(totals.spans),
        duration_cell(trace.duration_ns),
        count_cell(totals.input_tokens + totals.output_tokens or None),
        cost_cell(totals.cost_usd, totals.unpriced_calls),
    ]
    tags = [
        f"status={trace.status}",
        f"truncated={'yes' if totals.truncated_calls else 'no'}",
        *(f"model={name(model)}" for model in trace.models),
        *sorted({f"verdict={attempt.result.verdict}" for attempt in attempts}),
        *sorted({f"run={publisher.addresses.runs[attempt.run]}" for attempt in attempts}),
        *["errors=yes"] * bool(totals.errors),
    ]
    return GridRow(cells, tags, search_words(trace, report, publisher))


def trace_cell(trace: Summary, publisher: Publisher) -> Cell:
    href, note = publisher.trace_href(trace.id), publisher.short_id(trace.id)
    return Cell(publisher.span_title(trace.name), href=href, note=note)


def search_words(trace: Summary, report: Report, publisher: Publisher) -> str:
    executions = list(report.dataset.traces[trace.id].executions)[:1]
    words = map(publisher.screen.name, (*executions, *trace.span_names))
    errors = publisher.screen.error_types(trace.error_types)
    return " ".join((publisher.addresses.traces[trace.id], *words, *errors))


def conversations_page(report: Report, publisher: Publisher) -> Page:
    rows = []
    for session, trace_ids in report.dataset.conversations.items():
        if href := publisher.addresses.of("conversation", session):
            turns = [report.traces[trace_id] for trace_id in trace_ids]
            totals = add_totals(turn.totals for turn in turns)
            status = "error" if totals.errors else "ok"
            cells = [
                Cell(publisher.addresses.conversations[session], href=href),
                Cell(status, tone=TONES[status]),
                _started_cell(turns[0]),
                count_cell(len(turns)),
                count_cell(totals.input_tokens + totals.output_tokens or None),
                cost_cell(totals.cost_usd, totals.unpriced_calls),
            ]
            rows.append(GridRow(cells, [f"status={status}"]))
    heads = columns("*Session", "Status", "Started", ">Turns", ">Tokens", ">Cost")
    note = "Traces that share a session id."
    table = grid("conversations", heads, rows, ("status",), "-started")
    view = ListView("Conversations", note, _lists(publisher), table)
    return Page("conversations.html", "list", "Conversations", note, "traces", view)


def _lists(publisher: Publisher) -> list[Link]:
    lists = [Link("Traces", "traces.html"), Link("Conversations", "conversations.html")]
    return lists if publisher.addresses.with_page["conversation"] else []


def _started_cell(trace: Summary) -> Cell:
    return Cell(formats.instant(trace.start_ns), trace.start_ns and trace.start_ns // 10**6)
