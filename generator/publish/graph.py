"""The agent graph, laid out in columns: callers on the left, what they call on the right."""

import unicodedata
from collections.abc import Mapping
from itertools import islice

from msgspec import Struct

from ..analyse.statistics import average
from ..analyse.usage import Actor, Tally
from . import formats
from .publisher import Publisher

MOST_EDGES = 40
WIDTH, HEIGHT, ACROSS, DOWN, MARGIN = 220, 46, 330, 58, 4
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
    drawn = dict(islice(edges.items(), MOST_EDGES))
    boxes: dict[Actor, Box] = {}
    for column, members in enumerate(_columns(list(drawn))):
        y = 0
        for actor in members:
            # Level with its first caller where there is room, so that arrows seldom cross.
            callers = [boxes[a].y for a, b in drawn if b == actor and a in boxes]
            y = max(y, min(callers, default=0), MARGIN)
            boxes[actor] = _box(actor, actors[actor], column * ACROSS + MARGIN, y, publisher)
            y += DOWN
    busiest = max(tally.calls for tally in drawn.values())
    return Graph(
        width=max(box.x for box in boxes.values()) + WIDTH + MARGIN,
        height=max(box.y for box in boxes.values()) + HEIGHT + MARGIN,
        box_width=WIDTH,
        box_height=HEIGHT,
        boxes=list(boxes.values()),
        arrows=[_arrow(boxes[a], boxes[b], tally, busiest) for (a, b), tally in drawn.items()],
        left_out=len(edges) - len(drawn),
    )


def _columns(edges: list[tuple[Actor, Actor]]) -> list[list[Actor]]:
    """Callers go left of what they call, and what calls nothing goes last."""
    waiting = list(dict.fromkeys(caller for caller, _ in edges))
    leaves = dict.fromkeys(callee for _, callee in edges if callee not in waiting)
    columns: list[list[Actor]] = []
    while waiting:
        free = [a for a in waiting if not any(b == a and by in waiting for by, b in edges)]
        columns.append(free or waiting[:1])  # Agents that call each other form a cycle.
        waiting = [actor for actor in waiting if actor not in columns[-1]]
    order = [actor for column in columns for actor in column]

    def among_callers(leaf: Actor) -> float:
        return average([order.index(caller) for caller, callee in edges if callee == leaf])

    return [*columns, sorted(leaves, key=among_callers)]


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
        f"M{x1} {y1}C{x2 - bend} {y1} {x2 - bend} {y2} {x2} {y2}",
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
