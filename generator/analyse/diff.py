"""Two traces of one case, aligned span by span. Ids and timing jitter are not differences."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, Literal

from msgspec import Struct

from ..model.content import Content, Message
from ..model.spans import Kind, Span
from ..model.traces import Node
from ..normalise import Vocabulary
from .alignment import stretches

Aspect = Literal[
    "status", "decision", "finish", "documents", "arguments", "output",
    "input", "model", "version", "tokens", "cost", "time",
]  # fmt: skip
Pair = tuple[Node | None, Node | None]

# What the agent did, as against how it was set up and what that cost.
_BEHAVIOUR: set[Aspect] = {"status", "decision", "finish", "documents", "arguments", "output"}

# A change in time counts only if it is both this many times and this long.
JITTER_FACTOR = 2
JITTER_NS = 500_000_000


class Change(Struct, gc=False):
    aspect: Aspect
    before: Any
    after: Any


class Step(Struct, gc=False):
    before: Node | None
    after: Node | None
    depth: int
    changes: list[Change]


def diff(before: Sequence[Node], after: Sequence[Node], vocabulary: Vocabulary) -> list[Step]:
    """Each side is a trace or a subtree. The steps are in pre-order.

    A span that only one side has is one step, which stands for all below it too.
    """
    ours, theirs = _children(before), _children(after)
    steps: list[Step] = []
    roots = _align(ours[None], theirs[None], known_by_name=("tool",))
    pending = [(pair, 0) for pair in reversed(roots)]
    while pending:
        (old, new), depth = pending.pop()
        steps.append(Step(old, new, depth, _changes(old, new, vocabulary) if old and new else []))
        if old and new and (old.index in ours or new.index in theirs):
            pairs = _align(ours.get(old.index, []), theirs.get(new.index, []))
            pending += [(pair, depth + 1) for pair in reversed(pairs)]
    return steps


def first_divergence(steps: Sequence[Step]) -> Step | None:
    """A parent ends after its children, so their differences come before its own."""
    changed = [s for s in steps if any(change.aspect in _BEHAVIOUR for change in s.changes)]
    changed += [step for step in steps if not (step.before and step.after)]
    place = {id(step): index for index, step in enumerate(steps)}

    def is_consequence(step: Step) -> bool:
        node = step.before and step.after
        return bool(node and node.stop > node.index + 1 and node.span.kind != "tool")

    return min(changed, key=lambda step: (is_consequence(step), place[id(step)]), default=None)


def _children(nodes: Sequence[Node]) -> dict[int | None, list[Node]]:
    children: dict[int | None, list[Node]] = {}
    for node in nodes:
        children.setdefault(None if node.depth == nodes[0].depth else node.parent, []).append(node)
    return children


def _role(span: Span) -> tuple[str, str]:
    """A model call is the same step whichever model served it."""
    return span.kind, "" if span.kind == "model" else span.name


def _align(
    before: list[Node], after: list[Node], known_by_name: tuple[Kind, ...] = ("tool", "agent")
) -> list[Pair]:
    """Steps that were given the same input anchor the alignment; roles align the gaps."""
    are_alone = len(before) == len(after) == 1
    if are_alone and before[0].span.kind == after[0].span.kind not in known_by_name:
        return [(before[0], after[0])]
    if not before or not after:
        return _unpaired(before, after)
    old, old_keys = _in_settled_order(before)
    new, new_keys = _in_settled_order(after)
    pairs: list[Pair] = []
    for anchored, olds, news in stretches(old_keys, new_keys):
        if anchored:
            pairs += zip(old[olds], new[news], strict=True)
            continue
        roles = [[key[0] for key in keys] for keys in (old_keys[olds], new_keys[news])]
        old_gap, new_gap = old[olds], new[news]
        for same, ours, theirs in stretches(*roles):
            if same:
                pairs += zip(old_gap[ours], new_gap[theirs], strict=True)
            else:
                pairs += _unpaired(old_gap[ours], new_gap[theirs])
    return pairs


def _unpaired(missing: list[Node], added: list[Node]) -> list[Pair]:
    return [*zip(missing, repeat(None)), *zip(repeat(None), added)]


def _in_settled_order(siblings: list[Node]) -> tuple[list[Node], list[tuple[tuple[str, str], str]]]:
    """Which of two parallel calls started first is jitter, so those are put in one order."""
    placed, wave, wave_end = [], 0, 0
    for node in siblings:
        span = node.span
        if span.start_ns is None or span.start_ns >= wave_end:
            wave += 1
        wave_end = max(wave_end, span.end_ns or 0)
        placed.append((wave, (_role(span), span.raw_input), node.index, node))
    placed.sort()
    return [each[3] for each in placed], [each[1] for each in placed]


def _changes(old: Node, new: Node, vocabulary: Vocabulary) -> list[Change]:
    before, after = _settings(old), _settings(new)
    changes = [Change(key, was, after[key]) for key, was in before.items() if was != after[key]]
    if old.span.raw_input != new.span.raw_input or old.span.raw_output != new.span.raw_output:
        before, after = (_said(n.span, vocabulary.content(n.span)) for n in (old, new))
        changes += [
            Change(key, was, after[key]) for key, was in before.items() if was != after[key]
        ]
    if not (old.span.raw_input or new.span.raw_input):
        was, now = (node.span.facts.get("tool_arguments_hash") for node in (old, new))
        if was and now and was != now:
            changes.append(Change("arguments", was, now))
    took, takes = _time(old.span), _time(new.span)
    if took is not None and takes is not None:
        shorter, longer = sorted((took, takes))
        if longer - shorter > JITTER_NS and longer > shorter * JITTER_FACTOR:
            changes.append(Change("time", took, takes))
    return changes


def _settings(node: Node) -> dict[Aspect, Any]:
    span, facts = node.span, node.span.facts
    return {
        "status": "ok" if span.status == "unset" else span.status,
        "decision": facts.get("policy_decision") or facts.get("approval_result"),
        "finish": span.finish,
        "model": facts.get("model"),
        "version": facts.get("prompt_version")
        or facts.get("tool_version")
        or facts.get("policy_version")
        or facts.get("agent_version"),
        "tokens": (span.usage.input, span.usage.output) if span.usage else None,
        "cost": node.cost.usd if node.cost else None,
    }


def _said(span: Span, content: Content) -> dict[Aspect, Any]:
    """Of a model's input, only what is new: its history has been compared already."""
    messages = content.input_messages
    answered = max((i for i, m in enumerate(messages) if m.role == "assistant"), default=-1)
    given = _text(messages[answered + 1 :]) or content.input
    named = [document.id for document in content.documents if document.id]
    output = _text(content.output_messages) or content.output
    return {
        "documents": named,
        "arguments": given if span.kind in ("tool", "retrieval") else "",
        "input": "" if span.kind in ("tool", "retrieval") else given,
        "output": "" if named else "\n".join(d.text for d in content.documents) or output,
    }


def _text(messages: Sequence[Message]) -> str:
    parts = (part for message in messages for part in message.parts if part.type != "image")
    return "\n".join([f"{part.name} {part.text}" if part.name else part.text for part in parts])


def _time(span: Span) -> int | None:
    return None if span.start_ns is None or span.end_ns is None else span.end_ns - span.start_ns
