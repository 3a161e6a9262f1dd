"""The first pass: read every file, leave the spans on disk by trace, and make the dataset."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..group.dataset import Haul, assemble
from ..group.entries import file_spans
from ..model.dataset import Dataset
from ..model.problems import InputError, Problem, SpansiteError
from ..model.results import Result
from ..model.spans import RawSpan
from ..read import Chunk, bundle, find_inputs, read_chunk, split
from .job import Job
from .workers import run_all


def gather(job: Job, scratch: Path, skip: Collection[Path] = ()) -> Dataset:
    inputs = find_inputs(job.inputs, scratch, [*skip, *job.own_files])
    chunks = [chunk for each in inputs for chunk in split(each, scratch)]
    size = sum(chunk.size for chunk in chunks)
    read, check = partial(_read, job, scratch), partial(_stop_at_error, job)
    hauls = run_all(read, chunks, size, "Reading", job.progress, check)
    if not any(haul.entries or haul.results for haul in hauls):
        first = next((problem for haul in hauls for problem in haul.problems), None)
        cause = f" {_error(job, first)}" if first else ""
        raise SpansiteError(f"The input holds no traces and no results.{cause}")
    _pass_over_repeated_bundles(chunks, hauls)
    return assemble(hauls, len(inputs), job.selection, job.baseline, job.vocabulary)


def _read(job: Job, scratch: Path, chunk: Chunk) -> Haul:
    spans: list[RawSpan] = []
    results: list[Result] = []
    problems: list[Problem] = []
    for item in read_chunk(chunk, tuple(job.settings.scores)):
        if isinstance(item, RawSpan):
            spans.append(item)
        elif isinstance(item, Result):
            item.path = chunk.input.label
            results.append(item)
        else:
            problems.append(item)
            if item.severity == "error" and not job.keep_going:
                return Haul([], [], [], [item])
    entries = file_spans(spans, scratch, job.vocabulary, job.selection)
    return Haul(entries, results, job.vocabulary.results_on(spans), problems)


def _pass_over_repeated_bundles(chunks: Sequence[Chunk], hauls: list[Haul]) -> None:
    """A bundle is often saved beside the files that it came from, which know more than it does."""
    bundles = {at for at, chunk in enumerate(chunks) if chunk.file_format == bundle.NAME}
    originals = (haul for at, haul in enumerate(hauls) if bundles and at not in bundles)
    known = {entry.id for haul in originals for entry in haul.entries}
    for at in sorted(bundles):
        held = {entry.id for entry in hauls[at].entries}
        if held & known:
            message = "A bundle's trace is already in the input, so the bundle is passed over"
            problem = Problem("repeated_bundle", message, path=chunks[at].input.label)
            hauls[at] = Haul([], [], [], [problem])
        known |= held


def _stop_at_error(job: Job, haul: Haul) -> None:
    for problem in haul.problems:
        if problem.severity == "error" and not job.keep_going:
            raise _error(job, problem)


def _error(job: Job, problem: Problem) -> InputError:
    """The detail quotes the input, and may end up in a CI log."""
    return InputError(replace(problem, detail=job.screen.name(problem.detail)))
