"""A run's figures. Repeats of a case are averaged first, so `n` always counts cases."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from msgspec import Struct

from ..model.results import Verdict
from ..model.runs import Attempt, Run, Stage
from ..model.traces import Totals
from .statistics import Estimate, average, mean, rate
from .totals import add_totals

Measure = Callable[[Attempt], float | None]
STAGES: tuple[Stage, ...] = get_args(Stage)

# An error is not a failure, but it is no pass either.
_PASSING: dict[Verdict, float] = {"passed": 1, "failed": 0, "errored": 0}


def passing(attempt: Attempt) -> float | None:
    return _PASSING.get(attempt.result.verdict)


def score(name: str) -> Measure:
    return lambda attempt: attempt.result.scores.get(name)


def cost(attempt: Attempt) -> float | None:
    """Unknown if any call is unpriced: a part of the cost would pass for a saving."""
    totals = attempt.outcome.totals
    return totals.cost_usd if totals and not totals.unpriced_calls else None


def latency(attempt: Attempt) -> float | None:
    return attempt.outcome.duration_ns


def by_case(attempts: Iterable[Attempt], measure: Measure) -> dict[str, float]:
    repeats: dict[str, list[float]] = {}
    for attempt in attempts:
        if (value := measure(attempt)) is not None:
            repeats.setdefault(attempt.result.case_id, []).append(value)
    return {case: average(values) for case, values in repeats.items()}


def pass_rate(attempts: Iterable[Attempt]) -> Estimate | None:
    return rate(list(by_case(attempts, passing).values()))


def mean_of(attempts: Iterable[Attempt], measure: Measure) -> Estimate | None:
    return mean(list(by_case(attempts, measure).values()))


def stage_of(attempt: Attempt) -> Stage | None:
    return attempt.outcome.findings[0].stage if attempt.result.verdict == "failed" else None


class RunReport(Struct):
    run: Run
    verdicts: Counter[Verdict]
    linked: int
    passing: dict[str, float]  # By case. Empty for a run that gives scores but no verdicts.
    pass_rate: Estimate | None
    metrics: dict[str, Estimate]
    unscored: dict[str, int]
    failures: dict[Stage, list[Attempt]]
    totals: Totals
    durations_ns: list[int]  # Sorted.

    @property
    def flaky(self) -> list[str]:
        return [case for case, share in self.passing.items() if 0 < share < 1]


def report_run(run: Run) -> RunReport:
    attempts = run.attempts
    verdicts = Counter(attempt.result.verdict for attempt in attempts)
    only_errors_judged = verdicts["unscored"] and not verdicts["passed"] + verdicts["failed"]
    shares = {} if only_errors_judged else by_case(attempts, passing)
    names = dict.fromkeys(name for attempt in attempts for name in attempt.result.scores)
    metrics = {name: found for name in names if (found := mean_of(attempts, score(name)))}
    failures: dict[Stage, list[Attempt]] = {stage: [] for stage in STAGES}
    for attempt in attempts:
        if stage := stage_of(attempt):
            failures[stage].append(attempt)
    executions = _executions(attempts)
    return RunReport(
        run=run,
        verdicts=verdicts,
        linked=sum(attempt.outcome.root is not None for attempt in attempts),
        passing=shares,
        pass_rate=rate(list(shares.values())),
        metrics=metrics,
        unscored={n: sum(a.result.scores.get(n) is None for a in attempts) for n in metrics},
        failures=failures,
        totals=add_totals(a.outcome.totals for a in executions if a.outcome.totals),
        durations_ns=sorted(d for a in executions if (d := a.outcome.duration_ns) is not None),
    )


def _executions(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Results that judge the same execution pay for it once."""
    return list({a.outcome.root: a for a in attempts if a.outcome.root}.values())
