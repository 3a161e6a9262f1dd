"""The pages that sum up the whole input, written once every trace has been analysed."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter

from ..analyse.report import Report
from ..analyse.sampling import Decision, decide
from ..publish.addresses import Addresses
from ..publish.comparison import comparison_page
from ..publish.lookup import destinations, hits
from ..publish.overview import overview_page
from ..publish.problems import problem_views
from ..publish.publisher import Publisher
from ..publish.quality import quality_page
from ..publish.run import run_page
from ..publish.runs import runs_page
from ..publish.sampling import sampling_page
from ..publish.traces import conversations_page, traces_page
from ..publish.usage import usage_page
from ..publish.views import Page
from ..render.renderer import Renderer
from ..render.shelves import data_script
from ..write.site import Stage
from .job import Job
from .notes import read_notes
from .workers import run_all

# A row in these pages' tables costs about as much work as this many bytes of trace.
_ROW_BYTES = 500
# Each worker ends up with a copy of the report, which past this costs more than it saves.
_MOST_SHARED_ROWS = 50_000


def write_summaries(
    report: Report, job: Job, addresses: Addresses, renderer: Renderer, stage: Stage
) -> None:
    publisher = Publisher(job.screen, addresses)
    count = len(list(_makers(report, job, publisher, renderer)))
    rows = len(report.traces) + sum(len(run.run.attempts) for run in report.runs)
    work = partial(_write, report, job, addresses, renderer)
    size = rows * _ROW_BYTES if rows <= _MOST_SHARED_ROWS else 0
    run_all(work, range(count), size, "Writing summaries", job.progress)
    renderer.write_host_files(home=job.settings.base_url or "/")

    # Notes come last, since they may link to any page, and may add a problem.
    intro, notes = read_notes(job, report, publisher, stage)
    problems = problem_views(report, publisher, for_console=False)
    status = Page(
        "status.html", "status", "Status", "What works, and what is planned.", "", problems
    )
    overview = overview_page(report, intro, sum(each.count for each in problems), publisher)
    renderer.write(*notes, status, overview)


def sampling_decisions(report: Report, job: Job) -> list[Decision]:
    return decide(report.dataset, report.traces, job.settings.sampling, job.screen.id)


def _write(report: Report, job: Job, addresses: Addresses, renderer: Renderer, number: int) -> None:
    makers = list(_makers(report, job, Publisher(job.screen, addresses), renderer))
    renderer.write(makers[number]())


def _makers(
    report: Report, job: Job, publisher: Publisher, renderer: Renderer
) -> Iterator[Callable[[], Page]]:
    """The slowest first, so that workers end together. A page with nothing to show is left out."""
    if report.traces:
        policy = job.settings.sampling
        yield partial(traces_page, report, publisher)
        yield lambda: sampling_page(report, sampling_decisions(report, job), policy, publisher)
    yield partial(_lookups, report, publisher, renderer)
    for run in report.runs:
        yield partial(run_page, run, report, publisher)
    if len(report.runs) > 1:
        yield partial(runs_page, report, publisher)
    for comparison in report.comparisons:
        yield partial(comparison_page, comparison, publisher)
    if publisher.addresses.with_page["conversation"]:
        yield partial(conversations_page, report, publisher)
    if report.traces:
        yield partial(usage_page, report.usage, publisher)
        yield partial(quality_page, report, publisher)


def _lookups(report: Report, publisher: Publisher, renderer: Renderer) -> Page:
    renderer.put("search.js", data_script(renderer.shelf(hits(report, publisher))))
    index = renderer.shelf(destinations(report, publisher), key=itemgetter(0))
    return Page("go.html", "go", "Go to a trace", "", "", index)
