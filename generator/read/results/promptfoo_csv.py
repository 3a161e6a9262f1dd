"""promptfoo's CSV rounds scores and drops errors and trace ids, so it is known but refused."""

from collections.abc import Iterable, Iterator

from ..format import Item, Origin, Record, Unreadable
from .rows import Row

NAME = "promptfoo CSV"


def recognises(record: Record) -> bool:
    return {"Named Scores", "Grader Reason"} <= record.keys()


def read(rows: Iterable[Row], origin: Origin) -> Iterator[Item]:
    raise Unreadable(
        "promptfoo's CSV leaves out errors, exact scores and trace ids",
        advice="Write JSON instead: promptfoo eval -o results.json",
    )
