"""Where a trace's time went. Both answers are inferred from start and end times alone."""

from collections import defaultdict
from math import inf
from typing import Literal, get_args

from ..model.spans import Kind
from ..model.traces import ROUNDING_NS, Trace
from .twins import CALL_KINDS

Activity = Literal["model", "tool", "retrieval", "approval", "queue", "other"]
"""Time spent on several of these in parallel goes to the first."""

_ACTIVITIES: tuple[Activity, ...] = get_args(Activity)
_ACTIVITY_OF: dict[Kind, Activity] = {
    "model": "model",
    "tool": "tool",
    "retrieval": "retrieval",
    "embedding": "retrieval",
    "rerank": "retrieval",
    "memory": "retrieval",
    "approval": "approval",
    "queue": "queue",
}
_RANK_OF = {kind: _ACTIVITIES.index(activity) for kind, activity in _ACTIVITY_OF.items()}


def critical_path(trace: Trace) -> frozenset[int]:
    """The indexes of the spans that the trace's end waited for.

    Among siblings that is the last to end, then the last to end before that one began, and so on.
    """
    children = _timed_children(trace)
    path: list[int] = []
    parents: list[int | None] = [None]
    for parent in parents:
        next_start = inf
        for end, start, index in sorted(children[parent], reverse=True):
            overlap = end - next_start
            if overlap <= 0 or (overlap <= ROUNDING_NS and 2 * overlap < end - start):
                path.append(index)
                next_start = start
                if index in children:
                    parents.append(index)
    return frozenset(path)


def _timed_children(trace: Trace) -> defaultdict[int | None, list[tuple[int, int, int]]]:
    """Each span's children as (end, start, index). A span lasts until all below it has ended."""
    children: defaultdict[int | None, list[tuple[int, int, int]]] = defaultdict(list)
    for node in reversed(trace.nodes):
        start, end = node.span.start_ns, node.span.end_ns
        if below := children.get(node.index):
            start = min(child[1] for child in below) if start is None else start
            end = max(max(below)[0], end or 0)
        elif start is None or (node.uncounted and node.span.kind in CALL_KINDS):
            continue
        if end is None or end < start:
            end = start
        children[node.parent].append((end, start, node.index))
    return children


def time_breakdown(trace: Trace) -> dict[Activity, int]:
    """Nanoseconds by activity, adding up to the trace's duration.

    A span yields to the spans inside it, so a wait within a tool call is not tool time.
    """
    spent = [0] * len(_ACTIVITIES)
    running = [0] * (len(_ACTIVITIES) - 1) + [1]  # By rank. "other" takes what is left.
    # By span: 1 if it is open, less 2 for each open span inside it. It is running at exactly 1.
    claim = [0] * len(trace.nodes)
    now = trace.start_ns or 0
    for time, step, index, rank, host, host_rank in sorted(_edges(trace)):
        if time > now:
            first = 0
            while not running[first]:
                first += 1
            spent[first] += time - now
            now = time
        before = claim[index]
        claim[index] = after = before + step
        running[rank] += (after == 1) - (before == 1)
        if host is not None:
            before = claim[host]
            claim[host] = after = before - 2 * step
            running[host_rank] += (after == 1) - (before == 1)
    spent[-1] += (trace.end_ns or 0) - now
    return dict(zip(_ACTIVITIES, spent, strict=True))


def _edges(trace: Trace) -> list[tuple[int, int, int, int, int | None, int]]:
    """When each activity opens (+1) and closes (-1), with the nearest activity above it."""
    edges: list[tuple[int, int, int, int, int | None, int]] = []
    hosts: dict[int | None, tuple[int | None, int]] = {None: (None, 0)}
    for node in trace.nodes:
        span, index, host = node.span, node.index, hosts[node.parent]
        rank, start, end = _RANK_OF.get(span.kind), span.start_ns, span.end_ns
        # A second record of a call often lasts longer than the call did.
        is_twin = node.uncounted and span.kind in CALL_KINDS and node.stop > index + 1
        if rank is not None and not is_twin and start is not None and end and end > start:
            edges += (start, 1, index, rank, *host), (end, -1, index, rank, *host)
            host = index, rank
        hosts[index] = host
    return edges
