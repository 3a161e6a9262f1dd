"""Reads the user's notes once the pages that they may link to are written."""

from pathlib import Path

from ..analyse.report import Report
from ..group.entries import spans_of
from ..model.problems import Problem, SpansiteError
from ..publish.notes import Links, Note, NotInData, note
from ..publish.publisher import Publisher
from ..publish.views import Page
from ..render.assets import asset
from ..settings import IMAGE_SUFFIXES
from ..write.site import Stage
from .job import Job, read_text

_WRITTEN_LATER = ("index.html", "status.html", "notes.html", "summary.json")


def read_notes(
    job: Job, report: Report, publisher: Publisher, stage: Stage
) -> tuple[str, list[Page]]:
    """The overview's introduction as HTML, and the pages of the notes."""
    folder, intro = job.settings.notes, job.settings.intro
    if not folder and not intro:
        return "", []
    if folder and not folder.is_dir():
        raise SpansiteError(f"The notes folder {folder} does not exist.")
    sources = sorted(path for path in folder.glob("*.md") if path != intro) if folder else []
    pages = {*stage.files(), *_WRITTEN_LATER}
    images: dict[str, bytes] = {}

    def has_span(trace_id: str, span_id: str) -> bool:
        return any(span.span_id == span_id for span in spans_of(report.dataset.traces[trace_id]))

    def add_image(path: Path) -> str:
        if path.suffix.lower() not in IMAGE_SUFFIXES or not path.is_file():
            raise SpansiteError(f"A note shows {path}, which is not an image file.")
        image = asset("image", path.suffix.lower(), path.read_bytes())
        images[image.path] = image.content
        return image.path

    def read(source: Path, root: str) -> Note:
        links = Links(report, publisher, pages, sources, has_span, add_image)
        return note(source, read_text(source), root, links, job.scrubber.scrub)

    try:
        notes = [read(source, "../") for source in sources]
        html = read(intro, "").html if intro else ""
    except NotInData:
        if not job.selection:
            raise
        # They speak of data that this site must not hold.
        message = "The notes link to traces outside the selection, so they are left out"
        report.dataset.problems.append(Problem("notes_left_out", message))
        notes, html, images = [], "", {}
    for path, content in images.items():
        stage.put(path, content)
    listed = [Page("notes.html", "notes", "Notes", "", "notes", notes)] if folder else []
    return html, listed + [Page(n.path, "note", n.title, n.summary, "notes", n) for n in notes]
