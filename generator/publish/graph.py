"""The agent graph, laid out in columns: callers on the left, what they call on the right."""

import itertools
import unicodedata
from collections.abc import Mapping

from msgspec import Struct

from ..analyse.usage import Actor, Tally
from . import formats
from .publisher import Publisher

MOST_EDGES = 40
WIDTH, HEIGHT, ACROSS, DOWN = 220, 46, 340, 56
_LABEL_COLUMNS = 28


class Box(Struct):
    kind: str
    name: str
    label: str
    figures: str
    errors: str
    x: int
    y: int


class Arrow(Struct):
    path: str
    title: str
    has_errors: bool
    weight: float


class Graph(Struct):
    width: int
    height: int
    box_width: int
    box_height: int
    boxes: list[Box]
    arrows: list[Arrow]
    left_out: int


def graph_of(
    actors: Mapping[Actor, Tally], edges: Mapping[tuple[Actor, Actor], Tally], publisher: Publisher
) -> Graph:
    drawn = dict(itertools.islice(edges.items(), MOST_EDGES))
    boxes = {
        actor: _box(actor, actors[actor], column * ACROSS, round(row * DOWN), publisher)
        for actor, (column, row) in _places(list(drawn)).items()
    }
    busiest = max(tally.calls for tally in drawn.values())
    return Graph(
        width=max(box.x for box in boxes.values()) + WIDTH,
        height=max(box.y for box in boxes.values()) + HEIGHT,
        box_width=WIDTH,
        box_height=HEIGHT,
        boxes=list(boxes.values()),
        arrows=[_arrow(boxes[a], boxes[b], tally, busiest) for (a, b), tally in drawn.items()],
        left_out=len(edges) - len(drawn),
    )


def _places(edges: list[tuple[Actor, Actor]]) -> dict[Actor, tuple[int, float]]:
    """A tidy tree: each actor hangs from its first caller, which sits level with its callees."""
    places: dict[Actor, tuple[int, float]] = {}
    rows = itertools.count()

    def place(actor: Actor, column: int) -> float:  # It recurses at most MOST_EDGES deep.
        places[actor] = (column, 0)
        below = [place(b, column + 1) for a, b in edges if a == actor and b not in places]
        places[actor] = (column, (below[0] + below[-1]) / 2 if below else next(rows))
        return places[actor][1]

    called = {callee for _, callee in edges}
    for caller, _ in sorted(edges, key=lambda edge: edge[0] in called):
        if caller not in places:
            place(caller, 0)
    return places


def _box(actor: Actor, tally: Tally, x: int, y: int, publisher: Publisher) -> Box:
    name = publisher.screen.name(actor[1])
    cost = "" if tally.usd is None else f" · {formats.usd(tally.usd, tally.unpriced)}"
    errors = f" · {formats.count(tally.errors, 'error')}" if tally.errors else ""
    return Box(
        actor[0], name, _fitted(name), formats.count(tally.calls, "call") + cost, errors, x, y
    )


def _arrow(caller: Box, callee: Box, tally: Tally, busiest: int) -> Arrow:
    x1, y1, x2, y2 = caller.x + WIDTH, caller.y + HEIGHT // 2, callee.x, callee.y + HEIGHT // 2
    bend = (ACROSS - WIDTH) // 2
    figures = f"{formats.count(tally.calls, 'call')}, {formats.count(tally.errors, 'error')}"
    return Arrow(
        f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend} {y2} {x2} {y2}",
        f"{caller.name} → {callee.name}: {figures}",
        tally.errors > 0,
        round(1 + 2.5 * tally.calls / busiest, 1),
    )


def _fitted(name: str) -> str:
    """SVG text does not wrap, and a Chinese character is two columns wide."""
    width = 0
    for at, character in enumerate(name):
        width += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width > _LABEL_COLUMNS:
            return f"{name[: at - 1]}…"
    return name
