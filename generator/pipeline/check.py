"""`spansite check`: hold a report to the gates, and write the summary for a pull request."""

from pathlib import Path
from urllib.parse import urlsplit

from ..analyse.gate import judge
from ..analyse.report import Report
from ..model.problems import SpansiteError
from ..publish.digest import Digest
from ..publish.gate import Checked, checked_of
from ..publish.publisher import Publisher
from ..render.summary import markdown_of
from ..write.file import write_file
from .job import Job

_SUMMARY_START = b"<!-- spansite check -->"


def check_report(job: Job, report: Report, digest: Digest, publisher: Publisher) -> Checked:
    # A site falls back on its first run. A gate must not: the order of two files would decide it.
    name = job.baseline or "baseline"
    baseline = next((each for each in report.runs if each.run.name == name), None)
    quality = {name: figure.value for name, figure in digest.figures.quality.items()}
    judgement = judge(report.runs, baseline, quality, job.settings.check)
    return checked_of(judgement, digest, publisher)


def write_summary(checked: Checked, path: Path, base_url: str) -> None:
    if base_url and urlsplit(base_url).scheme not in ("http", "https"):
        raise SpansiteError(f"The site's address must start with https://, unlike {base_url!r}.")
    # `--markdown a.jsonl b.jsonl` is an easy slip, and must not cost a.jsonl.
    if path.suffix.lower() not in (".md", ".markdown") and path.is_file():
        with path.open("rb") as file:
            if file.read(len(_SUMMARY_START)) not in (b"", _SUMMARY_START):
                raise SpansiteError(
                    f"{path} is not a summary, so it is left alone. Name a .md file."
                )
    write_file(path, markdown_of(checked, base_url).encode(), replace=True)
