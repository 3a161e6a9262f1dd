"""An analysed trace: its spans in pre-order, so that every subtree is a slice."""

from typing import Literal

from msgspec import Struct

from .spans import Span

ROUNDING_NS = 1_000_000
"""Some SDKs round times to milliseconds, so a difference up to this one means nothing."""

Flaw = Literal[
    "missing_parent",
    "extra_root",
    "parent_cycle",
    "repeated_id",
    "no_times",
    "no_end",
    "ends_before_start",
    "clock_skew",
    "dropped_data",
]


class PriceLine(Struct, frozen=True, array_like=True, gc=False):
    label: str  # Such as "input" or "cache read".
    tokens: int
    usd: float


class Cost(Struct, frozen=True, gc=False):
    """A cost and how it was derived. `lines` add up to `usd`, unless the span stated it."""

    usd: float
    source: Literal["span", "settings", "genai-prices"]
    priced_as: str = ""  # The price list's name for the model.
    lines: tuple[PriceLine, ...] = ()


class Node(Struct, gc=False):
    """A span in its place in the tree, with what it adds to the totals."""

    span: Span
    index: int
    parent: int | None
    depth: int
    stop: int  # `nodes[index:stop]` is this span and all below it.
    flaws: tuple[Flaw, ...] = ()

    # Why this span is left out of the totals, in our own words; empty if it is not.
    uncounted: str = ""
    cost: Cost | None = None  # Its own. None is unknown, or nothing to pay for.
    unpriced: bool = False  # A counted call whose cost is unknown.

    # This span and all below it, counting each call once.
    total_tokens: int = 0
    total_usd: float | None = None
    total_unpriced: int = 0

    @property
    def shares_id(self) -> bool:
        return self.span.shared or "repeated_id" in self.flaws


class Trace(Struct):
    id: str
    nodes: list[Node]
    start_ns: int | None
    end_ns: int | None


class Totals(Struct, gc=False):
    """The figures of a trace or a subtree. They add up field by field."""

    spans: int = 0
    model_calls: int = 0
    tool_calls: int = 0
    truncated_calls: int = 0
    errors: int = 0  # Spans that failed, counting a denial whose recorded status was an error.
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    unpriced_calls: int = 0
