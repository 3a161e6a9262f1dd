"""Analyse one trace, from its spans to the tokens and cost of each subtree, and add figures up."""

from collections.abc import Callable, Iterable, Sequence
from math import fsum, isclose
from operator import attrgetter

from ..model.spans import Span
from ..model.traces import Cost, Node, Totals, Trace
from .calls import AS_EXPORTED, REPEATS_BELOW, SAME_AS_OTHER_TRACE, WRAPS_CALLS, count_once
from .cost import Prices
from .tree import build_tree
from .twins import CALL_KINDS

_PAID_KINDS = frozenset({"model", "embedding"})
_COUNTS = [name for name in Totals.__struct_fields__ if name != "cost_usd"]
# A parent's cost within this share of its children's is theirs, rounded.
_ROUNDING = 0.01


def analyse_trace(
    trace_id: str, spans: list[Span], prices: Prices, *, repeats_a_call: bool = False
) -> Trace:
    """`repeats_a_call` is for the one-span traces that `twins.repeated_traces` names."""
    trace = build_tree(trace_id, spans)
    if repeats_a_call:
        for node in trace.nodes:
            node.uncounted = SAME_AS_OTHER_TRACE
    elif all(span.settled for span in spans):
        _roll_up(trace, _recall)
    else:
        count_once(trace.nodes)
        _roll_up(trace, lambda node: _charge(node, prices, trace.start_ns))
    return trace


def _roll_up(trace: Trace, charge: Callable[[Node], None]) -> None:
    nodes = trace.nodes
    for node in reversed(nodes):
        span = node.span
        if span.usage or "cost_usd" in span.facts or span.kind in _PAID_KINDS or span.settled:
            charge(node)
            node.total_tokens += _own_tokens(node)
            node.total_unpriced += node.unpriced
            if node.cost:
                node.total_usd = (node.total_usd or 0) + node.cost.usd
        if node.parent is not None:
            parent = nodes[node.parent]
            parent.total_tokens += node.total_tokens
            parent.total_unpriced += node.total_unpriced
            if node.total_usd is not None:
                parent.total_usd = (parent.total_usd or 0) + node.total_usd


def _charge(node: Node, prices: Prices, trace_start_ns: int | None) -> None:
    """Find the span's own cost. Its totals so far hold those of the spans below it."""
    span = node.span
    stated = span.facts.get("cost_usd", 0)
    if stated > 0:
        node.cost = _stated_cost(node, stated)
    elif not node.uncounted:
        node.cost = prices.of(span, trace_start_ns)
        node.unpriced = node.cost is None and (_own_tokens(node) > 0 or span.kind in _PAID_KINDS)


def _recall(node: Node) -> None:
    """A span from a bundle counts and costs what it did, whatever today's prices are."""
    if settled := node.span.settled:
        node.uncounted = "" if settled.counted else AS_EXPORTED
        node.cost = None if settled.usd is None else Cost(settled.usd, "span")
        node.unpriced = settled.unpriced


def _own_tokens(node: Node) -> int:
    usage = node.span.usage
    return usage.input + usage.output if usage and not node.uncounted else 0


def _stated_cost(node: Node, stated: float) -> Cost | None:
    """The part of the span's own figure that no other span accounts for."""
    below, is_call = node.total_usd or 0, node.span.kind in CALL_KINDS
    if node.uncounted and node.uncounted not in (REPEATS_BELOW, WRAPS_CALLS):
        return None  # Its twin has the figure.
    if node.span.kind in _PAID_KINDS and not node.uncounted:
        return Cost(stated, "span")
    if not isclose(stated, below, rel_tol=_ROUNDING):
        if is_call and not node.uncounted:
            return Cost(stated, "span")  # A tool's own fee.
        if stated > below:
            return Cost(stated - below, "span")
    if not is_call and not node.span.usage:
        node.uncounted = REPEATS_BELOW
    return None


def totals(nodes: Sequence[Node]) -> Totals:
    """The figures of a whole trace, or of the slice that is one subtree."""
    model_calls = tool_calls = truncated = errors = read = cached = written = unpriced = 0
    costs = []
    for node in nodes:
        span = node.span
        if span.status == "error" or span.recorded_error:
            errors += 1
        if node.cost:
            costs.append(node.cost.usd)
        if node.uncounted:
            continue
        if span.kind == "model":
            model_calls += 1
            truncated += span.finish == "length"
        elif span.kind == "tool":
            tool_calls += 1
        if usage := span.usage:
            read += usage.input
            cached += usage.cache_read
            written += usage.output
        unpriced += node.unpriced
    return Totals(
        spans=len(nodes),
        model_calls=model_calls,
        tool_calls=tool_calls,
        truncated_calls=truncated,
        errors=errors,
        input_tokens=read,
        cached_input_tokens=cached,
        output_tokens=written,
        cost_usd=fsum(costs) if costs else None,
        unpriced_calls=unpriced,
    )


def add_totals(parts: Iterable[Totals]) -> Totals:
    """The sum, which is the same in any order. Its cost is unknown only if every part's is."""
    rows = list(parts)
    counts = {name: sum(map(attrgetter(name), rows)) for name in _COUNTS}
    costs = [row.cost_usd for row in rows if row.cost_usd is not None]
    return Totals(**counts, cost_usd=fsum(costs) if costs else None)
