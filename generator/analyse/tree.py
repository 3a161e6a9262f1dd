"""Arrange a trace's spans as a tree that holds each of them once, whatever their parents say."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import inf

from ..model.spans import Span
from ..model.traces import ROUNDING_NS, Flaw, Node, Trace

Parents = list[int | None]
Flaws = defaultdict[int, list[Flaw]]


def build_tree(trace_id: str, spans: list[Span]) -> Trace:
    """Spans with no parent come first; then those whose parent is missing, or in a cycle."""
    flaws: Flaws = defaultdict(list)
    if len({span.span_id for span in spans}) == len(spans):
        spans = sorted(spans, key=_by_time)
        position = {span.span_id: at for at, span in enumerate(spans) if span.span_id}
        parents = [position.get(span.parent_id) for span in spans]
    else:
        spans = sorted(spans, key=lambda span: (_by_time(span), repr(span)))
        parents = _parents_among_namesakes(spans, flaws)

    roots = _roots(spans, parents, flaws)
    nodes = _in_preorder(spans, parents, roots, flaws)
    if len(nodes) < len(spans):
        nodes = _in_preorder(spans, parents, roots + _cut_cycles(parents, flaws), flaws)

    times = [t for span in spans for t in (span.start_ns, span.end_ns) if t is not None]
    return Trace(trace_id, nodes, min(times, default=None), max(times, default=None))


def _by_time(span: Span) -> tuple[float, float, str]:
    start, end = span.start_ns, span.end_ns
    return inf if start is None else start, inf if end is None else end, span.span_id


def _parents_among_namesakes(spans: list[Span], flaws: Flaws) -> Parents:
    """Find parents where ids repeat: by accident, or as the two halves of a Zipkin call."""
    holders: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    for at, span in enumerate(spans):
        holders[span.span_id, span.shared].append(at)
    for namesakes in holders.values():
        for at in namesakes if len(namesakes) > 1 else ():
            flaws[at].append("repeated_id")

    def holder(span_id: str, shared: bool, child: int) -> int | None:
        """Of the other spans with this id, the last to start before the child, else the first."""
        found = holders.get((span_id, shared), []) if span_id else []
        after = bisect_right(found, _by_time(spans[child])[0], key=lambda i: _by_time(spans[i])[0])
        nearest = [*reversed(found[max(after - 2, 0) : after]), *found[after : after + 1]]
        return min(nearest, key=lambda at: at == child, default=None)

    def parent(at: int, span: Span) -> int | None:
        if span.shared and (own_client := holder(span.span_id, False, at)) is not None:
            return own_client
        client, server = holder(span.parent_id, False, at), holder(span.parent_id, True, at)
        if client is None or server is None:
            return server if client is None else client
        service, clients, servers = (spans[i].facts.get("service") for i in (at, client, server))
        return client if service == clients != servers else server

    return [parent(at, span) for at, span in enumerate(spans)]


def _roots(spans: list[Span], parents: Parents, flaws: Flaws) -> list[int]:
    tops = [at for at, parent in enumerate(parents) if parent is None]
    roots = [at for at in tops if not spans[at].parent_id]
    orphans = [at for at in tops if spans[at].parent_id]
    for at in roots[1:]:
        flaws[at].append("extra_root")
    for at in orphans:
        flaws[at].append("missing_parent")
    return roots + orphans


def _cut_cycles(parents: Parents, flaws: Flaws) -> list[int]:
    """Make the earliest span of each cycle a root, and return those spans."""
    children = Counter(parents)
    leaves = [at for at in range(len(parents)) if not children[at]]
    for leaf in leaves:  # Pruning leaves until none is left spares only the cycles.
        children[parent := parents[leaf]] -= 1
        if parent is not None and not children[parent]:
            leaves.append(parent)

    roots = []
    for first in range(len(parents)):
        if not children[first]:
            continue
        member: int | None = first
        while member is not None and children.pop(member, 0):
            flaws[member].append("parent_cycle")
            member = parents[member]
        parents[first] = None
        roots.append(first)
    return roots


def _in_preorder(spans: list[Span], parents: Parents, roots: list[int], flaws: Flaws) -> list[Node]:
    children: dict[int | None, list[int]] = {}
    for at, parent in enumerate(parents):
        children.setdefault(parent, []).append(at)

    nodes: list[Node] = []
    above: Node | None = None
    siblings = iter(roots)
    paused: list[tuple[Node | None, Iterator[int]]] = []
    while True:
        for at in siblings:
            span, index = spans[at], len(nodes)
            node = Node(span, index, above.index if above else None, len(paused), index + 1)
            node.flaws = _own_flaws(span, above.span.start_ns if above else None)
            if at in flaws:
                node.flaws = (*flaws[at], *node.flaws)
            nodes.append(node)
            if at in children:
                paused.append((above, siblings))
                above, siblings = node, iter(children[at])
                break
        else:
            if above is None:
                return nodes
            above.stop = len(nodes)
            above, siblings = paused.pop()


def _own_flaws(span: Span, parent_start_ns: int | None) -> tuple[Flaw, ...]:
    start, end = span.start_ns, span.end_ns
    flaws: tuple[Flaw, ...] = ()
    if start is None:
        flaws = ("no_times",)
    elif end is None:
        flaws = ("no_end",)
    elif end < start:
        flaws = ("ends_before_start",)
    # A child may outlive its parent, but only a wrong clock can start it first.
    if start is not None and parent_start_ns is not None and parent_start_ns - start > ROUNDING_NS:
        flaws += ("clock_skew",)
    if span.dropped:
        flaws += ("dropped_data",)
    return flaws
