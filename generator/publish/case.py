"""One case across runs, with the differences between its traces."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from ..analyse.diff import Change, Step, first_divergence
from ..model.runs import Attempt
from ..model.spans import Kind
from . import formats
from .edits import Edit, word_edits
from .publisher import Publisher
from .screen import Screen, Text
from .verdict import VerdictView
from .views import Link, Page

# A page shares these among its comparisons, so that it stays light however many there are.
MOST_STEPS = 1500
_TEXTS = ("arguments", "input", "output")

State = Literal["same", "changed", "added", "missing"]


class StepView(Struct, gc=False):
    state: State
    level: int
    kind: Kind
    name: str
    before: str  # Its fragment in each trace's address.
    after: str
    notes: str
    texts: list[tuple[str, list[Edit]]]
    is_first: bool


class DiffView(Struct):
    before: Link  # Each run's name, with the address of its trace.
    after: Link
    summary: str
    steps: list[tuple[Any, ...]]  # Of `StepView`, which its template unpacks.
    left_out: int


class CaseView(Struct):
    noun: str  # Empty if the name says it.
    name: str
    attempts: list[VerdictView]
    diffs: list[DiffView]


def case_page(
    case_id: str,
    verdicts: list[VerdictView],
    diffs: Sequence[tuple[Attempt, Attempt, list[Step]]],
    publisher: Publisher,
) -> Page:
    name, runs = publisher.addresses.cases[case_id], publisher.addresses.runs
    room = max(MOST_STEPS // max(len(diffs), 1), 20)

    def side(attempt: Attempt) -> Link:
        return Link(runs[attempt.run], publisher.trace_href(attempt.trace_id))

    views = [_diff(side(a), side(b), steps, room, publisher) for a, b, steps in diffs]
    said = "; ".join(f"{verdict.verdict} in {verdict.run.text}" for verdict in verdicts[:4])
    path = publisher.addresses.page("case", case_id)
    view = CaseView("" if name.startswith("case") else "Case", name, verdicts, views)
    return Page(path, "case", name, f"{name}: {said}.", "runs", view)


def _diff(
    before: Link, after: Link, steps: list[Step], room: int, publisher: Publisher
) -> DiffView:
    first = first_divergence(steps)
    states = [_state(step) for step in steps]
    counts = [f"{states.count(s):,} {s}" for s in ("changed", "added", "missing") if s in states]
    shown = list(zip(steps, states, strict=True))
    if len(shown) > room:
        changed = [pair for pair in shown if pair[1] != "same"]
        shown = changed[:room] + [pair for pair in changed[room:] if pair[0] is first]
    olds = iter(publisher.fragments([step.before for step, _ in shown if step.before]))
    news = iter(publisher.fragments([step.after for step, _ in shown if step.after]))
    views = []
    for step, state in shown:
        links = next(olds) if step.before else "", next(news) if step.after else ""
        views.append(astuple(_step(step, state, step is first, links, publisher.screen)))
    return DiffView(
        before,
        after,
        f"{', '.join(counts)} of {formats.count(len(steps), 'step')}"
        if counts
        else "No differences",
        views,
        len(steps) - len(shown),
    )


def _state(step: Step) -> State:
    if step.before and step.after:
        return "changed" if step.changes else "same"
    return "added" if step.after else "missing"


def _step(
    step: Step, state: State, is_first: bool, links: tuple[str, str], screen: Screen
) -> StepView:
    node = step.after or step.before
    assert node
    notes: list[str] = []
    texts: list[tuple[str, list[Edit]]] = []
    if state in ("added", "missing") and (below := node.stop - node.index - 1):
        notes.append(f"with {formats.count(below, 'span')} below it")
    for change in step.changes:
        if change.aspect == "documents":
            texts.append((change.aspect, _document_edits(change, screen)))
        elif change.aspect not in _TEXTS:
            notes.append(_note(change, screen))
        elif screen.show_content:
            before, after = (str(screen.content(side)) for side in (change.before, change.after))
            texts.append((change.aspect, word_edits(before, after)))
        else:
            notes.append(f"different {change.aspect}")
    name = screen.span_name(node.span)
    return StepView(
        state, step.depth + 1, node.span.kind, name, *links, " · ".join(notes), texts, is_first
    )


def _note(change: Change, screen: Screen) -> str:
    sides = (change.before, change.after)
    match change.aspect:
        case "tokens":
            before, after = (f"{s[0]:,} + {s[1]:,}" if s else "none" for s in sides)
        case "cost":
            before, after = map(formats.usd, sides)
        case "time":
            before, after = map(formats.duration, sides)
        case "decision":
            before, after = (_plain(screen.word(side or "none")) for side in sides)
        case _:
            before, after = (screen.name(side or "none") for side in sides)
    return f"{change.aspect} {before} → {after}"


def _document_edits(change: Change, screen: Screen) -> list[Edit]:
    before, after = dict.fromkeys(change.before), dict.fromkeys(change.after)
    lost, gained = (
        ", ".join(_plain(screen.document_id(id_)) for id_ in ours if id_ not in theirs)
        for ours, theirs in ((before, after), (after, before))
    )
    kept = f"{len(before.keys() & after.keys()):,} kept" if lost or gained else "reordered"
    edits: list[Edit] = [("del", lost), ("ins", gained), ("same", f" {kept}")]
    return [edit for edit in edits if edit[1]]


def _plain(text: Text) -> str:
    return text if isinstance(text, str) else "withheld"
