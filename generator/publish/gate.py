"""What `spansite check` found, in words, with addresses in the site."""

import difflib
from collections.abc import Callable, Iterator
from urllib.parse import quote

from msgspec import Struct

from ..analyse.gate import FAILING, Gate, Hearing, Judgement, Ruling, State
from ..model.runs import Attempt, SpanRef
from . import formats
from .comparison import SIGNIFICANT, telling_attempts, verdict_of
from .digest import Digest
from .publisher import Publisher
from .views import Link


class GateView(Struct):
    """Only `run`, `subject` and `nearest` hold text from the input."""

    state: State
    run: Link
    name: str
    subject: str
    sentence: str
    nearest: str = ""  # The metric that a mistyped one may stand for.

    @property
    def is_failing(self) -> bool:
        return self.state in FAILING


class CaseView(Struct):
    case: Link
    run: str
    change: str
    stage: str = ""
    span: Link | None = None


class Checked(Struct):
    """The answer of `check`."""

    passed: bool
    baseline: str | None
    judged: list[str]
    not_judged: list[str]  # They share no case with the baseline, and no limit applies to them.
    gates: list[GateView]
    cases: list[CaseView]  # Those that broke or are missing.
    digest: Digest


def _share(value: float) -> str:
    return f"{value * 100:.4g}%"


def _growth(value: float) -> str:
    return f"{value * 100:+.4g}%"


def _plain(value: float) -> str:
    return f"{value:,.6g}"


# Each gate's name, how its figures are written, and why it may have none.
_WORDS: dict[Gate, tuple[str, Callable[[float], str], str]] = {
    "cases": ("Missing cases", _plain, ""),
    "balance": ("Fixed and broken", _plain, "No case has a verdict in both runs"),
    "regressed": ("Broken cases", _plain, "No case has a verdict in both runs"),
    "cost": ("Cost growth", _growth, "Too few cases have a known cost in both runs"),
    "latency": ("Latency growth", _growth, "Too few cases have a timed trace in both runs"),
    "pass_rate": ("Pass rate", _share, "The run has no verdicts"),
    "mean": ("Mean", _plain, "No result of the run has this score"),
    "quality": ("Quality", _plain, "The input holds nothing to measure it on"),
}


def checked_of(judgement: Judgement, digest: Digest, publisher: Publisher) -> Checked:
    hearings, baseline = judgement.hearings, judgement.baseline
    gates = [view for hearing in hearings for view in _gates(hearing, publisher)]
    gates += (_gate(ruling, Link("")) for ruling in judgement.quality)
    is_judged = {
        publisher.run_name(hearing.run.run): any(
            ruling.state != "not applicable" for ruling in hearing.rulings
        )
        for hearing in hearings
    }
    return Checked(
        passed=not any(gate.is_failing for gate in gates),
        baseline=publisher.run_name(baseline.run) if baseline else None,
        judged=[name for name in is_judged if is_judged[name]],
        not_judged=[name for name in is_judged if not is_judged[name]],
        gates=gates,
        cases=[view for hearing in hearings for view in _cases(hearing, publisher)],
        digest=digest,
    )


def _gates(hearing: Hearing, publisher: Publisher) -> Iterator[GateView]:
    run, comparison, name = hearing.run, hearing.comparison, publisher.screen.name
    href = publisher.addresses.run(run.run.number)
    if comparison and comparison.pass_rate:
        href = publisher.addresses.comparison(run.run.number)
    for ruling in hearing.rulings:
        view = _gate(ruling, Link(publisher.run_name(run.run), href))
        view.subject = name(view.subject)
        if ruling.gate == "balance" and comparison and comparison.pass_rate:
            view.sentence = verdict_of(comparison, publisher).sentence
            if view.is_failing and comparison.p_value > SIGNIFICANT:
                view.sentence += " (to let chance pass, set significance under [check])"
        elif ruling.gate == "mean" and ruling.state == "not measured":
            close = difflib.get_close_matches(ruling.subject, run.metrics, n=1)
            view.nearest = name("".join(close))
        yield view


def _gate(ruling: Ruling, run: Link) -> GateView:
    name, write, sentence = _WORDS[ruling.gate]
    cases = formats.count(ruling.cases, "case")
    if ruling.gate == "cases":
        sentence = (
            f"{write(ruling.value or 0)} of the baseline's {cases} absent, skipped or unscored"
        )
    elif ruling.value is not None:
        over = f" over {cases}" if ruling.cases else ""
        bound = "at most" if ruling.is_ceiling else "at least"
        sentence = f"{write(ruling.value)}{over}; must be {bound} {write(ruling.limit)}"
    return GateView(ruling.state, run, name, ruling.subject, sentence)


def _cases(hearing: Hearing, publisher: Publisher) -> Iterator[CaseView]:
    if not hearing.comparison:
        return
    run, attempts = publisher.run_name(hearing.run.run), telling_attempts(hearing.run)
    for attempt in map(attempts.__getitem__, hearing.comparison.regressed):
        view = CaseView(_case_link(attempt, publisher), run, "broke")
        for finding in attempt.outcome.findings[:1]:
            view.stage = finding.stage
            if span := finding.span:
                view.span = Link(publisher.span_title(span.name), _lasting_href(span, publisher))
        yield view
    before = telling_attempts(hearing.comparison.baseline)
    for case in hearing.missing:
        yield CaseView(_case_link(before[case], publisher), run, "missing")


def _case_link(attempt: Attempt, publisher: Publisher) -> Link:
    root = attempt.outcome.root
    href = _lasting_href(root, publisher) if root else publisher.addresses.run(attempt.run)
    return Link(publisher.case_name(attempt), href)


def _lasting_href(span: SpanRef, publisher: Publisher) -> str:
    """Through `go.html`, which finds a trace however the site is packed."""
    anchor = publisher.anchor(span.span_id, span.index, span.shares_id).removeprefix("span-")
    return f"go.html#{quote(publisher.addresses.traces[span.trace_id], '')}/{quote(anchor, '')}"
