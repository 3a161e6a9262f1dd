"""What a command has to say when it ends: what was read, linked, withheld and wrong."""

from msgspec import Struct

from ..analyse.report import Report
from .comparison import verdict_of
from .figures import Figures, figures_of
from .problems import ProblemView, problem_views
from .publisher import Publisher


class Digest(Struct):
    figures: Figures
    files_read: int
    problems: list[ProblemView]
    verdicts: list[str]
    traces_left_out: int  # By `where` and `since`.
    results_left_out: int
    traces_sampled_out: int
    values_withheld: int = 0
    files_written: int = 0


class Exported(Struct):
    """The answer of `export`. Its digest's figures are those of the one trace."""

    trace_id: str
    results: int
    size: int
    sha256: str
    digest: Digest


def digest_of(report: Report, publisher: Publisher) -> Digest:
    dataset = report.dataset
    verdicts = (verdict_of(comparison, publisher) for comparison in report.comparisons)
    return Digest(
        figures=figures_of(report, publisher),
        files_read=dataset.files,
        problems=problem_views(report, publisher, for_console=True),
        verdicts=[f"{v.candidate.text} against {v.baseline.text}. {v.sentence}." for v in verdicts],
        traces_left_out=dataset.traces_left_out,
        results_left_out=dataset.results_left_out,
        traces_sampled_out=len(dataset.traces) - len(publisher.addresses.with_page["trace"]),
    )
