"""The Quality page: the figures, the checklist, what is behind each miss, and the names read."""

from collections.abc import Iterator
from urllib.parse import urlencode

from msgspec import Struct

from ..analyse.audit.tally import MOST_EXAMPLES, Cause, CheckName, ResultRef, Tally
from ..analyse.cardinality import Attribute
from ..analyse.report import Report
from ..model.runs import SpanRef
from . import formats
from .checklist import ITEMS
from .measures import MEASURES, QualityFigure, quality_figures
from .publisher import Publisher
from .views import Cell, Grid, GridRow, Link, Page, Table, Tone, columns, count_cell, grid, table

TABS = [Link("Quality", "quality.html"), Link("Sampling", "sampling.html")]
MOST_CAUSES = 50
MOST_ROWS = 200

_LABELS: dict[CheckName, str] = {
    **{name: measure.label for name, measure in MEASURES.items()},
    **{name: item.label for name, item in ITEMS.items()},
}
_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad"}


class QualityView(Struct):
    tabs: list[Link]
    summary: str
    figures: Table
    sensitive: Table
    checklist: Table
    drift: Table
    mapping: Table
    misses: Grid
    cut_short: str  # Says how many misses the grid leaves out.


def quality_page(report: Report, publisher: Publisher) -> Page:
    tallies, figures = report.audit.tallies, quality_figures(report.audit)
    statuses = [figure.status for figure in figures.values() if figure.value is not None]
    summary = f"{statuses.count('pass')} of {len(statuses)} measured figures are on target."
    rows = [row for name in _LABELS for row in _miss_rows(name, report, publisher)]
    missed = sum(tally.missed for tally in tallies.values())
    cut_short = (
        f"{len(rows):,} of {missed:,} are listed: the first {MOST_EXAMPLES} of each cause, "
        f"for the {MOST_CAUSES} commonest causes of each check."
    )
    attributes = sorted(report.audit.cardinality.attributes.values(), key=lambda a: a.name)
    view = QualityView(
        tabs=TABS,
        summary=summary,
        figures=table(
            "figures",
            columns(
                "#Figure", "Status", ">Value", ">Target", ">Count", ">Misses", "*What is counted"
            ),
            [
                _figure_row(name, figures[name], tallies[name], m.counts)
                for name, m in MEASURES.items()
            ],
        ),
        sensitive=_sensitive(tallies["sensitive_values"], publisher),
        checklist=table(
            "checklist",
            columns("#Item", "Status", ">Checked", ">Misses", "*Rule"),
            [
                _item_row(n, item.status(tallies[n]), tallies[n], item.rule)
                for n, item in ITEMS.items()
            ],
        ),
        drift=_drift(attributes, publisher),
        mapping=_mapping(attributes, publisher),
        misses=grid("misses", columns("Check", "*Cause", "Span or result", "In"), rows, ("check",)),
        cut_short=cut_short if missed > len(rows) else "",
    )
    return Page("quality.html", "quality", "Quality", summary, "quality", view)


def first_rows(name: str, heads: tuple[str, ...], rows: list[list[Cell]], total: int) -> Table:
    more = Link(f"and {total - len(rows):,} more") if total > len(rows) else None
    return table(name, columns(*heads), rows, more)


def attribute_cell(attribute: Attribute, publisher: Publisher) -> Cell:
    """It leads to a span that has the attribute."""
    place = "" if attribute.place in ("span", "field") else attribute.place
    href = publisher.span_href(attribute.example)
    return Cell(publisher.screen.name(attribute.name), href=href, note=place)


def _figure_row(name: CheckName, figure: QualityFigure, tally: Tally, counts: str) -> list[Cell]:
    target = f"over {figure.target:.0%}" if 0 < figure.target < 1 else f"{figure.target:.0%}"
    count = f"{figure.numerator:,} {'of' if figure.target else 'in'} {figure.denominator:,}"
    return [
        Cell(_LABELS[name]),
        _status_cell(name, figure.status),
        Cell(figure.shown),
        Cell(target if figure.target else "0", tone="muted"),
        Cell(count if figure.denominator else formats.UNKNOWN),
        _misses_cell(name, tally),
        Cell(counts, tone="muted"),
    ]


def _item_row(name: CheckName, status: str, tally: Tally, rule: str) -> list[Cell]:
    return [
        Cell(_LABELS[name]),
        _status_cell(name, status),
        count_cell(tally.measured or None),
        _misses_cell(name, tally),
        Cell(rule, tone="muted"),
    ]


def _status_cell(name: CheckName, status: str) -> Cell:
    href = _misses_href(name) if status == "fail" else ""
    return Cell(status, href=href, tone=_TONES.get(status, "muted"))


def _misses_cell(name: CheckName, tally: Tally) -> Cell:
    return count_cell(tally.missed if tally.measured else None, _misses_href(name))


def _misses_href(name: CheckName, **filters: str) -> str:
    return f"quality.html?{urlencode({'check': _LABELS[name], **filters})}#misses"


def _commonest(tally: Tally) -> list[tuple[str, Cause]]:
    return sorted(tally.causes.items(), key=lambda pair: -pair[1].count)[:MOST_CAUSES]


def _sensitive(tally: Tally, publisher: Publisher) -> Table:
    rows = []
    for why, cause in _commonest(tally):
        shown = publisher.screen.name(why)
        kind, _, attribute = shown.partition(" in ")
        found = count_cell(cause.count, _misses_href("sensitive_values", q=shown))
        rows.append([Cell(kind), Cell(attribute), found])
    return first_rows("sensitive values", ("Kind", "Attribute", ">Found"), rows, len(tally.causes))


def _miss_rows(name: CheckName, report: Report, publisher: Publisher) -> Iterator[GridRow]:
    label = _LABELS[name]
    for why, cause in _commonest(report.audit.tallies[name]):
        for example in cause.examples:
            cells = [Cell(label), Cell(publisher.screen.name(why))]
            yield GridRow([*cells, *_where(example, report, publisher)], [f"check={label}"])


def _where(example: SpanRef | ResultRef, report: Report, publisher: Publisher) -> list[Cell]:
    if isinstance(example, ResultRef):
        attempt = report.dataset.runs[example.run].attempts[example.place]
        case = Cell(publisher.case_name(attempt), href=publisher.attempt_href(attempt))
        return [case, Cell(f"run {publisher.addresses.runs[example.run]}")]
    href = publisher.span_href(example)
    name = publisher.span_title(example.name)
    attempts = report.dataset.attempts_on.get(example.trace_id, [])
    return [
        Cell(name, href=href, note="" if href else "sampled out"),
        Cell(
            f"trace {publisher.short_id(example.trace_id)}",
            note=publisher.case_name(attempts[0]) if len(attempts) == 1 else "",
        ),
    ]


def _drift(attributes: list[Attribute], publisher: Publisher) -> Table:
    drifted = [each for each in attributes if each.replaced_by or each.is_unknown]
    rows = [
        [
            attribute_cell(each, publisher),
            Cell("deprecated" if each.replaced_by else "unknown", tone="warn"),
            Cell(each.replaced_by),
            count_cell(each.uses),
        ]
        for each in drifted[:MOST_ROWS]
    ]
    return first_rows("drift", ("*Attribute", "Status", "Replaced by", ">Uses"), rows, len(drifted))


def _mapping(attributes: list[Attribute], publisher: Publisher) -> Table:
    read = [each for each in attributes if each.field and not each.is_unknown]
    rows = [
        [attribute_cell(each, publisher), Cell(each.field), count_cell(each.uses)]
        for each in read[:MOST_ROWS]
    ]
    return first_rows("mapping", ("*Attribute", "Read as", ">Uses"), rows, len(read))
