"""One case across runs, with the differences between its traces."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from ..analyse.diff import Change, Step, first_divergence, opcodes
from ..model.runs import Attempt, SpanRef
from ..model.spans import Kind
from ..model.traces import Node
from . import formats
from .publisher import Publisher
from .screen import Screen, Text
from .verdict import VerdictView
from .views import Page

# A page shares these among its comparisons, so that it stays light however many there are.
MOST_STEPS = 1500
LONGEST_COMPARED_TEXT = 8000
_CONTEXT_WORDS = 8
_WORDS = re.compile(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+\s*|\s+")

Edit = tuple[Literal["same", "del", "ins"], str]
State = Literal["same", "changed", "added", "missing"]


class StepView(NamedTuple):
    state: State
    level: int
    kind: Kind
    name: str
    before_href: str
    after_href: str
    changes: list[tuple[str, list[Edit]]]
    is_first: bool


class DiffView(Struct):
    before: str
    after: str
    summary: str
    steps: list[StepView]
    left_out: int


class CaseView(Struct):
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
    views = [_diff(runs[a.run], runs[b.run], steps, room, publisher) for a, b, steps in diffs]
    said = "; ".join(f"{verdict.verdict} in {verdict.run.text}" for verdict in verdicts[:4])
    path = publisher.addresses.page("case", case_id)
    return Page(path, "case", name, f"{name}: {said}.", "runs", CaseView(name, verdicts, views))


def _diff(before: str, after: str, steps: list[Step], room: int, publisher: Publisher) -> DiffView:
    first = first_divergence(steps)
    states = [_state(step) for step in steps]
    counts = [f"{states.count(s):,} {s}" for s in ("changed", "added", "missing") if s in states]
    shown = list(zip(steps, states, strict=True))
    if len(shown) > room:
        changed = [pair for pair in shown if pair[1] != "same"]
        shown = changed[:room] + [pair for pair in changed[room:] if pair[0] is first]
    return DiffView(
        before,
        after,
        f"{', '.join(counts)} of {formats.count(len(steps), 'span')}"
        if counts
        else "No differences",
        [_step(step, state, step is first, publisher) for step, state in shown],
        len(steps) - len(shown),
    )


def _state(step: Step) -> State:
    if step.before and step.after:
        return "changed" if step.changes else "same"
    return "added" if step.after else "missing"


def _step(step: Step, state: State, is_first: bool, publisher: Publisher) -> StepView:
    def href(node: Node | None) -> str:
        return publisher.span_href(SpanRef.to(node)) if node else ""

    node = step.after or step.before
    assert node
    return StepView(
        state,
        step.depth + 1,
        node.span.kind,
        publisher.screen.name(node.span.name),
        href(step.before),
        href(step.after),
        [(change.aspect, _edits(change, publisher.screen)) for change in step.changes],
        is_first,
    )


def _edits(change: Change, screen: Screen) -> list[Edit]:
    sides = (change.before, change.after)
    match change.aspect:
        case "arguments" | "input" | "output":
            if not screen.show_content:
                return [("same", "differs (content withheld)")]
            before, after = (str(screen.content(side)) for side in sides)
            return _word_edits(before, after)
        case "documents":
            before, after = (", ".join(_plain(screen.document_id(d)) for d in s) for s in sides)
            return _word_edits(before, after) if before != after else [("same", "differ")]
        case "tokens":
            before, after = (f"{s[0]:,} in, {s[1]:,} out" if s else "none" for s in sides)
        case "cost":
            before, after = map(formats.usd, sides)
        case "time":
            before, after = map(formats.duration, sides)
        case "decision":
            before, after = (_plain(screen.word(side or "none")) for side in sides)
        case _:
            before, after = (screen.name(side or "none") for side in sides)
    return [("del", before), ("same", " → "), ("ins", after)]


def _plain(text: Text) -> str:
    return text if isinstance(text, str) else "withheld"


def _word_edits(before: str, after: str) -> list[Edit]:
    old, new = (_WORDS.findall(text[:LONGEST_COMPARED_TEXT]) for text in (before, after))
    edits: list[Edit] = []
    for tag, old_start, old_stop, new_start, new_stop in opcodes(old, new):
        if tag == "equal":
            same = old[old_start:old_stop]
            if len(same) > 3 * _CONTEXT_WORDS:
                same[_CONTEXT_WORDS:-_CONTEXT_WORDS] = ["… "]
            edits.append(("same", "".join(same)))
        elif tag == "delete":
            edits.append(("del", "".join(old[old_start:old_stop])))
        else:
            edits.append(("ins", "".join(new[new_start:new_stop])))
    if max(len(before), len(after)) > LONGEST_COMPARED_TEXT:
        edits.append(("same", " … (only the start is compared)"))
    return edits
