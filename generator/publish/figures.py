"""The figures: what `stats --json` prints, `summary.json` holds and the Python API returns."""

from msgspec import Struct, json

from ..analyse.comparison import Comparison
from ..analyse.report import Report
from ..analyse.runs import RunReport
from ..settings import QualityName
from .addresses import public_names
from .measures import QualityFigure, quality_figures
from .publisher import Publisher


class MetricFigures(Struct, frozen=True):
    mean: float
    stderr: float | None
    cases: int
    unscored: int


class RunFigures(Struct, frozen=True):
    name: str
    results: int
    passed: int
    failed: int
    errored: int
    skipped: int
    linked: int
    pass_rate: float | None
    pass_rate_interval: tuple[float, float] | None
    cost_usd: float | None
    metrics: dict[str, MetricFigures]
    failures_by_stage: dict[str, int]


class ComparisonFigures(Struct, frozen=True):
    baseline: str
    candidate: str
    paired: int
    fixed: int
    regressed: int
    difference: float | None
    stderr: float | None
    p_value: float
    only_in_baseline: int
    only_in_candidate: int


class Figures(Struct, frozen=True):
    traces: int
    spans: int
    model_calls: int
    tool_calls: int
    truncated_calls: int
    traces_with_error: int
    input_tokens: int
    cached_input_tokens: int
    output_tokens: int
    cost_usd: float | None
    unpriced_calls: int
    runs: list[RunFigures]
    comparisons: list[ComparisonFigures]
    quality: dict[QualityName, QualityFigure]

    def to_json(self) -> bytes:
        return json.format(json.encode(self)) + b"\n"


def figures_of(report: Report, publisher: Publisher) -> Figures:
    totals = report.totals
    return Figures(
        traces=len(report.traces),
        spans=totals.spans,
        model_calls=totals.model_calls,
        tool_calls=totals.tool_calls,
        truncated_calls=totals.truncated_calls,
        traces_with_error=sum(trace.totals.errors > 0 for trace in report.traces.values()),
        input_tokens=totals.input_tokens,
        cached_input_tokens=totals.cached_input_tokens,
        output_tokens=totals.output_tokens,
        cost_usd=_dollars(totals.cost_usd),
        unpriced_calls=totals.unpriced_calls,
        runs=[_run(run, publisher) for run in report.runs],
        comparisons=[_comparison(comparison, publisher) for comparison in report.comparisons],
        quality=quality_figures(report.audit),
    )


def _run(report: RunReport, publisher: Publisher) -> RunFigures:
    names = public_names(report.metrics, publisher.screen.name, "metric")
    return RunFigures(
        name=publisher.run_name(report.run),
        results=len(report.run.attempts),
        passed=report.verdicts["passed"],
        failed=report.verdicts["failed"],
        errored=report.verdicts["errored"],
        skipped=report.verdicts["skipped"],
        linked=report.linked,
        pass_rate=report.pass_rate.value if report.pass_rate else None,
        pass_rate_interval=report.pass_rate.interval if report.pass_rate else None,
        cost_usd=_dollars(report.totals.cost_usd),
        metrics={
            names[name]: MetricFigures(mean.value, mean.stderr, mean.n, report.unscored[name])
            for name, mean in report.metrics.items()
        },
        failures_by_stage={stage: len(failed) for stage, failed in report.failures.items()},
    )


def _comparison(comparison: Comparison, publisher: Publisher) -> ComparisonFigures:
    difference = comparison.pass_rate.difference if comparison.pass_rate else None
    return ComparisonFigures(
        baseline=publisher.run_name(comparison.baseline.run),
        candidate=publisher.run_name(comparison.candidate.run),
        paired=difference.n if difference else 0,
        fixed=len(comparison.fixed),
        regressed=len(comparison.regressed),
        difference=difference.value if difference else None,
        stderr=difference.stderr if difference else None,
        p_value=comparison.p_value,
        only_in_baseline=len(comparison.only_in_baseline),
        only_in_candidate=len(comparison.only_in_candidate),
    )


def _dollars(usd: float | None) -> float | None:
    return None if usd is None else round(usd, 10)
