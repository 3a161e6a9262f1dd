"""Everything that was read becomes one dataset: joined, selected and cross-referenced."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from ..model.dataset import Dataset, Entry
from ..model.problems import Problem, SpansiteError
from ..model.results import Result
from ..normalise import Vocabulary
from .entries import spans_of, unite
from .join import join, unlinked
from .runs import add_span_scores, choose_baseline, gather_runs, without_repeated_files
from .selection import Selection

T = TypeVar("T")


class Haul(Struct):
    """What one piece of one file held."""

    entries: list[Entry]
    results: list[Result]
    span_scores: list[Result]
    problems: list[Problem]


def assemble(
    hauls: Sequence[Haul],
    files: int,
    selection: Selection,
    baseline: str | None,
    vocabulary: Vocabulary,
) -> Dataset:
    every_trace = unite(entry for haul in hauls for entry in haul.entries)
    results = without_repeated_files(result for haul in hauls for result in haul.results)
    span_scores = _span_scores(hauls, every_trace, vocabulary)
    # Join before selecting, or one tenant's result could settle on another's trace.
    every_attempt = add_span_scores(join(results, every_trace), join(span_scores, every_trace))

    traces, attempts = every_trace, every_attempt
    if selection:
        traces = {id_: entry for id_, entry in traces.items() if selection.admits(entry)}
        attempts = [attempt for attempt in attempts if attempt.trace_id in traces]
        if not traces:
            cause = selection.why_none(every_trace.values())
            raise SpansiteError(f"None of the {len(every_trace):,} traces is selected: {cause}.")

    runs = gather_runs(attempts, traces)
    attempts = [attempt for run in runs for attempt in run.attempts]
    sessions = _by(traces.values(), lambda entry: entry.session_id)
    crossings = sorted({crossing for entry in traces.values() for crossing in entry.crossings})
    problems = [problem for haul in hauls for problem in haul.problems]
    return Dataset(
        traces=traces,
        runs=runs,
        baseline=choose_baseline(runs, baseline),
        cases=_by(attempts, lambda attempt: attempt.result.case_id),
        attempts_on=_by(attempts, lambda attempt: attempt.trace_id),
        conversations={
            session: [entry.id for entry in entries]
            for session, entries in sessions.items()
            if len(entries) > 1
        },
        crossings_into=_by(crossings, lambda crossing: crossing.to_trace),
        problems=problems
        + [unlinked(attempt) for attempt in attempts if attempt.unlinked and traces],
        files=files,
        is_selection=bool(selection),
        traces_left_out=len(every_trace) - len(traces),
        results_left_out=len(every_attempt) - len(attempts),
    )


def _span_scores(
    hauls: Sequence[Haul], traces: Mapping[str, Entry], vocabulary: Vocabulary
) -> Iterator[Result]:
    """A trace that came in parts is read again whole, since its root may name the case."""
    found = _by((score for haul in hauls for score in haul.span_scores), lambda r: r.trace_id)
    for trace_id, results in found.items():
        entry = traces[trace_id]
        yield from results if len(entry.blocks) == 1 else vocabulary.results_on(spans_of(entry))


def _by(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    groups.pop("", None)
    return groups
