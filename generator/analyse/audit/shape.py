"""The checks of a trace's shape: its tree, and whether each step has a span of its own."""

import re
from collections import Counter

from ...model.spans import Kind
from ...model.traces import Flaw
from ..sampling import is_high_risk
from .subject import Subject
from .tally import Measured, Miss

_ROOT_FLAWS: dict[Flaw, str] = {
    "missing_parent": "its parent is missing",
    "extra_root": "a second root",
    "parent_cycle": "its parents form a cycle",
}
_TREE_FLAWS: dict[Flaw, str] = {**_ROOT_FLAWS, "repeated_id": "two spans share an id"}
_LOSSES: dict[Flaw, str] = {
    "missing_parent": _ROOT_FLAWS["missing_parent"],
    "dropped_data": "the SDK dropped attributes, events or links",
}
_DECISIONS: dict[str, Kind] = {"policy_decision": "policy", "approval_result": "approval"}
_WORK = frozenset({"workflow", "agent", "model", "tool", "retrieval"})
_CALLBACK = re.compile(r"callback|webhook", re.IGNORECASE)
_THRESHOLD = re.compile(r"\bot=(?:[^,]*;)?th:")


def parent_child_validity(subject: Subject) -> Measured:
    return _free_of(_TREE_FLAWS, subject)


def single_root(subject: Subject) -> Measured:
    return _free_of(_ROOT_FLAWS, subject)


def export_loss(subject: Subject) -> Measured:
    return _free_of(_LOSSES, subject)


def _free_of(flaws: dict[Flaw, str], subject: Subject) -> Measured:
    """The trace counts once, by its first such span."""
    found = [(node, flaws[f]) for node in subject.flawed for f in node.flaws if f in flaws]
    return 1, found[:1]


def model_spans(subject: Subject) -> Measured:
    """Tokens that no model call accounts for were spent by a call that has no span."""
    hidden = [
        (node, "tokens with no model span")
        for node in subject.judged
        if node.span.usage and node.span.kind not in ("model", "embedding", "rerank")
        if not node.uncounted and (node.span.usage.input or node.span.usage.output)
    ]
    return len(subject.of_kind["model"]) + len(hidden), hidden


def tool_spans(subject: Subject) -> Measured:
    models, ask = subject.of_kind["model"], subject.vocabulary.asked_tools
    asked = [(node, call) for node in models for call in ask(node.span)]
    if not asked:
        return 0, ()
    ran = [node.span.facts for node in subject.nodes if node.span.kind != "model"]
    ids = {facts["tool_call_id"] for facts in ran if "tool_call_id" in facts}
    claimed = ids.intersection(call.call_id for _, call in asked)
    spare = Counter(f.get("tool_name") for f in ran if f.get("tool_call_id") not in claimed)
    # A refused call never runs, and the last answer's call may be only its structured output.
    was_stopped = any(node.span.status in ("denied", "cancelled") for node in subject.nodes)
    last = max(models, key=lambda node: node.span.start_ns or 0)

    found, misses = 0, list[Miss]()
    for node, call in asked:
        if call.call_id in claimed:
            found += 1
        elif spare[call.name]:
            spare[call.name] -= 1
            found += 1
        elif not was_stopped and node is not last:
            misses.append((node, "it asked for a tool call that has no span"))
    return found + len(misses), misses


def policy_spans(subject: Subject) -> Measured:
    kinds, high_risk = subject.of_kind, subject.settings.sampling.high_risk
    own = len(kinds["policy"]) + len(kinds["approval"])
    misses: list[Miss] = [
        (node, f"a decision with no {kind} span")
        for fact, kind in _DECISIONS.items()
        if fact in subject.facts and not kinds[kind]
        for node in subject.judged
        if fact in node.span.facts
    ]
    if not own:
        misses += [
            (node, "a high-risk tool with no policy or approval span")
            for node in kinds["tool"]
            if "tool_risk" in node.span.facts
            and is_high_risk(node.span.facts["tool_risk"], high_risk)
        ]
    return own + len(misses), misses


def queue_wait(subject: Subject) -> Measured:
    nodes, waits = subject.nodes, subject.of_kind["queue"]
    if not waits:
        consumers = [node for node in nodes if node.span.otel_kind == "consumer"]
        return len(consumers), [(node, "a consumer with no queue span") for node in consumers]
    # Work may be the child of its wait, so long as the wait has ended by then.
    overlapping = {
        wait.index: wait
        for node in nodes
        if node.span.kind in _WORK and node.parent is not None
        if (wait := nodes[node.parent]).span.kind == "queue"
        and 0 < (node.span.end_ns or 0) <= (wait.span.end_ns or 0)
    }
    return len(waits), [(wait, "the wait includes the work") for wait in overlapping.values()]


def callbacks(subject: Subject) -> Measured:
    span = subject.root.span
    if span.links:
        return 1, ()
    if _CALLBACK.search(span.name) and not span.parent_id:
        return 1, [(subject.root, "a callback with no link")]
    return 0, ()


def sampling_decisions(subject: Subject) -> Measured:
    state = subject.root.span.trace_state
    is_recorded = "sampling_decision" in subject.facts or _THRESHOLD.search(state)
    return 1, () if is_recorded else [(subject.root, "no sampling decision")]


def tenancy(subject: Subject) -> Measured:
    absent = [f"no {fact}" for fact in ("tenant", "environment") if fact not in subject.facts]
    return 1, [(subject.root, ", ".join(absent))] if absent else ()
