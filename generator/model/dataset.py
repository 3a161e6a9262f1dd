"""All the input, as it is held in memory: results whole, and of each trace only an entry."""

from collections.abc import Iterable

from msgspec import Struct

from .problems import Problem
from .runs import Attempt, Run


class Block(Struct, frozen=True, gc=False):
    """Where something waits on disk."""

    path: str
    offset: int
    size: int


class Crossing(Struct, frozen=True, order=True, gc=False):
    """A span link from one trace to another."""

    from_trace: str
    from_span: str
    to_trace: str
    to_span: str


class Entry(Struct, gc=False):
    """What must be known of a trace before any is analysed: enough to join, select and link."""

    id: str
    blocks: list[Block]
    spans: int
    start_ns: int | None
    executions: dict[str, list[str]]  # The spans that carry each execution id.
    session_id: str
    crossings: tuple[Crossing, ...]
    selectors: frozenset[tuple[str, str]]  # Its values for the keys of `--where`.

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)


class Dataset(Struct):
    traces: dict[str, Entry]  # Oldest first.
    runs: list[Run]
    baseline: Run | None
    cases: dict[str, list[Attempt]]
    attempts_on: dict[str, list[Attempt]]  # By trace id.
    conversations: dict[str, list[str]]  # Sessions of more than one trace.
    crossings_into: dict[str, list[Crossing]]
    problems: list[Problem]
    files: int
    is_selection: bool
    traces_left_out: int
    results_left_out: int

    def size_of(self, trace_ids: Iterable[str]) -> int:
        return sum(self.traces[id_].size for id_ in trace_ids)
