"""The Python API, which the commands use too. Failures raise `SpansiteError`."""

import errno
import re
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from .analyse.report import Report
from .model.problems import SpansiteError
from .pipeline.check import check_report, write_summary
from .pipeline.export import export_trace
from .pipeline.gather import gather
from .pipeline.job import AnyPath, Job, Options, job_for
from .pipeline.site import build_site, refuse_if_strict
from .pipeline.study import library_for, study
from .publish.addresses import addresses_of
from .publish.digest import Digest, Exported, digest_of
from .publish.figures import Figures
from .publish.gate import Checked
from .publish.publisher import Publisher

__all__ = [
    "Checked",
    "Digest",
    "Exported",
    "Figures",
    "SpansiteError",
    "build",
    "check",
    "export",
    "stats",
]

DEFAULT_OUTPUT = Path("site_out")
_ROOM = "Make room for the output, or in the temporary folder, which TMPDIR can move."
_FRAME = re.compile(r'File "(.+)", line (\d+)')


def build(
    *inputs: AnyPath,
    output: AnyPath = DEFAULT_OUTPUT,
    show_content: bool = False,
    sample: bool = False,
    **options: Unpack[Options],
) -> Digest:
    """Write the site for `inputs`, or for those that the settings name."""
    with _scratch() as scratch:
        job = job_for(inputs, options, show_content=show_content)
        with _overrides_in(job.settings.templates):
            return build_site(job, Path(output), scratch, sample=sample)


def stats(*inputs: AnyPath, **options: Unpack[Options]) -> Digest:
    """Load the figures, which are the digest's `figures`, and write nothing."""
    with _scratch() as scratch:
        return _analyse(job_for(inputs, options), scratch)[1]


def check(
    *inputs: AnyPath,
    markdown: AnyPath | None = None,
    base_url: str | None = None,
    **options: Unpack[Options],
) -> Checked:
    """Hold the runs to the gates. A gate that fails raises nothing: look at `passed`."""
    with _scratch() as scratch:
        job = job_for(inputs, options)
        summary = [Path(markdown)] if markdown else []
        checked = check_report(job, *_analyse(job, scratch, *summary))
        for path in summary:
            write_summary(checked, path, base_url or job.settings.base_url)
        return checked


def export(
    id: str,
    *inputs: AnyPath,
    output: AnyPath,
    show_content: bool = False,
    **options: Unpack[Options],
) -> Exported:
    """Write the trace that has this trace id or execution id as an `.html` or `.zip` file."""
    with _scratch() as scratch:
        job = job_for(inputs, options, show_content=show_content)
        with _overrides_in(job.settings.templates):
            return export_trace(job, id, Path(output), scratch)


def _analyse(job: Job, scratch: Path, *outputs: Path) -> tuple[Report, Digest, Publisher]:
    dataset = gather(job, scratch, skip=[DEFAULT_OUTPUT, *outputs])
    report, _ = study(library_for(job, dataset))
    publisher = Publisher(job.screen, addresses_of(dataset, job.screen, kept=dataset.traces))
    digest = digest_of(report, publisher)
    refuse_if_strict(job, digest)
    return report, digest, publisher


@contextmanager
def _scratch() -> Iterator[Path]:
    """A private folder for the work in hand. A full disk or a missing file ends here, in words."""
    try:
        with tempfile.TemporaryDirectory(prefix="spansite-") as folder:
            yield Path(folder)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = f" {_ROOM}" if error.errno == errno.ENOSPC else ""
        raise SpansiteError(f"{place}{error.strerror or error}.{advice}") from error


@contextmanager
def _overrides_in(folder: Path | None) -> Iterator[None]:
    """A user's template can raise anything, and that is bad input rather than a crash."""
    try:
        yield
    except Exception as error:
        # Only the text of a traceback comes back from a worker.
        story = "".join(traceback.format_exception(error))
        frames = [(Path(file), line) for file, line in _FRAME.findall(story)]
        if not folder or not any(file.parent.name == "jinja2" for file, _ in frames):
            raise
        home = folder.resolve()
        own = [f"{file}, line {line}" for file, line in frames if home in file.resolve().parents]
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise SpansiteError(f"{own[-1] if own else folder}: A template failed. {cause}") from error
