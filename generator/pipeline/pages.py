"""The pages of single traces, cases and conversations, which workers make a batch at a time."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ..analyse.diff import diff
from ..analyse.summary import Summary
from ..group.spill import Spill
from ..model.dataset import Block
from ..model.runs import Attempt
from ..publish.addresses import Addresses, Folder
from ..publish.case import case_page
from ..publish.conversation import conversation_page
from ..publish.publisher import Publisher
from ..publish.trace import trace_page
from ..publish.verdict import VerdictView, verdict_view
from ..publish.views import Page
from ..render.renderer import Packed, Renderer
from .batches import Batch
from .library import Library

PACKED = Spill(Packed)
# Taking each step for many pages before the next keeps the CPU's caches warm.
_PAGES_AT_ONCE = 32


class Made(Struct):
    to_pack: list[tuple[str, Block]]  # Each page's pack, and where the page waits.
    values_withheld: int


class PageMaker:
    def __init__(
        self, library: Library, addresses: Addresses, renderer: Renderer, scratch: Path
    ) -> None:
        self.library, self.addresses = library, addresses
        self.renderer, self.scratch = renderer, scratch
        self._verdicts: dict[Attempt, VerdictView] = {}

    @property
    def publisher(self) -> Publisher:
        return Publisher(self.library.job.screen, self.addresses)

    def __call__(self, batch: Batch, summaries: dict[str, Summary]) -> Made:
        screen = self.library.job.screen
        withheld_before = screen.withheld
        packs, packed = [], []
        pages = self._pages(batch, summaries)
        while some := list(islice(pages, _PAGES_AT_ONCE)):
            whole = []
            for folder, page in some:
                if folder in self.addresses.packs:
                    packs.append(self.addresses.pack(folder, page.path))
                    body = self.renderer.body(page)
                    packed.append(Packed(page.path, page.title, page.section, body))
                else:
                    whole.append(page)
            self.renderer.write(*whole)
        self._verdicts.clear()
        blocks = PACKED.store(packed, self.scratch) if packed else []
        return Made(list(zip(packs, blocks, strict=True)), screen.withheld - withheld_before)

    def _pages(self, batch: Batch, summaries: dict[str, Summary]) -> Iterator[tuple[Folder, Page]]:
        with_page, library = self.addresses.with_page, self.library
        for trace_id in batch.traces:
            if trace_id in with_page["trace"]:
                yield "trace", self.trace(summaries[trace_id])
        for case_id in batch.cases:
            if case_id in with_page["case"]:
                yield "case", self._case(case_id)
        for session in batch.conversations:
            if session in with_page["conversation"]:
                turns = map(library.trace, library.dataset.conversations[session])
                page = conversation_page(session, turns, library.job.vocabulary, self.publisher)
                yield "conversation", page

    def trace(self, summary: Summary) -> Page:
        studied, job = self.library.studied(summary.id), self.library.job
        return trace_page(
            studied.trace,
            summary,
            studied.outcomes,
            self._verdict,
            self.library.dataset,
            job.vocabulary,
            self.publisher,
        )

    def _case(self, case_id: str) -> Page:
        library, publisher = self.library, self.publisher
        attempts = library.dataset.cases[case_id]
        diffs = [
            (old, new, diff(library.nodes(old), library.nodes(new), library.job.vocabulary))
            for old, new in self._pairs(attempts)
        ]
        return case_page(case_id, list(map(self._verdict, attempts)), diffs, publisher)

    def _verdict(self, attempt: Attempt) -> VerdictView:
        """Its trace's page and its case's page show the same one."""
        if attempt not in self._verdicts:
            outcome, run = self.library.outcome(attempt), self.library.dataset.runs[attempt.run]
            self._verdicts[attempt] = verdict_view(attempt, outcome, run, self.publisher)
        return self._verdicts[attempt]

    def _pairs(self, attempts: list[Attempt]) -> list[tuple[Attempt, Attempt]]:
        """Each trace against the baseline's, the newest first."""
        shown, baseline = self.addresses.with_page["trace"], self.library.dataset.baseline
        traced = [a for a in attempts if a.trace_id in shown and self.library.outcome(a).root]
        traced.sort(key=lambda attempt: baseline is None or attempt.run != baseline.number)
        return [(traced[0], other) for other in reversed(traced[1:])]
