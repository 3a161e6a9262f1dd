"""A trace's tree as flat rows, in pre-order."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from ..analyse.timing import critical_path
from ..model.spans import Kind, Span
from ..model.traces import Node, Trace
from . import formats
from .publisher import Publisher


class Mark(NamedTuple):
    style: str
    text: str
    is_below: bool  # On a descendant, so it is shown only while the row is collapsed.


class Row(Struct, gc=False):
    """What a row shows. Its template unpacks it, so the order of the fields matters."""

    anchor: str
    level: int
    has_children: bool
    kind: Kind
    name: str
    marks: Sequence[Mark]
    offset: int | None  # In millionths of the trace; None for a span with no times.
    width: int  # Never zero, for which SVG would draw nothing.
    duration: str
    tokens: str
    cost: str


class RowData(Struct, array_like=True, gc=False):
    """What the browser needs to fold, search, zoom and replay rows that it has not drawn."""

    anchor: str
    level: int
    name: str
    start: int | None  # Microseconds into the trace.
    end: int | None
    is_critical: bool
    is_trouble: bool = False
    tokens: int = 0  # Its own, not those below it.
    usd: float | None = 0  # None if it has a cost that is unknown.
    html: str = ""


_MARKS = {
    "error": "bad",
    "denied": "warn",
    "cancelled": "warn",
    "cut off": "warn",
    "filtered": "warn",
}
_STEPS = 1_000_000
_ABNORMAL_FINISH = {"length": "cut off", "filtered": "filtered"}


def rows_of(trace: Trace, publisher: Publisher) -> tuple[list[Row], list[RowData]]:
    nodes, origin = trace.nodes, trace.start_ns or 0
    extent = max(((trace.end_ns or 0) - origin) // 1000, 1)
    marks, critical = _marks(nodes), critical_path(trace)
    _mark_services(nodes, marks, publisher)
    rows, data = [], []
    for node, anchor in zip(nodes, publisher.anchors(nodes), strict=True):
        span, index, level = node.span, node.index, node.depth + 1
        start = None if span.start_ns is None else (span.start_ns - origin) // 1000
        end = None if span.end_ns is None else (span.end_ns - origin) // 1000
        length = None if start is None or end is None else end - start
        name = publisher.screen.span_name(span)
        has_cost = node.total_usd is not None or node.total_unpriced
        rows.append(
            Row(
                anchor,
                level,
                node.stop > index + 1,
                span.kind,
                name,
                marks.get(index, ()),
                None if start is None else start * _STEPS // extent,
                max((length or 0) * _STEPS // extent, 1),
                formats.duration(None if length is None else length * 1000),
                f"{node.total_tokens:,}" if node.total_tokens else "",
                formats.usd(node.total_usd, node.total_unpriced) if has_cost else "",
            )
        )
        usage = None if node.uncounted else span.usage
        data.append(
            RowData(
                anchor,
                level,
                name,
                start,
                end,
                index in critical,
                index in marks and bool(_troubles(span)),
                usage.input + usage.output if usage else 0,
                node.cost.usd if node.cost else None if node.unpriced else 0,
            )
        )
    return rows, data


def _mark_services(
    nodes: Sequence[Node], marks: dict[int, list[Mark]], publisher: Publisher
) -> None:
    """Where a trace crosses services, each is named on the row that enters it."""
    services = [node.span.facts.get("service") for node in nodes]
    for node in nodes if len(set(services)) > 1 else ():
        enters = node.parent is None or services[node.parent] != services[node.index]
        if enters and (name := publisher.screen.service(node.span)):
            marks.setdefault(node.index, []).append(Mark("service", name, False))


def _troubles(span: Span) -> list[str]:
    troubles: list[str] = [span.status] if span.status in _MARKS else []
    if span.finish in _ABNORMAL_FINISH and span.kind == "model":
        troubles.append(_ABNORMAL_FINISH[span.finish])
    return troubles


def _marks(nodes: Sequence[Node]) -> dict[int, list[Mark]]:
    marks: dict[int, list[Mark]] = {}
    below: dict[int, set[str]] = {}
    for node in reversed(nodes):
        span = node.span
        is_miss = span.facts.get("recall_hit") is False
        is_troubled = span.status in _MARKS or span.finish in _ABNORMAL_FINISH
        if not (is_troubled or is_miss or node.flaws or node.index in below):
            continue
        own = _troubles(span)
        inherited = below.get(node.index, set())
        marks[node.index] = [
            *(Mark(_MARKS[text], text, False) for text in own),
            *([Mark("warn", "miss", False)] if is_miss else []),
            *(Mark("muted", formats.words(flaw), False) for flaw in node.flaws),
            *(Mark(_MARKS[text], text, True) for text in sorted(inherited.difference(own))),
        ]
        if node.parent is not None:
            below.setdefault(node.parent, set()).update(inherited, own)
    return marks
