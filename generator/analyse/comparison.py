"""Two runs, paired by case: what was fixed, what broke, and whether it could be chance."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from ..model.runs import Run
from .runs import Measure, RunReport, by_case, cost, latency, score
from .statistics import Estimate, average, mean, sign_test


class Shift(Struct, frozen=True):
    """One measure, over the cases that have it in both runs."""

    before: float
    after: float
    difference: Estimate


class VersionChange(Struct, frozen=True):
    part: str
    of: str
    before: list[str]
    after: list[str]


class Comparison(Struct):
    baseline: RunReport
    candidate: RunReport
    fixed: list[str]
    regressed: list[str]
    only_in_baseline: list[str]
    only_in_candidate: list[str]
    pass_rate: Shift | None
    p_value: float
    metrics: dict[str, Shift]
    cost: Shift | None
    latency: Shift | None
    versions: list[VersionChange]


def compare_all(reports: Sequence[RunReport], baseline: Run | None) -> Iterator[Comparison]:
    """Each run that shares a case with the baseline."""
    base = next((report for report in reports if report.run is baseline), None)
    for report in reports:
        if base and report is not base and not _cases(base).keys().isdisjoint(_cases(report)):
            yield compare(base, report)


def compare(baseline: RunReport, candidate: RunReport) -> Comparison:
    before, after = baseline.passing, candidate.passing
    fixed = [case for case in after if case in before and after[case] > before[case]]
    regressed = [case for case in after if case in before and after[case] < before[case]]
    ours, theirs = _cases(baseline), _cases(candidate)

    def shift(measure: Measure) -> Shift | None:
        return _shift(*(by_case(each.run.attempts, measure) for each in (baseline, candidate)))

    return Comparison(
        baseline=baseline,
        candidate=candidate,
        fixed=fixed,
        regressed=regressed,
        only_in_baseline=[case for case in ours if case not in theirs],
        only_in_candidate=[case for case in theirs if case not in ours],
        pass_rate=_shift(before, after),
        p_value=sign_test(len(fixed), len(regressed)),
        metrics={name: found for name in candidate.metrics if (found := shift(score(name)))},
        cost=shift(cost),
        latency=shift(latency),
        versions=_version_changes(baseline.run, candidate.run),
    )


def _cases(report: RunReport) -> dict[str, None]:
    """A skipped case was not run, so it is as absent as one that is left out."""
    results = (attempt.result for attempt in report.run.attempts)
    return dict.fromkeys(result.case_id for result in results if result.verdict != "skipped")


def _shift(before: Mapping[str, float], after: Mapping[str, float]) -> Shift | None:
    paired = [case for case in after if case in before]
    difference = mean([after[case] - before[case] for case in paired])
    if difference is None:
        return None
    was, now = (average([side[case] for case in paired]) for side in (before, after))
    return Shift(was, now, difference)


def _version_changes(baseline: Run, candidate: Run) -> list[VersionChange]:
    """A tool that only one run called has not changed version, so it is left out."""
    before, after = _versions(baseline), _versions(candidate)
    return [
        VersionChange(*key, before[key], after[key])
        for key in before
        if key in after and before[key] != after[key]
    ]


def _versions(run: Run) -> dict[tuple[str, str], list[str]]:
    used: dict[tuple[str, str], list[str]] = {}
    for version in sorted({v for attempt in run.attempts for v in attempt.outcome.versions}):
        used.setdefault((version.part, version.of), []).append(version.value)
    return used
