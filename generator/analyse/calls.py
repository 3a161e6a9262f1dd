"""Count each call once. A span that repeats another is left out, and says why."""

from collections import defaultdict
from typing import cast

from msgspec.structs import astuple, replace

from ..model.spans import Facts, Kind, Usage
from ..model.traces import Node
from .twins import (
    CALL_KINDS,
    Call,
    call_of,
    is_same_model,
    late_usage_pairs,
    tokens_of,
    twin_groups,
)

WRAPS_CALLS = "It wraps the calls below it, which are counted instead."
REPEATS_BELOW = "It repeats the figures of the spans below it."
SAME_AS_BELOW = "A span below it records the same call."
SAME_AS_ABOVE = "A span above it records the same call."
SAME_AS_TWIN = "Another instrumentation recorded the same call in this trace."
SAME_AS_OTHER_TRACE = "Another trace records the same call."
AS_EXPORTED = "It was found to repeat another span when its trace was exported."
LATE_USAGE = "It only reports the end of the streamed call before it."

# What may stand between two spans of one call. Any other kind, such as a tool between two
# model calls, starts work of its own.
_PASSES_THROUGH: dict[Kind, set[Kind]] = {
    "model": {"other", "workflow", "agent"},
    "embedding": {"other", "workflow"},
    "tool": {"other"},
}
_FACTS_OF_A_CALL = frozenset(
    {"model", "provider", "response_id", "max_tokens", "cost_usd", "prompt_version"}
    | {"tool_call_id", "tool_version", "tool_arguments_hash", "tool_risk"}
)


def count_once(nodes: list[Node]) -> None:
    """Set `uncounted` on repeats. The span that counts gains what only its twins recorded."""
    calls = [node for node in nodes if node.span.kind in CALL_KINDS]
    for kind in {node.span.kind for node in calls if node.stop > node.index + 1}:
        _leave_out_nested(nodes, kind)
    if any(node.span.start_ns == node.span.end_ns for node in calls):
        _leave_out_late_usage([node for node in calls if not node.uncounted])
    if len({node.span.scope or node.span.name for node in calls}) > 1:
        _leave_out_twins([node for node in calls if not node.uncounted])
    if any((n.span.usage or n.span.finish) and n.span.kind != "model" for n in nodes):
        _leave_out_summaries(nodes)


def _leave_out_nested(nodes: list[Node], kind: Kind) -> None:
    hosts: dict[int | None, int] = {}
    inside: defaultdict[int, list[Node]] = defaultdict(list)
    for node in nodes:
        host = hosts.get(node.parent)
        if node.span.kind == kind:
            hosts[node.index] = node.index
            if host is not None:
                inside[host].append(node)
        elif host is not None and node.span.kind in _PASSES_THROUGH[kind]:
            hosts[node.index] = host

    stand_ins: dict[int, Node] = {}
    for host in sorted(inside, reverse=True):
        outer, inner = nodes[host], [stand_ins.get(n.index, n) for n in inside[host]]
        if kind == "tool":
            _settle_tool(outer, inner)
        elif counted := _settle_model(outer, inner):
            stand_ins[host] = counted


def _settle_model(outer: Node, inner: list[Node]) -> Node | None:
    """Prefer the inner span, which is nearer the provider. Return it if it replaces the outer."""
    last = inner[-1]
    if len(inner) == 1 and not last.uncounted:
        if _are_different_requests(call_of(outer.span), call_of(last.span)):
            return None
        _absorb(last, outer, SAME_AS_BELOW)
        return last
    if any(node.uncounted or any(tokens_of(node.span)) for node in inner):
        outer.uncounted = WRAPS_CALLS
    else:  # Attempts with no usage of their own: the wrapper's belongs to the last.
        _absorb(last, outer, WRAPS_CALLS)
    return None


def _are_different_requests(a: Call, b: Call) -> bool:
    if a.id and a.id == b.id:
        return False
    both_counted = any(a.tokens) and any(b.tokens)
    disagree = both_counted and a.tokens[0] != b.tokens[0] and a.tokens[1] != b.tokens[1]
    return disagree and (bool(a.id and b.id) or not is_same_model(a, b))


def _settle_tool(outer: Node, inner: list[Node]) -> None:
    """Prefer the outer span, which is the call as the agent made it."""
    same = [node for node in inner if _is_same_tool_call(outer, node)]
    if len(same) == 1 and not same[0].uncounted:
        _absorb(outer, same[0], SAME_AS_ABOVE)
    elif same:
        outer.uncounted = WRAPS_CALLS


def _is_same_tool_call(outer: Node, inner: Node) -> bool:
    a, b = call_of(outer.span), call_of(inner.span)
    if a.id and a.id == b.id:
        return True
    if a.scope != b.scope:
        # Each side may number calls its own way, and clients prefix a tool with its server.
        return a.subject.endswith(b.subject) or b.subject.endswith(a.subject)
    hashes = {node.span.facts.get("tool_arguments_hash") for node in (outer, inner)} - {None}
    return a.subject == b.subject and not (a.id and b.id) and len(hashes) < 2


def _leave_out_late_usage(calls: list[Node]) -> None:
    for request, report in late_usage_pairs([call_of(node.span) for node in calls]):
        _absorb(calls[request], calls[report], LATE_USAGE)


def _leave_out_twins(calls: list[Node]) -> None:
    for group in twin_groups([call_of(node.span) for node in calls]):
        # The deepest knows which agent made the call; the last to start is nearest the provider.
        twins = sorted((calls[at] for at in group), key=lambda n: (n.depth, n.span.start_ns or 0))
        for twin in reversed(twins[:-1]):
            _absorb(twins[-1], twin, SAME_AS_TWIN)


def _absorb(kept: Node, twin: Node, reason: str) -> None:
    twin.uncounted = reason
    own, other = kept.span, twin.span
    usage = own.usage if any(tokens_of(own)) else other.usage
    if own.usage and other.usage and tokens_of(own) == tokens_of(other):
        usage = Usage(*map(max, astuple(own.usage), astuple(other.usage)))
    facts = cast(Facts, {k: v for k, v in other.facts.items() if k in _FACTS_OF_A_CALL})
    kept.span = replace(
        own, usage=usage, finish=own.finish or other.finish, facts=facts | own.facts
    )


def _leave_out_summaries(nodes: list[Node]) -> None:
    """Leave out the usage and finish reasons that agents, workflows and tools copy from below."""
    below = [(0, 0)] * len(nodes)  # Counted tokens.
    last_calls: dict[int | None, Node] = {}  # Of a span's own model calls, which no tool made.
    with_usage: set[int | None] = set()  # Spans whose own model calls have usage.
    for node in reversed(nodes):
        index, kind = node.index, node.span.kind
        if kind not in ("model", "embedding") and not node.uncounted:
            _settle_summary(node, below[index], last_calls.get(index), index in with_usage)
        if node.parent is None:
            continue
        if kind == "other" and _repeats_model_above(node, nodes[node.parent]):
            node.uncounted = SAME_AS_ABOVE
        own = (0, 0) if node.uncounted else tokens_of(node.span)
        read, written = map(sum, zip(below[node.parent], below[index], own, strict=True))
        below[node.parent] = read, written
        is_call = kind == "model" and not node.uncounted
        if kind != "tool" and (last := node if is_call else last_calls.get(index)):
            last_calls.setdefault(node.parent, last)
            if index in with_usage or (is_call and any(own)):
                with_usage.add(node.parent)


def _repeats_model_above(node: Node, parent: Node) -> bool:
    """As the HTTP request or the stream inside a model call may."""
    if parent.span.kind != "model" or parent.uncounted:
        return False
    return any(tokens_of(node.span)) and tokens_of(node.span) == tokens_of(parent.span)


def _settle_summary(
    node: Node, below: tuple[int, int], last_call: Node | None, calls_have_usage: bool
) -> None:
    span, own = node.span, tokens_of(node.span)
    if last_call and span.finish and not last_call.span.finish:
        last_call.span = replace(last_call.span, finish=span.finish)
    if any(own):
        # A workflow calls no model itself, but an agent may do so with no span to show it.
        repeats = calls_have_usage or own == below or (span.kind == "workflow" and below >= own)
    else:
        repeats = bool(span.finish and last_call)
    if repeats and span.kind == "tool":
        node.span = replace(span, usage=None)  # It is still a tool call.
    elif repeats:
        node.uncounted = REPEATS_BELOW
