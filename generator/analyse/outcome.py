"""What a trace says about one result: findings, signals, cost and versions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..model.results import Result
from ..model.runs import Outcome, Signal, SpanRef, Version
from ..model.traces import Node
from ..normalise import Vocabulary
from .evidence import Case, weigh_evidence
from .findings import findings, unrecovered
from .totals import totals

LOOP_CALLS = 3
_VERSION_FACTS = (
    "model", "prompt_version", "tool_name", "tool_version",
    "agent_name", "agent_version", "policy_version",
)  # fmt: skip
_VERSIONED = frozenset(fact for fact in _VERSION_FACTS if fact.endswith("version"))


def outcome(result: Result, nodes: Sequence[Node], vocabulary: Vocabulary) -> Outcome:
    """`nodes` is the result's trace or subtree, and empty if it has none."""
    case = Case(result, nodes, vocabulary.content)
    evidence = weigh_evidence(case)
    signals = {signal: SpanRef.to(node) for signal, node in signals_in(case.nodes)}
    found = Outcome(
        findings=findings(case, evidence) if result.verdict in ("failed", "errored") else (),
        signals={**signals},
    )
    if evidence and evidence.state == "missing":
        found.signals["retrieval_miss"] = SpanRef.to(evidence.node) if evidence.node else None
    if nodes:
        found.root = SpanRef.to(nodes[0])
        found.totals = totals(nodes)
        found.duration_ns = duration_of(nodes)
        found.versions = frozenset().union(*set(map(versions_of, nodes)))
    return found


def signals_in(nodes: Sequence[Node]) -> Iterator[tuple[Signal, Node]]:
    """Things worth a look whatever the verdict, each with the span that shows it best."""
    calls = [node for node in nodes if not node.uncounted and node.span.kind != "other"]
    if cut := [n for n in calls if n.span.finish == "length" and n.span.kind == "model"]:
        yield "truncated", cut[-1]
    if denied := [node for node in nodes if node.span.status == "denied"]:
        yield "denied", denied[0]
    if failed := [node for node in nodes if node.span.status == "error"]:
        retriable = [node for node in calls if node.span.kind in ("model", "tool", "retrieval")]
        lasting = unrecovered(retriable)
        recovered = [node for node in retriable if node.span.status == "error"]
        if recovered and not lasting:
            yield "recovered", recovered[0]
        if lasting or not recovered or nodes[0].span.status == "error":
            yield "error", lasting[-1] if lasting else max(failed, key=lambda node: node.depth)
    if looping := _third_repeat([n for n in calls if n.span.kind == "tool"]):
        yield "loop", looping


def _third_repeat(tools: Sequence[Node]) -> Node | None:
    by_tool: dict[str, list[Node]] = {}
    for node in tools:
        if node.span.status != "error":  # Trying again after an error is a retry.
            by_tool.setdefault(node.span.facts.get("tool_name", node.span.name), []).append(node)
    for calls in by_tool.values():
        made: dict[str, int] = {}
        for node in calls if len(calls) >= LOOP_CALLS else ():
            span = node.span
            arguments = span.facts.get("tool_arguments_hash") or span.raw_input
            made[arguments] = made.get(arguments, 0) + 1
            if arguments and made[arguments] == LOOP_CALLS:
                return node
    return None


def duration_of(nodes: Sequence[Node]) -> int | None:
    starts = [node.span.start_ns for node in nodes if node.span.start_ns is not None]
    ends = [node.span.end_ns for node in nodes if node.span.end_ns is not None]
    return max(0, max(ends) - min(starts)) if starts and ends else None


def versions_of(node: Node) -> tuple[Version, ...]:
    span = node.span
    if span.kind != "model" and _VERSIONED.isdisjoint(span.facts):
        return ()
    return _versions(span.kind == "model", *map(span.facts.get, _VERSION_FACTS))


@lru_cache(maxsize=4096)
def _versions(is_call: bool, *facts: Any) -> tuple[Version, ...]:
    model, prompt, tool, tool_version, agent, agent_version, policy = facts
    versions = (
        Version("model", "", model if is_call else ""),
        Version("prompt", "", prompt),
        Version("tool", tool or "", tool_version),
        Version("agent", agent or "", agent_version),
        Version("policy", "", policy),
    )
    return tuple(version for version in versions if version.value)
