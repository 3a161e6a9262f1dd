"""The gates of `spansite check`. A gate that cannot be measured fails, and says so."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, isclose
from typing import Literal

from msgspec import Struct

from ..model.problems import SpansiteError
from ..settings import Check, QualityName
from .comparison import Comparison, Shift, compare
from .runs import RunReport

Gate = Literal["cases", "balance", "regressed", "cost", "latency", "pass_rate", "mean", "quality"]
State = Literal["passed", "failed", "not measured", "not applicable"]
FAILING: tuple[State, ...] = ("failed", "not measured")

# A failed call has no price, so a few cases may lack a cost. More could hide a dearer model.
LEAST_COVERAGE = 0.9
_NEED_A_BASELINE = ("significance", "max_regressed", "max_cost_growth", "max_latency_growth")
_NAME_THE_BASELINE = "Name the baseline with --baseline RUN"


class Ruling(Struct, frozen=True):
    gate: Gate
    state: State
    value: float | None = None
    limit: float = 0
    is_ceiling: bool = True
    subject: str = ""  # The metric or the quality figure.
    cases: int = 0  # How many the value is over.


class Hearing(Struct):
    """The rulings on one run. `comparison` is None if the run is not held to the baseline."""

    run: RunReport
    comparison: Comparison | None
    missing: list[str]
    rulings: list[Ruling]


class Judgement(Struct):
    baseline: RunReport | None
    hearings: list[Hearing]
    quality: list[Ruling]


def judge(
    runs: Sequence[RunReport],
    baseline: RunReport | None,
    quality: Mapping[QualityName, float | None],
    limits: Check,
) -> Judgement:
    others = [run for run in runs if run is not baseline]
    _refuse_if_incomplete(baseline, others, limits)
    # Runs of other cases belong to another eval. If there are only those, the cases are gone.
    rivals = [run for run in others if _share_a_case(baseline, run)] or others
    hearings = []
    for run in others:
        hearing = Hearing(run, None, [], list(_run_limits(run, limits)))
        if baseline and run in rivals:
            hearing.comparison, hearing.missing = compare(baseline, run), _missing(baseline, run)
            hearing.rulings[:0] = _against(hearing.comparison, hearing.missing, limits)
        hearings.append(hearing)
    _excuse_other_evals(hearings)
    of_traces = [
        _limit("quality", quality.get(name), limit, name == "sensitive_values", name)
        for name, limit in limits.quality.items()
    ]
    _refuse_if_idle(baseline, [*of_traces, *(r for each in hearings for r in each.rulings)])
    return Judgement(baseline, hearings, of_traces)


def _refuse_if_incomplete(
    baseline: RunReport | None, others: Sequence[RunReport], limits: Check
) -> None:
    if baseline and not others:
        raise SpansiteError(
            "There is nothing to check: the baseline is the only run. "
            "Add the results of the run to compare with it."
        )
    for name in () if baseline else _NEED_A_BASELINE:
        if getattr(limits, name) is not None:
            raise SpansiteError(f"check.{name} needs two runs. {_NAME_THE_BASELINE}.")
    if not others and (limits.min_pass_rate is not None or limits.min_mean or limits.max_mean):
        raise SpansiteError("[check] sets limits on eval results, but the input holds none.")


def _refuse_if_idle(baseline: RunReport | None, rulings: Sequence[Ruling]) -> None:
    """That no case is missing does not show that any went well."""
    if not any(r.state in FAILING or (r.state == "passed" and r.gate != "cases") for r in rulings):
        advice = "The runs have no verdicts to compare" if baseline else _NAME_THE_BASELINE
        raise SpansiteError(
            f"There is nothing to check. {advice}{', so' if baseline else ', or'} "
            "set limits under [check] in the settings."
        )


def _share_a_case(baseline: RunReport | None, run: RunReport) -> bool:
    return baseline is not None and not _named(baseline).isdisjoint(_named(run))


def _named(report: RunReport) -> set[str]:
    return {attempt.result.case_id for attempt in report.run.attempts}


def _standing(report: RunReport) -> dict[str, int]:
    """How much the run says of each case: that it ran (1), its scores (2), or a verdict (3)."""
    standing: dict[str, int] = {}
    for result in (attempt.result for attempt in report.run.attempts):
        if result.verdict != "skipped":
            is_scored = any(score is not None for score in result.scores.values())
            standing[result.case_id] = max(1 + is_scored, standing.get(result.case_id, 0))
    return standing | dict.fromkeys(report.passing, 3)


def _missing(baseline: RunReport, run: RunReport) -> list[str]:
    """A case that is skipped or no longer judged can hide a regression as well as an absent one."""
    after = _standing(run)
    return [case for case, before in _standing(baseline).items() if after.get(case, 0) < before]


def _against(comparison: Comparison, missing: list[str], limits: Check) -> Iterator[Ruling]:
    expected = len(_standing(comparison.baseline))
    yield _limit("cases", len(missing), 0, cases=expected)

    broken, paired = len(comparison.regressed), comparison.pass_rate is not None
    is_real = limits.significance is None or comparison.p_value <= limits.significance
    if paired:
        is_worse = broken > len(comparison.fixed) and is_real
        yield Ruling("balance", "failed" if is_worse else "passed")
    else:
        yield Ruling("balance", "not applicable" if limits.significance is None else "not measured")

    if limits.max_regressed is not None:
        yield _limit("regressed", broken if paired else None, limits.max_regressed)
    shared = expected - len(comparison.only_in_baseline)
    if limits.max_cost_growth is not None:
        yield _growth("cost", comparison.cost, shared, limits.max_cost_growth)
    if limits.max_latency_growth is not None:
        yield _growth("latency", comparison.latency, shared, limits.max_latency_growth)


def _growth(gate: Gate, shift: Shift | None, shared: int, limit: float) -> Ruling:
    cases = shift.difference.n if shift else 0
    if shift is None or cases < LEAST_COVERAGE * shared:
        return _limit(gate, None, limit, cases=cases)
    from_nothing = inf if shift.after else 0
    growth = shift.after / shift.before - 1 if shift.before else from_nothing
    return _limit(gate, growth, limit, cases=cases)


def _run_limits(run: RunReport, limits: Check) -> Iterator[Ruling]:
    if limits.min_pass_rate is not None:
        value, cases = (run.pass_rate.value, run.pass_rate.n) if run.pass_rate else (None, 0)
        yield _limit("pass_rate", value, limits.min_pass_rate, False, cases=cases)
    for is_ceiling, by_metric in ((False, limits.min_mean), (True, limits.max_mean)):
        for name, limit in by_metric.items():
            mean = run.metrics.get(name)
            value, cases = (mean.value, mean.n) if mean else (None, 0)
            yield _limit("mean", value, limit, is_ceiling, name, cases)


def _excuse_other_evals(hearings: Sequence[Hearing]) -> None:
    """A run of other cases than those that a limit was measured on need not have its metric."""
    measured: dict[tuple[Gate, str], set[str]] = {}
    for hearing in hearings:
        for ruling in hearing.rulings:
            if ruling.value is not None:
                measured.setdefault((ruling.gate, ruling.subject), set()).update(
                    _named(hearing.run)
                )
    for hearing in hearings:
        for at, ruling in enumerate(() if hearing.comparison else hearing.rulings):
            elsewhere = measured.get((ruling.gate, ruling.subject))
            if elsewhere and elsewhere.isdisjoint(_named(hearing.run)):
                hearing.rulings[at] = Ruling(ruling.gate, "not applicable", subject=ruling.subject)


def _limit(
    gate: Gate,
    value: float | None,
    limit: float,
    is_ceiling: bool = True,
    subject: str = "",
    cases: int = 0,
) -> Ruling:
    state: State = "not measured"
    if value is not None:
        is_within = value <= limit if is_ceiling else value >= limit
        state = "passed" if is_within or isclose(value, limit, abs_tol=1e-12) else "failed"
    return Ruling(gate, state, value, limit, is_ceiling, subject, cases)
