"""`spansite export`: one trace as a page that stands alone, or as an evidence bundle."""

import hashlib
from pathlib import Path

from msgspec.structs import replace

from ..analyse.report import Report
from ..group.join import canonical
from ..model.dataset import Dataset
from ..model.problems import SpansiteError
from ..publish.addresses import Addresses, addresses_of
from ..publish.bundle import Bundler
from ..publish.digest import Exported, digest_of
from ..publish.frame import frame_of
from ..publish.publisher import Publisher
from ..render.renderer import Renderer
from ..write.bundle import archive_of
from ..write.file import write_file
from .gather import gather
from .job import Job
from .library import Library
from .pages import PageMaker
from .site import look_of, refuse_if_strict
from .study import library_for, study


def export_trace(job: Job, wanted: str, output: Path, scratch: Path) -> Exported:
    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", ".zip"):
        raise SpansiteError(f"{output} must end in .html, for a page, or .zip, for a bundle.")
    look = look_of(job.settings)
    dataset = gather(job, scratch, skip=[output])
    addresses = addresses_of(dataset, job.screen, kept=())
    addresses.is_site, addresses.with_page = False, dict.fromkeys(addresses.with_page, ())
    publisher = Publisher(job.screen, addresses)
    trace_id = _find(wanted, dataset, addresses)

    # Only a one-span trace can repeat a call of another, so only then are the others looked at.
    is_lone = dataset.traces[trace_id].spans == 1
    library = library_for(job, dataset) if is_lone else Library(job, dataset)
    report = _report_on(trace_id, library)
    digest = digest_of(report, publisher)
    refuse_if_strict(job, digest)

    frame = frame_of(dataset, job.settings, addresses, job.show_content)
    renderer = Renderer(frame, look, put=lambda path, content: None)  # It needs no other file.
    page = PageMaker(library, addresses, renderer, scratch).trace(report.traces[trace_id])
    content = renderer.alone(page)
    if suffix == ".zip":
        studied = library.studied(trace_id)
        bundler = Bundler(studied.trace, dataset, job.vocabulary, publisher)
        content = archive_of(bundler.members(content, studied.scopes, job.settings.synthetic))
    write_file(output, content, replace=suffix != ".zip")
    sha256 = hashlib.sha256(content).hexdigest()
    results = len(dataset.attempts_on.get(trace_id, ()))
    return Exported(addresses.traces[trace_id], results, len(content), sha256, digest)


def _find(wanted: str, dataset: Dataset, addresses: Addresses) -> str:
    """By trace id, as recorded or as published; by execution id; by another spelling of its hex."""
    named = [a for run in dataset.runs for a in run.attempts if a.result.execution_id == wanted]
    readings = (
        {id_ for id_, name in addresses.traces.items() if wanted in (id_, name)},
        {entry.id for entry in dataset.traces.values() if wanted in entry.executions},
        {attempt.trace_id for attempt in named if wanted and attempt.trace_id},
        {id_ for id_ in dataset.traces if canonical(id_) == canonical(wanted)},
    )
    found = next(filter(None, readings), set())
    if len(found) == 1:
        return found.pop()
    if found:
        some = ", ".join(sorted(addresses.traces[id_] for id_ in found)[:5])
        raise SpansiteError(f"{len(found):,} traces have that id. Name one by its own: {some}.")
    among = "selected trace" if dataset.is_selection else "trace"
    # Pages show only the start of an id.
    longer = [name for name in addresses.traces.values() if name.startswith(wanted)]
    hint = f" Did you mean {longer[0]}?" if len(longer) == 1 else ""
    raise SpansiteError(f"No {among} has the trace id or execution id {wanted!r}.{hint}")


def _report_on(trace_id: str, library: Library) -> Report:
    alone = replace(
        library.dataset,
        traces={trace_id: library.dataset.traces[trace_id]},
        runs=[],
        baseline=None,
        cases={},
        conversations={},
    )
    return study(library.over(alone))[0]
