"""The parts that pages are made of. Every string in them is fit to publish."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..analyse.statistics import Estimate
from . import formats

Tone = Literal["", "good", "bad", "warn", "muted"]


class Page(Struct):
    path: str
    template: str
    title: str
    description: str
    section: str  # Which navigation link is current.
    view: object


class Cell(Struct, array_like=True, gc=False):
    unit: ClassVar[str] = ""  # Of `sort`.

    text: str
    sort: float | None = None  # Also its value in CSV. Without it, a cell sorts by its text.
    href: str = ""
    tone: Tone = ""
    note: str = ""
    gauge: tuple[float, float, float] | None = None  # An interval and its estimate, in percent.


class _Duration(Cell):
    unit: ClassVar[str] = "ms"


class _Cost(Cell):
    unit: ClassVar[str] = "USD"


class Link(Struct, frozen=True, gc=False):
    text: str
    href: str = ""


class Stat(Struct):
    label: str
    value: str
    note: str = ""
    href: str = ""


class Column(Struct):
    label: str
    style: Literal["text", "number", "id", "wide"] = "text"
    key: str = ""  # In a grid, what `?sort=` calls it.
    unit: str = ""


def columns(*labels: str) -> list[Column]:
    """A label that starts with ">" is a number, with "#" an id, and with "*" takes the slack."""
    styles: dict[str, Literal["number", "id", "wide"]] = {">": "number", "#": "id", "*": "wide"}
    return [Column(x[1:], styles[x[0]]) if x[:1] in styles else Column(x) for x in labels]


class Table(Struct):
    """A short table, written into the page. `more` stands for the rows that it leaves out."""

    name: str
    columns: list[Column]
    rows: list[list[Cell]]
    more: Link | None = None


class GridRow(Struct, array_like=True, gc=False):
    cells: list[Cell]
    tags: list[str]  # "facet=value", for each filter that the row passes.
    words: str = ""  # Searched, though not shown.


class Facet(Struct):
    key: str
    values: list[str]
    is_primary: bool  # The others appear only when a link sets them.


class Grid(Struct):
    """A table of any length, which the browser sorts, filters and pages."""

    name: str
    columns: list[Column]
    rows: list[GridRow]
    facets: list[Facet]
    sort: str = ""


def grid(
    name: str, heads: list[Column], rows: list[GridRow], primary: Sequence[str], sort: str = ""
) -> Grid:
    values: dict[str, list[str]] = {key: [] for key in primary}
    for tag in sorted({tag for row in rows for tag in row.tags}):
        key, _, value = tag.partition("=")
        values.setdefault(key, []).append(value)
    facets = [Facet(key, found, key in primary and bool(found)) for key, found in values.items()]
    return Grid(name, _with_units(_keyed(heads), [row.cells for row in rows]), rows, facets, sort)


def _keyed(heads: list[Column]) -> list[Column]:
    """A score may be named as a later column that links sort by, so the last keeps the name."""
    keyed: dict[str, Column] = {}
    for head in reversed(heads):
        key = head.label.lower().replace(" ", "-").lstrip("-")  # A leading "-" means descending.
        while not key or key in keyed:
            key += "_"
        keyed[key] = Column(head.label, head.style, key)
    return list(reversed(keyed.values()))


def _with_units(heads: list[Column], rows: list[list[Cell]]) -> list[Column]:
    return [
        replace(head, unit=next((row[at].unit for row in rows if row[at].sort is not None), ""))
        if head.style == "number"
        else head
        for at, head in enumerate(heads)
    ]


def without_empty_columns(heads: list[Column], rows: Iterable[list[Cell]]) -> list[Column]:
    """Drops from `rows`, in place, each column that says nothing, and returns the other heads."""
    rows = list(rows)
    blank = ("", formats.UNKNOWN)
    empty = [i for i in range(len(heads)) if all(row[i].text in blank for row in rows)]
    for row in rows if empty else ():
        for index in reversed(empty):
            del row[index]
    return [head for index, head in enumerate(heads) if index not in empty]


def table(
    name: str, heads: list[Column], rows: list[list[Cell]], more: Link | None = None
) -> Table:
    return Table(name, _with_units(without_empty_columns(heads, rows), rows), rows, more)


def count_cell(n: int | None, href: str = "", tone: Tone = "") -> Cell:
    if n is None:
        return Cell(formats.UNKNOWN)
    return Cell(f"{n:,}", n, href, tone) if n else Cell("0", 0, tone="muted")


def duration_cell(ns: float | None, href: str = "") -> Cell:
    return _Duration(formats.duration(ns), None if ns is None else round(ns / 1e6, 3), href)


def cost_cell(usd: float | None, unpriced: int = 0) -> Cell:
    return _Cost(formats.usd(usd, unpriced), None if usd is None else round(usd, 9))


def rate_cell(rate: Estimate | None, href: str = "") -> Cell:
    if rate is None or rate.interval is None:
        return Cell(formats.UNKNOWN)
    low, high = rate.interval
    gauge = (round(low * 100, 1), round(rate.value * 100, 1), round(high * 100, 1))
    note = f"{low * 100:.0f}–{high * 100:.0f}%"
    return Cell(formats.percent(rate.value), rate.value, href, "", note, gauge)


def mean_cell(mean: Estimate | None, href: str = "") -> Cell:
    if mean is None:
        return Cell(formats.UNKNOWN)
    note = " to ".join(map(formats.number, mean.interval or ()))
    return Cell(formats.number(mean.value), mean.value, href, "", note)


TONES: Mapping[str, Tone] = {
    "passed": "good",
    "failed": "bad",
    "errored": "warn",
    "skipped": "muted",
    "unscored": "muted",
    "ok": "muted",
    "error": "bad",
    "denied": "warn",
    "cancelled": "warn",
}
