"""A trace page carries its first rows, and for a large trace the browser loads the rest.

Rows and verdicts are drawn here even when the browser places them, so each has one template.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jinja2
from msgspec.structs import astuple

from ..publish.trace import TraceView
from .shelves import Shelf, inline_json

WHOLE_ROWS = 600
FIRST_ROWS = 60
MOST_PINNED = 5

_ROW_END = "</div>"


def trace_context(
    view: TraceView,
    root: str,
    template: Callable[[str], jinja2.Template],
    shelf: Callable[[Sequence[Any]], Shelf],
) -> dict[str, Any]:
    rows = template("_rows").render(rows=map(astuple, view.rows))
    if is_partial := len(view.rows) > WHOLE_ROWS:
        for row, html in zip(view.row_data, rows.split(_ROW_END), strict=False):
            row.html = html.lstrip() + _ROW_END
        rows = "".join(row.html for row in view.row_data[:FIRST_ROWS])

    verdicts = [
        (pin.row, pin.answers, template("_verdict").render(verdict=pin.verdict, root=root))
        for pin in view.pinned
    ]
    # Where cases share a trace, the verdict that is shown follows the selected span.
    is_fixed = len(verdicts) <= MOST_PINNED and len({row for row, _, _ in verdicts}) <= 1
    data = {
        "extent": view.extent_us,
        "answers": verdicts[0][1] if verdicts and is_fixed else [],
        "spoken": view.details.spoken,
        "verdicts": shelf([] if is_fixed else verdicts),
        "rows": shelf(view.row_data),
        "spans": shelf(view.details.spans),
        "messages": shelf(view.details.messages),
        "keys": shelf(view.details.keys),
        "resources": shelf(view.details.resources),
    }
    return {
        "rows": rows,
        "is_partial": is_partial,
        "verdicts": "".join(html for _, _, html in verdicts) if is_fixed else "",
        "data": inline_json(data),
    }
