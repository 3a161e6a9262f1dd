"""What is wrong with the input, grouped for the console and for the status page."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from msgspec import Struct

from ..analyse.report import Report
from ..model.problems import Problem
from ..model.runs import SpanRef
from ..model.traces import Flaw
from . import formats
from .details import FLAWS
from .publisher import Publisher
from .views import Link

MOST_PLACES = 5

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class ProblemView(Struct):
    name: str
    severity: str
    message: str
    advice: str
    count: int
    places: list[Link]

    def lines(self) -> list[str]:
        times = f" ({self.count:,} times)" if self.count > 1 else ""
        places = (f"  {place.text}" for place in self.places)
        return [f"{self.message.rstrip('.')}{times}. {self.advice}".strip(), *places]


def printable(text: str) -> str:
    """With control codes spelled out, since a terminal or a CI log would obey them."""
    return _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def problem_views(report: Report, publisher: Publisher, *, for_console: bool) -> list[ProblemView]:
    """Only the console is told paths and details. Under a selection the site is told no file's
    problems, since they may be about traces that it leaves out."""
    alike: dict[tuple[str, str], list[Problem]] = {}
    if for_console or not report.dataset.is_selection:
        for problem in report.dataset.problems:
            alike.setdefault((problem.name, problem.message), []).append(problem)
    views = [
        ProblemView(
            name,
            found[0].severity,
            publisher.screen.name(message),
            found[0].advice,
            len(found),
            _places(found, publisher, for_console),
        )
        for (name, message), found in alike.items()
    ]
    return [*views, *_flaws(report, publisher)]


def _places(problems: Sequence[Problem], publisher: Publisher, for_console: bool) -> list[Link]:
    def place(problem: Problem) -> str:
        line = f", line {problem.line}" if problem.line else ""
        if for_console:
            detail = f": {publisher.screen.name(problem.detail)}" if problem.detail else ""
            return f"{printable(problem.path)}{line}{detail}"
        if problem.name == "unrecognised_file":  # It may be anything, so its name is private.
            return ""
        return publisher.screen.name(PurePath(problem.path).name) + line

    firsts: dict[object, Problem] = {}
    for problem in problems:
        firsts.setdefault((problem.path, problem.line), problem)
    return [Link(text) for text in map(place, list(firsts.values())[:MOST_PLACES]) if text]


def _flaws(report: Report, publisher: Publisher) -> Iterator[ProblemView]:
    flawed: dict[Flaw, list[SpanRef]] = {}
    for trace in report.traces.values():
        for flaw, span in trace.flaws.items():
            flawed.setdefault(flaw, []).append(span)
    for flaw, spans in sorted(flawed.items()):
        places = [
            Link(f"trace {publisher.addresses.traces[span.trace_id]}", publisher.span_href(span))
            for span in spans[:MOST_PLACES]
        ]
        message = f"A span is marked “{formats.words(flaw)}”. {FLAWS[flaw]}"
        yield ProblemView(flaw, "warning", message, "Every span is kept.", len(spans), places)
