"""What every view is made with: the screen for text, and links to everything else."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from ..model.runs import Attempt, Run, SpanRef
from ..model.traces import Node
from .addresses import Addresses
from .screen import UNNAMED, Screen
from .views import Link

_URL_SAFE = re.compile(r"[\w~-]+", re.ASCII)
_RANDOM_DIGITS = re.compile(r"([0-9a-f]{8})(?:[0-9a-f]{8,}|(?:-[0-9a-f]{4}){4}[0-9a-f]{8})")
_LONGEST_SHORT_ID = 32


class Publisher:
    def __init__(self, screen: Screen, addresses: Addresses) -> None:
        self.screen, self.addresses = screen, addresses

    def anchor(self, span_id: str, index: int, shares_id: bool) -> str:
        shown = self.screen.id(span_id)
        return f"span-{shown}~{index}" if shares_id or shown != span_id else f"span-{shown}"

    def anchors(self, nodes: Sequence[Node]) -> list[str]:
        ids = [node.span.span_id for node in nodes]
        if self.screen.are_whole_ids(ids) and not any(n.flaws or n.span.shared for n in nodes):
            return [f"span-{id_}" for id_ in ids]
        return [self.anchor(node.span.span_id, node.index, node.shares_id) for node in nodes]

    def fragments(self, nodes: Sequence[Node]) -> list[str]:
        anchors = self.anchors(nodes)
        return anchors if _URL_SAFE.fullmatch("".join(anchors)) else list(map(quote, anchors))

    def trace_href(self, trace_id: str, span_id: str = "") -> str:
        page = self.addresses.of("trace", trace_id)
        return f"{page}#{quote(f'span-{self.screen.id(span_id)}')}" if page and span_id else page

    def span_href(self, span: SpanRef | None) -> str:
        page = self.addresses.of("trace", span.trace_id) if span else ""
        if not span or not page:
            return ""
        return f"{page}#{quote(self.anchor(span.span_id, span.index, span.shares_id))}"

    def attempt_href(self, attempt: Attempt) -> str:
        """Its trace, opened at its subtree if it has one; failing that, its case."""
        href = self.trace_href(attempt.trace_id, attempt.span_id)
        return href or self.addresses.of("case", attempt.result.case_id)

    def case_href(self, attempt: Attempt) -> str:
        return self.addresses.of("case", attempt.result.case_id) or self.attempt_href(attempt)

    def short_id(self, trace_id: str) -> str:
        """Random digits differ at their start, but an id that someone chose may differ anywhere."""
        id_ = _RANDOM_DIGITS.sub(lambda digits: digits[1], self.addresses.traces[trace_id])
        return id_ if len(id_) <= _LONGEST_SHORT_ID else f"…{id_[-_LONGEST_SHORT_ID:]}"

    def span_title(self, name: str) -> str:
        """Never empty, since it is the text of a link."""
        return self.screen.name(name) or UNNAMED

    def case_name(self, attempt: Attempt) -> str:
        return self.addresses.cases[attempt.result.case_id]

    def run_link(self, run: Run) -> Link:
        return Link(self.run_name(run), self.addresses.run(run.number))

    def run_name(self, run: Run) -> str:
        return self.addresses.runs[run.number]
