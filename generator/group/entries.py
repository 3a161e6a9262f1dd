"""Spans arrive scattered. They go to disk by trace, and leave an entry that finds them again."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..model.dataset import Block, Crossing, Entry
from ..model.spans import RawSpan
from ..normalise import Vocabulary
from .copies import merge_copies
from .selection import Selection
from .spill import Spill

_SPANS = Spill(list[RawSpan])


def file_spans(
    spans: Sequence[RawSpan], folder: Path, vocabulary: Vocabulary, selection: Selection
) -> list[Entry]:
    by_trace: dict[str, list[RawSpan]] = {}
    for span in spans:
        by_trace.setdefault(span.trace_id, []).append(span)
    blocks = _SPANS.store(by_trace.values(), folder)
    entries = {
        id_: _entry(held, block, selection)
        for (id_, held), block in zip(by_trace.items(), blocks, strict=True)
    }
    for span in vocabulary.holders(spans, "execution_id", "session_id"):
        entry = entries[span.trace_id]
        if execution_id := vocabulary.execution_id(span):
            entry.executions.setdefault(execution_id, []).append(span.span_id)
        entry.session_id = _least(entry.session_id, vocabulary.session_id(span))
    return list(entries.values())


def _least(*ids: str) -> str:
    return min(filter(None, ids), default="")


def _entry(spans: Sequence[RawSpan], block: Block, selection: Selection) -> Entry:
    return Entry(
        id=spans[0].trace_id,
        blocks=[block],
        spans=len(spans),
        start_ns=min([span.start_ns for span in spans if span.start_ns], default=None),
        executions={},
        session_id="",
        crossings=tuple(
            Crossing(span.trace_id, span.span_id, link.trace_id, link.span_id)
            for span in spans
            for link in span.links
            if link.trace_id != span.trace_id
        ),
        selectors=selection.selectors(spans),
    )


def unite(entries: Iterable[Entry]) -> dict[str, Entry]:
    """One entry a trace, oldest first, whichever way its spans were split over files."""
    traces: dict[str, Entry] = {}
    for more in entries:
        entry = traces.setdefault(more.id, more)
        if entry is more:
            continue
        entry.blocks += more.blocks
        entry.spans += more.spans
        entry.start_ns = min(filter(None, (entry.start_ns, more.start_ns)), default=None)
        entry.session_id = _least(entry.session_id, more.session_id)
        entry.crossings += more.crossings
        entry.selectors |= more.selectors
        for execution_id, span_ids in more.executions.items():
            entry.executions.setdefault(execution_id, []).extend(span_ids)
    return {e.id: e for e in sorted(traces.values(), key=lambda e: (e.start_ns or 0, e.id))}


def spans_of(entry: Entry) -> list[RawSpan]:
    return merge_copies([span for block in entry.blocks for span in _SPANS.fetch(block)])
