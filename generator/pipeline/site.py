"""A whole build, read top to bottom."""

from importlib.resources import files
from pathlib import Path

from ..model.problems import SpansiteError
from ..publish.addresses import addresses_of
from ..publish.digest import Digest, digest_of
from ..publish.frame import frame_of
from ..publish.publisher import Publisher
from ..render import assets
from ..render.renderer import INLINE_BYTES, PACKED_INLINE_BYTES, Look, Renderer
from ..settings import Settings
from ..write.site import staged
from .gather import gather
from .job import Job, read_text
from .library import Library
from .packing import plan_packs, write_packs
from .pages import PageMaker
from .study import library_for, study
from .summaries import sampling_decisions, write_summaries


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
        write_summaries(report, job, addresses, renderer, stage)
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
    built_in = sorted(entry.name for entry in files("spansite.templates").iterdir())
    for path in sorted(settings.templates.glob("*.html")) if settings.templates else ():
        if f"{path.name}.jinja" in built_in:
            raise SpansiteError(f"{path} replaces nothing. Name it {path.name}.jinja.")
    return Look(
        style=assets.style_sheet(read_text(settings.css) if settings.css else ""),
        script=assets.script(),
        icon=assets.icon(),
        logo=assets.asset("logo", logo.suffix.lower(), logo.read_bytes()) if logo else None,
        templates=settings.templates,
    )


def refuse_if_strict(job: Job, digest: Digest) -> None:
    if job.strict and digest.problems:
        lines = [line for problem in digest.problems for line in problem.lines()]
        raise SpansiteError("\n".join(["With --strict, these problems are errors:", *lines]))


def _sampled(library: Library) -> set[str]:
    """It takes a pass of its own, since every address must be settled before any page is made."""
    report, _ = study(library)
    decisions, rate = sampling_decisions(report, library.job), library.job.settings.sampling.rate
    return {each.trace.id for each in decisions if each.is_kept(rate)}
