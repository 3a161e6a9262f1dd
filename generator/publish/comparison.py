"""A run against the baseline: the verdict in plain words first, then the cases behind it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ..analyse.comparison import Comparison, Shift
from ..analyse.runs import RunReport
from ..model.runs import Attempt
from . import formats
from .cases import FINDING_COLUMNS, finding_cells, verdict_cell
from .publisher import Publisher
from .views import (
    Cell,
    Grid,
    GridRow,
    Link,
    Page,
    Table,
    Tone,
    columns,
    grid,
    table,
    without_empty_columns,
)

SIGNIFICANT = 0.05
MOST_CASES = 20


class Verdict(Struct):
    baseline: Link
    candidate: Link
    sentence: str
    tone: Tone
    href: str


class ComparisonView(Struct):
    verdict: Verdict
    paired: str
    regressed: Table
    fixed: Table
    unmatched: Table
    shifts: Table
    versions: Table
    changed: Grid | None  # Where the tables above cannot hold every case.


def verdict_of(comparison: Comparison, publisher: Publisher) -> Verdict:
    fixed, broke, p = len(comparison.fixed), len(comparison.regressed), comparison.p_value
    tone: Tone = ""
    if comparison.pass_rate is None:
        sentence = "No verdicts to compare, only scores"
    elif not fixed and not broke:
        sentence = "No case changed its verdict"
    else:
        if p <= SIGNIFICANT:
            tone = "good" if fixed > broke else "bad"
        reading = {"good": "a real gain", "bad": "a real drop"}.get(tone, "could be chance")
        sentence = f"Fixed {fixed:,}, broke {broke:,}: {reading}, {formats.p_value(p)}"
    baseline, candidate = (
        publisher.run_link(side.run) for side in (comparison.baseline, comparison.candidate)
    )
    href = publisher.addresses.comparison(comparison.candidate.run.number)
    return Verdict(baseline, candidate, sentence, tone, href)


def telling_attempts(run: RunReport) -> dict[str, Attempt]:
    """Of each case's repeats, the first that went wrong, or else the first."""
    chosen: dict[str, Attempt] = {}
    for attempt in run.run.attempts:
        first = chosen.setdefault(attempt.result.case_id, attempt)
        if attempt.outcome.findings and not first.outcome.findings:
            chosen[attempt.result.case_id] = attempt
    return chosen


def comparison_page(comparison: Comparison, publisher: Publisher) -> Page:
    verdict = verdict_of(comparison, publisher)
    before, after = map(telling_attempts, (comparison.baseline, comparison.candidate))

    def row(case: str, blamed: dict[str, Attempt]) -> list[Cell]:
        sides = (side.get(case) for side in (before, after))
        return [
            Cell(publisher.case_name(blamed[case]), href=publisher.case_href(blamed[case])),
            *(verdict_cell(a, publisher.attempt_href(a)) if a else Cell("absent") for a in sides),
            *finding_cells(blamed[case], publisher),
        ]

    heads = [*columns("#Case", "Before", "After"), *FINDING_COLUMNS]
    groups = {
        "regressed": [row(case, after) for case in comparison.regressed],
        "fixed": [row(case, before) for case in comparison.fixed],
        "unmatched": [row(case, before) for case in comparison.only_in_baseline]
        + [row(case, after) for case in comparison.only_in_candidate],
    }

    def first_rows(change: str) -> Table:
        rows = groups[change]
        more = Link(f"All {len(rows):,}", f"{verdict.href}?change={change}#changed")
        shown = [list(cells) for cells in rows[:MOST_CASES]]
        return table(change, heads, shown, more if len(rows) > MOST_CASES else None)

    regressed, fixed, unmatched = map(first_rows, groups)
    every = None
    if regressed.more or fixed.more or unmatched.more:
        rows = [GridRow(r, [f"change={change}"]) for change, found in groups.items() for r in found]
        kept = without_empty_columns(heads, (each.cells for each in rows))
        every = grid("changed", kept, rows, primary=("change",))

    paired = comparison.pass_rate.difference.n if comparison.pass_rate else 0
    view = ComparisonView(
        verdict=verdict,
        paired=formats.count(paired, "case") if paired else "",
        regressed=regressed,
        fixed=fixed,
        unmatched=unmatched,
        shifts=shifts_table(comparison, publisher),
        versions=_versions(comparison, publisher),
        changed=every,
    )
    title = f"{verdict.candidate.text} against {verdict.baseline.text}"
    return Page(verdict.href, "comparison", title, f"{verdict.sentence}.", "runs", view)


def shifts_table(comparison: Comparison, publisher: Publisher) -> Table:
    def row(
        name: str, shift: Shift, level: Callable[[float], str], change: Callable[[float], str]
    ) -> list[Cell]:
        difference = shift.difference
        interval: Sequence[float] = difference.interval or ()
        return [
            Cell(name),
            Cell(level(shift.before)),
            Cell(level(shift.after)),
            Cell(formats.signed(change(difference.value))),
            Cell(" to ".join(formats.signed(change(end)) for end in interval)),
            Cell(f"{difference.n:,}"),
        ]

    measures = [
        ("Pass rate", comparison.pass_rate, formats.percent, formats.points),
        *(
            (publisher.screen.name(name), shift, formats.number, formats.number)
            for name, shift in comparison.metrics.items()
        ),
        ("Cost a case", comparison.cost, formats.usd, formats.usd),
        ("Latency", comparison.latency, formats.duration, formats.duration),
    ]
    rows = [row(name, shift, level, change) for name, shift, level, change in measures if shift]
    heads = columns("Measure", ">Before", ">After", ">Change", ">95% interval", ">Pairs")
    return table("paired differences", heads, rows)


def _versions(comparison: Comparison, publisher: Publisher) -> Table:
    name = publisher.screen.name
    rows = [
        [
            Cell(change.part.capitalize(), note=name(change.of)),
            *(Cell(name(", ".join(side))) for side in (change.before, change.after)),
        ]
        for change in comparison.versions
    ]
    return table("versions", columns("What", "Before", "After"), rows)
