"""The checks that need all the input: results against traces, and the age of each trace."""

from collections.abc import Mapping

from ...model.dataset import Dataset
from ...model.runs import Attempt
from .context import Origin, neighbours
from .tally import Measured

_DAY_NS = 86_400 * 10**9
_UNLINKED = {
    "unmatched": "its trace is not in the input",
    "ambiguous": "its ids fit more than one trace",
    "": "it names no trace",
}


def results_linked(dataset: Dataset) -> Measured:
    return _linked(_traceable(dataset))


def failures_kept(dataset: Dataset) -> Measured:
    """Only a result can show that a trace once existed."""
    return _linked(
        [a for a in _naming_a_trace(dataset) if a.result.verdict in ("failed", "errored")]
    )


def results_not_lost(dataset: Dataset) -> Measured:
    return _linked(_naming_a_trace(dataset))


def traces_linked(dataset: Dataset, origins: Mapping[str, Origin]) -> Measured:
    """A callback, an earlier turn or another part of a run belongs to the result of the rest."""
    if not dataset.runs:
        return 0, ()
    judged, linked = dataset.attempts_on.keys(), neighbours(dataset)
    runs = {run_id for trace_id in judged for run_id in origins[trace_id].run_ids}
    sessions = {dataset.traces[trace_id].session_id for trace_id in judged} - {""}
    traces = [entry for entry in dataset.traces.values() if not origins[entry.id].is_repeat]

    def belongs(trace_id: str, session_id: str) -> bool:
        is_part = session_id in sessions or not runs.isdisjoint(origins[trace_id].run_ids)
        return is_part or not judged.isdisjoint(linked[trace_id])

    return len(traces), [
        (origins[entry.id].root, "no result names it")
        for entry in traces
        # With an execution id of its own, it was meant to have a result of its own.
        if entry.id not in judged and (entry.executions or not belongs(entry.id, entry.session_id))
    ]


def retention(dataset: Dataset, origins: Mapping[str, Origin], days: int | None) -> Measured:
    """Age is measured from the newest trace, so that the answer does not depend on the clock."""
    starts = {id_: entry.start_ns for id_, entry in dataset.traces.items() if entry.start_ns}
    if days is None or not starts:
        return 0, ()
    oldest = max(starts.values()) - days * _DAY_NS
    why = f"over the {days:,}-day limit"
    return len(starts), [(origins[id_].root, why) for id_, at in starts.items() if at < oldest]


def _traceable(dataset: Dataset) -> list[Attempt]:
    """Every result that ran; but with no traces at all, only those that claim to have one."""
    return [
        attempt
        for run in dataset.runs
        for attempt in run.attempts
        if attempt.trace_id
        or (attempt.result.verdict != "skipped" and (dataset.traces or attempt.unlinked))
    ]


def _naming_a_trace(dataset: Dataset) -> list[Attempt]:
    return [a for a in _traceable(dataset) if a.trace_id or a.unlinked == "unmatched"]


def _linked(attempts: list[Attempt]) -> Measured:
    return len(attempts), [(a, _UNLINKED[a.unlinked]) for a in attempts if not a.trace_id]
