"""Fetches a trace from disk and analyses it, with the outcome of each result that it belongs to."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from ..analyse.outcome import outcome
from ..analyse.totals import analyse_trace
from ..group.entries import spans_of
from ..group.join import canonical
from ..model.dataset import Dataset
from ..model.runs import Attempt, Outcome
from ..model.traces import Node, Trace
from .job import Job

# A trace that holds a whole run is asked for by batch after batch, so it is kept.
_SHARED_BY = 8


class Studied(Struct):
    trace: Trace
    outcomes: dict[Attempt, Outcome]
    scopes: dict[Attempt, tuple[int, int]]


class Library:
    def __init__(self, job: Job, dataset: Dataset, repeats: Collection[str] = ()) -> None:
        """`repeats` names the one-span traces that record a call which another trace counts."""
        self.job, self.dataset, self._repeats = job, dataset, repeats
        self._held: dict[str, Studied] = {}

    def over(self, part: Dataset) -> "Library":
        """For a part of the dataset, whose calls count as they do in the whole."""
        return Library(self.job, part, self._repeats)

    def trace(self, trace_id: str) -> Trace:
        """For one use: it is not held on to."""
        held = self._held.get(trace_id)
        return held.trace if held else self._load([trace_id])[0]

    def hold(self, trace_ids: Sequence[str]) -> list[Trace]:
        """These traces, which stay in memory with their outcomes until `forget`."""
        for trace in self._load([id_ for id_ in trace_ids if id_ not in self._held]):
            scopes = self._scopes(trace, self.dataset.attempts_on.get(trace.id, ()))
            outcomes = {
                attempt: outcome(attempt.result, trace.nodes[start:stop], self.job.vocabulary)
                for attempt, (start, stop) in scopes.items()
            }
            self._held[trace.id] = Studied(trace, outcomes, scopes)
        return [self._held[id_].trace for id_ in trace_ids]

    def studied(self, trace_id: str) -> Studied:
        if trace_id not in self._held:
            self.hold([trace_id])
        return self._held[trace_id]

    def outcome(self, attempt: Attempt) -> Outcome:
        if not attempt.trace_id:
            return outcome(attempt.result, (), self.job.vocabulary)
        return self.studied(attempt.trace_id).outcomes[attempt]

    def nodes(self, attempt: Attempt) -> list[Node]:
        if not attempt.trace_id:
            return []
        studied = self.studied(attempt.trace_id)
        return studied.trace.nodes[slice(*studied.scopes[attempt])]

    def forget(self) -> None:
        self._held = {id_: s for id_, s in self._held.items() if len(s.outcomes) > _SHARED_BY}

    def _load(self, trace_ids: Sequence[str]) -> list[Trace]:
        """Each step is taken for them all before the next, which keeps the CPU's caches warm."""
        fetched = [spans_of(self.dataset.traces[id_]) for id_ in trace_ids]
        normalised = [list(map(self.job.vocabulary.normalise, spans)) for spans in fetched]
        return [
            analyse_trace(id_, spans, self.job.prices, repeats_a_call=id_ in self._repeats)
            for id_, spans in zip(trace_ids, normalised, strict=True)
        ]

    def _scopes(self, trace: Trace, attempts: Sequence[Attempt]) -> dict[Attempt, tuple[int, int]]:
        """The slice of the trace that each result judges, which is empty if its span is absent."""
        executions = self.dataset.traces[trace.id].executions
        if len(executions) <= 1 and not any(attempt.span_id for attempt in attempts):
            return dict.fromkeys(attempts, (0, len(trace.nodes)))
        by_id = {canonical(node.span.span_id): node for node in reversed(trace.nodes)}

        def scope(attempt: Attempt) -> tuple[int, int]:
            carriers = (
                executions.get(attempt.result.execution_id, []) if len(executions) > 1 else []
            )
            named = [attempt.span_id] if attempt.span_id else carriers
            tops = [by_id[id_] for id_ in map(canonical, named) if id_ in by_id]
            whole = (0, 0 if named else len(trace.nodes))
            return min(((node.index, node.stop) for node in tops), default=whole)

        return {attempt: scope(attempt) for attempt in attempts}
