"""The second pass: analyse every trace and case, and while each is in memory, make its page."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from ..analyse.audit.auditor import Audit, audit_batch
from ..analyse.report import Report, report_on
from ..analyse.summary import Summary, summarise
from ..analyse.twins import Call, calls_of, repeated_traces
from ..analyse.usage import Usage
from ..group.join import unlinked
from ..model.dataset import Dataset
from ..model.runs import Attempt, Outcome
from .batches import Batch, batches_of
from .job import Job
from .library import Library
from .pages import Made
from .workers import run_all

MakePages = Callable[[Batch, dict[str, Summary]], Made]

# A case costs about as much work as this many bytes of trace.
_CASE_BYTES = 2000


class Harvest(Struct):
    """All that comes back from a batch."""

    summaries: dict[str, Summary]
    outcomes: list[tuple[int, int, Outcome]]  # By run and place.
    usage: Usage
    audit: Audit
    made: Made | None


def library_for(job: Job, dataset: Dataset) -> Library:
    """A call's second record may be a trace of its own, which only a look at all calls tells."""
    library = Library(job, dataset)
    lone = [id_ for id_, entry in dataset.traces.items() if entry.spans == 1]
    lone_calls = _calls(library, lone) if len(dataset.traces) > 1 else []
    if not lone_calls:
        return library
    others = _calls(library, [id_ for id_, entry in dataset.traces.items() if entry.spans > 1])
    return Library(job, dataset, repeated_traces(lone_calls, (call for _, call in others)))


def study(library: Library, make_pages: MakePages | None = None) -> tuple[Report, list[Made]]:
    dataset = library.dataset
    label = "Writing pages" if make_pages else "Analysing"
    work = partial(_study, library, make_pages)
    size = dataset.size_of(dataset.traces) + _CASE_BYTES * len(dataset.cases)
    audit = Audit()

    def take_audit(harvest: Harvest) -> None:
        """As each arrives: all of them together would be far larger than their sum."""
        audit.absorb(harvest.audit)
        harvest.audit = Audit()

    found = run_all(work, batches_of(dataset), size, label, library.job.progress, take_audit)
    audit.conclude(dataset, library.job.settings)

    summaries, usage = dict[str, Summary](), Usage()
    for harvest in found:
        summaries |= harvest.summaries
        usage.absorb(harvest.usage)
        for run, place, outcome in harvest.outcomes:
            _settle(dataset.runs[run].attempts[place], outcome, dataset)
    made = [harvest.made for harvest in found if harvest.made]
    return report_on(dataset, summaries, usage, audit), made


def _settle(attempt: Attempt, outcome: Outcome, dataset: Dataset) -> None:
    """Only now is it known whether the span that a result names is in its trace."""
    attempt.outcome = outcome
    if attempt.trace_id and not outcome.root and not attempt.unlinked:
        attempt.unlinked = "unmatched"
        dataset.problems.append(unlinked(attempt))


def _study(library: Library, make_pages: MakePages | None, batch: Batch) -> Harvest:
    job, traces, usage = library.job, library.hold(batch.traces), Usage()
    summaries = {trace.id: summarise(trace) for trace in traces}
    for trace in traces:
        usage.count(trace)
    attempts = [attempt for case in batch.cases for attempt in library.dataset.cases[case]]
    audit = audit_batch(traces, attempts, job.vocabulary, job.scrubber, job.settings)
    outcomes = [(attempt.run, attempt.place, library.outcome(attempt)) for attempt in attempts]
    made = make_pages(batch, summaries) if make_pages else None
    library.forget()
    return Harvest(summaries, outcomes, usage, audit, made)


def _calls(library: Library, trace_ids: Sequence[str]) -> list[tuple[str, Call]]:
    shares = [trace_ids[at : at + 200] for at in range(0, len(trace_ids), 200)]
    size, progress = library.dataset.size_of(trace_ids), library.job.progress
    found = run_all(partial(_calls_in, library), shares, size, "Matching calls", progress)
    return [pair for pairs in found for pair in pairs]


def _calls_in(library: Library, trace_ids: Sequence[str]) -> list[tuple[str, Call]]:
    return [(id_, call) for id_ in trace_ids for call in calls_of(library.trace(id_))]
