"""What the exports of trace stores share: JSON inside strings, loose fields, and scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ...jsontext import loads
from ...model.spans import Attributes, Event, RawSpan
from ..format import Record

EMPTY: tuple[object, ...] = (None, "", [], {})


def parsed(value: Any) -> Any:
    """The value that JSON text stands for. Anything else is itself."""
    try:
        return loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def present(fields: Record, prefix: str = "") -> Attributes:
    """The fields that hold something, as attributes."""
    return {prefix + key: value for key, value in fields.items() if value not in EMPTY}


def root_of(spans: Sequence[RawSpan]) -> RawSpan:
    """The span that carries what a store knows about the whole trace: the first of the topmost."""
    ids = {span.span_id for span in spans}
    return min(
        spans,
        key=lambda span: (span.parent_id in ids, bool(span.parent_id), span.start_ns or 0),
    )


def score_event(name: str, value: Any, time_ns: int | None, more: Attributes) -> Event:
    """A score as the GenAI conventions record it. Any value but a number or a flag is a label."""
    part = "value" if isinstance(value, int | float) else "label"
    score = {"gen_ai.evaluation.name": name, f"gen_ai.evaluation.score.{part}": value}
    return Event("gen_ai.evaluation.result", time_ns, present(score | more))


def attach(spans: Sequence[RawSpan], events: Iterable[tuple[str, Event]]) -> None:
    """Put each event on the span with its id, or else on the root."""
    by_id = {span.span_id: span for span in spans}
    root_id = root_of(spans).span_id
    added = defaultdict(list)
    for span_id, event in events:
        added[span_id if span_id in by_id else root_id].append(event)
    for span_id, more in added.items():
        by_id[span_id].events += tuple(more)
