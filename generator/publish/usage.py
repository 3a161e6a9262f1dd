"""Cost and latency by model, agent, tool and version, and the graph of who calls whom."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from ..analyse.statistics import percentile
from ..analyse.usage import Actor, Tally, Usage, Use
from .graph import Graph, graph_of
from .publisher import Publisher
from .views import Cell, Link, Page, Table, columns, cost_cell, count_cell, duration_cell, table

Key = TypeVar("Key")
Names = tuple[tuple[str, str], ...]
"""What a row's first cells say: a name, and a note that tells it from its namesakes."""

MOST_ROWS = 100

_GROUPS = {
    "Model": ("model", "embedding"),
    "Agent": ("workflow", "agent"),
    "Tool": ("tool", "retrieval", "rerank"),
}


class UsageView(Struct):
    tables: list[Table]
    graph: Graph | None
    calls: Table


def usage_page(usage: Usage, publisher: Publisher) -> Page:
    actors = _sum(usage, lambda use: [use.callee])
    uses = Counter(name for _, name in actors)

    def named(*parties: Actor) -> Names:
        return tuple((name, kind if uses[name] > 1 else "") for kind, name in parties)

    tables = [
        _table((head,), {named(a): t for a, t in actors.items() if a[0] in kinds}, publisher)
        for head, kinds in _GROUPS.items()
    ]
    versions: dict[Names, Tally] = _sum(
        usage,
        lambda use: [
            ((f"{v.of or v.part} {v.value}", ""),) for v in use.versions if v.part != "model"
        ],
    )
    tables.append(_table(("Version",), dict(sorted(versions.items())), publisher))
    edges: dict[tuple[Actor, Actor], Tally] = _sum(
        usage, lambda use: [(use.caller, use.callee)] if use.caller else []
    )
    calls = {named(*edge): tally for edge, tally in edges.items()}
    view = UsageView(
        tables=[each for each in tables if each.rows],
        graph=graph_of(actors, edges, publisher) if edges else None,
        calls=_table(("Caller", "Callee"), calls, publisher),
    )
    description = "Cost and latency by model, agent, tool and version."
    return Page("usage.html", "usage", "Usage", description, "usage", view)


def _sum(usage: Usage, keys: Callable[[Use], Iterable[Key]]) -> dict[Key, Tally]:
    """The dearest first, then the busiest."""
    sums: defaultdict[Key, Tally] = defaultdict(Tally)
    for use, tally in usage.tallies.items():
        for key in keys(use):
            sums[key].absorb(tally)
    return dict(sorted(sums.items(), key=lambda pair: (-(pair[1].usd or 0), -pair[1].calls)))


def _table(heads: tuple[str, ...], tallies: Mapping[Names, Tally], publisher: Publisher) -> Table:
    def row(names: Names, tally: Tally) -> list[Cell]:
        durations = sorted(tally.durations_ns)
        longest, span = tally.slowest or (None, None)
        return [
            *(Cell(publisher.screen.name(name), note=note) for name, note in names),
            count_cell(tally.calls),
            count_cell(tally.errors, tone="bad"),
            count_cell(tally.tokens or None),
            cost_cell(tally.usd, tally.unpriced),
            *(duration_cell(percentile(durations, p) if durations else None) for p in (0.5, 0.95)),
            duration_cell(longest, publisher.span_href(span)),
        ]

    *first, last = heads
    figures = (">Calls", ">Errors", ">Tokens", ">Cost", ">p50", ">p95", ">Slowest")
    rows = [row(*pair) for pair in islice(tallies.items(), MOST_ROWS)]
    more = Link(f"and {len(tallies) - len(rows):,} smaller") if len(tallies) > len(rows) else None
    return table(last.lower(), columns(*first, f"*{last}", *figures), rows, more)
