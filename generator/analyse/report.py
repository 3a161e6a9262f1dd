"""The analysis of the whole input, from which the site-wide pages and the figures are made."""

from msgspec import Struct

from ..model.dataset import Dataset
from ..model.traces import Totals
from .audit.auditor import Audit
from .comparison import Comparison, compare_all
from .runs import RunReport, report_run
from .summary import Summary
from .totals import add_totals
from .usage import Usage


class Report(Struct):
    dataset: Dataset
    traces: dict[str, Summary]  # Oldest first.
    totals: Totals
    usage: Usage
    audit: Audit
    runs: list[RunReport]
    comparisons: list[Comparison]


def report_on(
    dataset: Dataset, summaries: dict[str, Summary], usage: Usage, audit: Audit
) -> Report:
    """Every attempt of `dataset` must have its outcome by now."""
    runs = [report_run(run) for run in dataset.runs]
    return Report(
        dataset=dataset,
        traces={id_: summaries[id_] for id_ in dataset.traces},
        totals=add_totals(summary.totals for summary in summaries.values()),
        usage=usage,
        audit=audit,
        runs=runs,
        comparisons=list(compare_all(runs, dataset.baseline)),
    )
