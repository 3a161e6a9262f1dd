"""The geometry of the SVG charts. Templates only draw it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from ..analyse.statistics import Estimate
from . import formats
from .views import Link

BINS = 10
MOST_LABELS = 5


class Bar(Struct):
    """`offset` and `size` are percentages of the plot."""

    label: str
    count: int
    href: str
    offset: float
    size: float
    style: str = ""


class Histogram(Struct):
    name: str
    summary: str
    low: str
    high: str
    most: int
    bars: list[Bar]


class Point(Struct):
    """In percent of the plot, from its top left."""

    run: Link
    text: str
    x: float
    y: float
    top: float
    bottom: float
    is_labelled: bool


class Bins:
    """Ten equal ranges: from 0 to 1 for a share, and otherwise from the least to the most."""

    def __init__(self, values: Sequence[float]) -> None:
        low, high = min(values), max(values)
        # Wide enough that no two edges read alike: large numbers are shown without decimals.
        size = max(-low, high)
        wide = low + (1 if size < 999 else max(2 * BINS, size * 1e-12))
        self.low, self.high = (0.0, 1.0) if low >= 0 and high <= 1 else (low, max(high, wide))
        edges = [
            formats.number(self.low + (self.high - self.low) * i / BINS) for i in range(BINS + 1)
        ]
        self.labels = [f"{edges[i]} to {edges[i + 1]}" for i in range(BINS)]

    def label(self, value: float) -> str:
        share = (value - self.low) / (self.high - self.low)
        return self.labels[min(int(share * BINS + 1e-9), BINS - 1) if 0 <= share <= 1 else -1]


def histogram(
    name: str, summary: str, values: Sequence[float], bins: Bins, href: Callable[[str], str]
) -> Histogram:
    counts = Counter(map(bins.label, values))
    most = max(counts.values())
    bars = [
        Bar(label, counts[label], href(label), i * 100 / BINS, round(counts[label] * 100 / most, 1))
        for i, label in enumerate(bins.labels)
        if counts[label]
    ]
    return Histogram(name, summary, formats.number(bins.low), formats.number(bins.high), most, bars)


def stack(counts: Mapping[str, int], total: int, href: Callable[[str], str]) -> list[Bar]:
    """Parts side by side, on a scale that ends at `total`."""
    before, bars = 0, []
    for label, count in counts.items():
        if count:
            offset, size = (round(n * 100 / total, 2) for n in (before, count))
            bars.append(Bar(label, count, href(label), offset, size, label))
            before += count
    return bars


def trend(rates: Sequence[tuple[Link, Estimate]]) -> list[Point]:
    label_every = -(-len(rates) // MOST_LABELS)
    points = []
    for i, (run, rate) in enumerate(rates):
        low, high = rate.interval or (0, 1)
        y, top, bottom = (round(100 - 100 * share, 1) for share in (rate.value, high, low))
        x = round((i + 0.5) * 100 / len(rates), 2)
        points.append(
            Point(run, formats.percent(rate.value), x, y, top, bottom, not i % label_every)
        )
    return points
