"""A whole build, read top to bottom."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from ..analyse.report import Report
from ..analyse.sampling import Decision, decide
from ..model.problems import SpansiteError
from ..publish.addresses import addresses_of
from ..publish.comparison import comparison_page
from ..publish.digest import Digest, digest_of
from ..publish.frame import frame_of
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
from ..render import assets
from ..render.renderer import INLINE_BYTES, PACKED_INLINE_BYTES, Look, Renderer
from ..render.shelves import data_script, shelve
from ..settings import Settings
from ..write.site import Stage, staged
from .gather import gather
from .job import Job, read_text
from .library import Library
from .notes import read_notes
from .packing import plan_packs, write_packs
from .pages import PageMaker
from .study import library_for, study


def build_site(job: Job, output: Path, scratch: Path, *, sample: bool = False) -> Digest:
    settings, look = job.settings, look_of(job.settings)
    with staged(output) as stage:
        dataset = gather(job, scratch, skip=[output])
        library = library_for(job, dataset)

        kept = _sampled(library) if sample else dataset.traces
        addresses = addresses_of(dataset, job.screen, kept)
        addresses.packs = plan_packs(dataset, addresses, settings.max_files)
        publisher = Publisher(job.screen, addresses)
        frame = frame_of(dataset, settings, addresses, job.show_content)
        inline_bytes = PACKED_INLINE_BYTES if "trace" in addresses.packs else INLINE_BYTES
        renderer = Renderer(frame, look, stage.put, inline_bytes)

        report, made = study(library, PageMaker(library, addresses, renderer, scratch))
        write_packs(made, renderer, job.progress)

        renderer.inline_bytes = INLINE_BYTES
        _write_site_wide(report, job, publisher, renderer, stage)
        digest = digest_of(report, publisher)
        stage.put("summary.json", digest.figures.to_json())

        digest.values_withheld = sum(each.values_withheld for each in made)
        digest.files_written = len(stage.files()) + 1
        refuse_if_strict(job, digest)
        if digest.files_written > settings.max_files:
            raise SpansiteError(
                f"Even packed, the site needs {digest.files_written:,} files, and max_files is "
                f"{settings.max_files:,}. Raise it, or use --sample, --where or --since."
            )
    return digest


def look_of(settings: Settings) -> Look:
    logo = settings.logo
    if settings.templates and not settings.templates.is_dir():
        raise SpansiteError(f"The templates folder {settings.templates} does not exist.")
    return Look(
        style=assets.style_sheet(read_text(settings.css) if settings.css else ""),
        script=assets.script(),
        icon=assets.asset("logo", logo.suffix.lower(), logo.read_bytes())
        if logo
        else assets.icon(),
        templates=settings.templates,
    )


def refuse_if_strict(job: Job, digest: Digest) -> None:
    if job.strict and digest.problems:
        lines = [line for problem in digest.problems for line in problem.lines()]
        raise SpansiteError("\n".join(["With --strict, these problems are errors:", *lines]))


def _sampled(library: Library) -> set[str]:
    """It takes a pass of its own, since every address must be settled before any page is made."""
    report, _ = study(library)
    rate = library.job.settings.sampling.rate
    return {each.trace.id for each in _decisions(report, library.job) if each.is_kept(rate)}


def _decisions(report: Report, job: Job) -> list[Decision]:
    return decide(report.dataset, report.traces, job.settings.sampling, job.screen.id)


def _write_site_wide(
    report: Report, job: Job, publisher: Publisher, renderer: Renderer, stage: Stage
) -> None:
    for page in _pages(report, job, publisher):
        renderer.write(page)

    index = renderer.shelf(destinations(report, publisher), key=itemgetter(0))
    renderer.write(Page("go.html", "go", "Go to a trace", "", "", index))
    stage.put("search.js", data_script(shelve(hits(report, publisher), stage.put, INLINE_BYTES)))
    renderer.write_host_files(home=job.settings.base_url or "/")

    intro, notes = read_notes(job, report, publisher, stage)
    for page in notes:
        renderer.write(page)
    problems = problem_views(report, publisher, for_console=False)
    renderer.write(
        Page("status.html", "status", "Status", "What works, and what is planned.", "", problems)
    )
    renderer.write(overview_page(report, intro, sum(each.count for each in problems), publisher))


def _pages(report: Report, job: Job, publisher: Publisher) -> Iterator[Page]:
    if report.traces:
        yield traces_page(report, publisher)
        yield usage_page(report.usage, publisher)
        yield quality_page(report, publisher)
        yield sampling_page(report, _decisions(report, job), job.settings.sampling, publisher)
    if publisher.addresses.with_page["conversation"]:
        yield conversations_page(report, publisher)
    if len(report.runs) > 1:
        yield runs_page(report, publisher)
    for run in report.runs:
        yield run_page(run, report, publisher)
    for comparison in report.comparisons:
        yield comparison_page(comparison, publisher)
