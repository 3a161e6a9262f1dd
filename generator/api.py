"""The Python API, which the commands use too. Failures raise `SpansiteError`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from .model.problems import SpansiteError
from .pipeline.gather import gather
from .pipeline.job import AnyPath, Options, job_for
from .pipeline.site import build_site, refuse_if_strict
from .pipeline.study import library_for, study
from .publish.addresses import addresses_of
from .publish.digest import Digest, digest_of
from .publish.figures import Figures
from .publish.publisher import Publisher

__all__ = ["Digest", "Figures", "SpansiteError", "build", "stats"]

DEFAULT_OUTPUT = Path("site_out")


def build(
    *inputs: AnyPath,
    output: AnyPath = DEFAULT_OUTPUT,
    show_content: bool = False,
    **options: Unpack[Options],
) -> Digest:
    """Write the site for `inputs`, or for those that the settings name."""
    with _scratch() as scratch:
        return build_site(
            job_for(inputs, options, show_content=show_content), Path(output), scratch
        )


def stats(*inputs: AnyPath, **options: Unpack[Options]) -> Digest:
    """Load the figures, which are the digest's `figures`, and write nothing."""
    with _scratch() as scratch:
        job = job_for(inputs, options)
        dataset = gather(job, scratch, skip=[DEFAULT_OUTPUT])
        report, _ = study(library_for(job, dataset))
        addresses = addresses_of(dataset, job.screen, kept=dataset.traces)
        digest = digest_of(report, Publisher(job.screen, addresses))
        refuse_if_strict(job, digest)
        return digest


@contextmanager
def _scratch() -> Iterator[Path]:
    """A private folder for the work in hand. A full disk or a missing file ends here, in words."""
    try:
        with tempfile.TemporaryDirectory(prefix="spansite-") as folder:
            yield Path(folder)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise SpansiteError(f"{place}{error.strerror or error}.") from error
