"""Results are gathered into runs, which are put in order and given names of their own."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..model.dataset import Entry
from ..model.problems import SpansiteError
from ..model.results import Result
from ..model.runs import Attempt, Run
from ..settings import nearest


def without_repeated_files(results: Iterable[Result]) -> list[Result]:
    """A file's compressed copy, or its run in another format, adds nothing.

    Equal results alone prove no copy: they may be repeats, or another folder's run.
    """
    by_file: dict[str, list[Result]] = {}
    for result in results:
        by_file.setdefault(result.path, []).append(result)
    kept: list[Result] = []
    alike: dict[tuple[Path, str, int], list[list[Result]]] = {}
    for name, held in by_file.items():
        path, first = Path(name).resolve(), held[0]
        stem = Path(path.name.removesuffix(".gz").removesuffix(".zst")).stem
        identity = first.run_key or first.execution_id or first.trace_id or stem
        others = alike.setdefault((path.parent, identity, len(held)), [])
        if not any(_same_results(held, other) for other in others):
            others.append(held)
            kept += held
    return kept


def _same_results(ours: Sequence[Result], theirs: Sequence[Result]) -> bool:
    """One of a tool's formats may leave out the start time that another gives."""
    return all(
        replace(a, path=b.path, started_ns=b.started_ns) == b
        and (a.started_ns == b.started_ns or not (a.started_ns and b.started_ns))
        for a, b in zip(ours, theirs, strict=True)
    )


def add_span_scores(attempts: Sequence[Attempt], scored: Iterable[Attempt]) -> list[Attempt]:
    """Scores that ride on spans go to the result of their trace, or make a run of their own."""
    on_trace: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        on_trace.setdefault(attempt.trace_id, []).append(attempt)
    alone: dict[tuple[str, str], Attempt] = {}
    given: dict[tuple[Attempt, str], list[float | None]] = {}
    for attempt in scored:
        owners = on_trace.get(attempt.trace_id)
        if owners is None:
            alone.setdefault((attempt.trace_id, attempt.span_id), attempt)
        elif len(owners) == 1:  # In a trace that many results share, they hold their own scores.
            for name, score in attempt.result.scores.items():
                given.setdefault((owners[0], name), []).append(score)
    for (owner, name), scores in given.items():
        known = [score for score in scores if score is not None]
        owner.result.scores.setdefault(name, math.fsum(known) / len(known) if known else None)
    return [*attempts, *(alone[key] for key in sorted(alone))]


def gather_runs(attempts: Iterable[Attempt], traces: Mapping[str, Entry]) -> list[Run]:
    runs: dict[tuple[object, ...], Run] = {}
    folders: dict[str, Path] = {}
    for attempt in attempts:
        result = attempt.result
        if result.path not in folders:
            folders[result.path] = Path(result.path).resolve().parent
        key = (result.run, result.tool, result.run_key, folders[result.path])
        if key not in runs:
            runs[key] = Run(result.run, [], result.run_is_content)
        runs[key].attempts.append(attempt)

    ordered = _by_start(list(runs.values()), traces)
    _name_apart(ordered)
    for number, run in enumerate(ordered):
        for place, attempt in enumerate(run.attempts):
            attempt.run, attempt.place = number, place
    return ordered


def _by_start(runs: list[Run], traces: Mapping[str, Entry]) -> list[Run]:
    """Runs whose start is known trade places among themselves; the rest stay as met."""

    def start(run: Run) -> int:
        stated = (attempt.result.started_ns for attempt in run.attempts)
        traced = (traces[a.trace_id].start_ns for a in run.attempts if a.trace_id)
        return min(filter(None, stated), default=0) or min(filter(None, traced), default=0)

    starts = {run: start(run) for run in runs}
    dated = iter(sorted((run for run in runs if starts[run]), key=starts.__getitem__))
    return [next(dated) if starts[run] else run for run in runs]


def _name_apart(runs: Sequence[Run]) -> None:
    """Namesakes are numbered: their folders would tell them apart, but are local paths."""
    taken = {run.name for run in runs}
    met: Counter[str] = Counter()
    for run in runs:
        name = run.name
        met[name] += 1
        if met[name] > 1:
            while (numbered := f"{name} ({met[name]})") in taken:
                met[name] += 1
            run.name = numbered


def choose_baseline(runs: Sequence[Run], wanted: str | None) -> Run | None:
    by_name = {run.name: run for run in runs}
    if wanted is None:
        return by_name.get("baseline", runs[0] if runs else None)
    if wanted not in by_name:
        names = [run.name for run in runs if not run.name_is_content]
        advice = nearest(wanted, names) if names else "The input holds no named run."
        raise SpansiteError(f"There is no run named {wanted!r} to be the baseline. {advice}")
    return by_name[wanted]
