"""The user's Markdown notes. Their links are resolved here, and a link to nothing is an error."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from ..analyse.report import Report
from ..model.problems import SpansiteError
from ..model.runs import Attempt
from .addresses import slug
from .markdown import parser
from .publisher import Publisher

if TYPE_CHECKING:
    from markdown_it.token import Token

_WEB = ("http", "https", "mailto")


class NotInData(SpansiteError):
    """A note links to a trace, span, case or run that this build does not hold."""


class Note(Struct):
    path: str
    title: str
    summary: str
    html: str
    has_heading: bool


def note_path(source: Path) -> str:
    return f"note/{slug(source.stem)}.html"


class Links:
    """Turns `trace:`, `span:`, `case:`, `why:`, `run:` and relative links into addresses."""

    def __init__(
        self,
        report: Report,
        publisher: Publisher,
        pages: Collection[str],
        notes: Collection[Path],
        has_span: Callable[[str, str], bool],
        add_image: Callable[[Path], str],
    ) -> None:
        self._dataset, self._publisher = report.dataset, publisher
        self._pages, self._notes = pages, {note.resolve() for note in notes}
        self._has_span, self.add_image = has_span, add_image

    def address(self, target: str, source: Path) -> str:
        """Empty for something that is in the data but was sampled out."""
        scheme, _, name = unquote(target).partition(":")
        find = {"trace": self._trace, "span": self._span, "case": self._case}
        find |= {"why": self._why, "run": self._run}
        if scheme in find:
            if (found := find[scheme](name)) is None:
                raise NotInData(f"{source} links to {scheme} {name!r}, which is not in the input.")
            return found
        url = urlsplit(target)
        if url.path in self._pages:
            return target
        if (
            not url.scheme
            and (note := (source.parent / unquote(url.path)).resolve()) in self._notes
        ):
            return note_path(note)
        raise SpansiteError(f"{source} links to {target!r}, which is no note or page of this site.")

    def _trace_id(self, id_: str) -> str | None:
        traces = self._dataset.traces
        carriers = [id_] if id_ in traces else [t for t in traces if id_ in traces[t].executions]
        return carriers[0] if len(carriers) == 1 else None

    def _trace(self, id_: str) -> str | None:
        trace_id = self._trace_id(id_)
        return trace_id and self._publisher.trace_href(trace_id)

    def _span(self, ids: str) -> str | None:
        id_, _, span_id = ids.rpartition("/")
        trace_id = self._trace_id(id_)
        if trace_id and self._has_span(trace_id, span_id):
            return self._publisher.trace_href(trace_id, span_id)
        return None

    def _attempt(self, run_and_case: str) -> Attempt | None:
        """Of a case's repeats, the first that went wrong, or else the first."""
        attempts = (attempt for run in self._dataset.runs for attempt in run.attempts)
        runs = self._publisher.addresses.runs
        repeats = (a for a in attempts if f"{runs[a.run]}/{a.result.case_id}" == run_and_case)
        return max(repeats, key=lambda attempt: bool(attempt.outcome.findings), default=None)

    def _case(self, name: str) -> str | None:
        if name in self._dataset.cases:
            return self._publisher.case_href(self._dataset.cases[name][0])
        attempt = self._attempt(name)
        return self._publisher.attempt_href(attempt) if attempt else None

    def _why(self, name: str) -> str | None:
        attempt = self._attempt(name)
        if attempt and attempt.outcome.findings and (span := attempt.outcome.findings[0].span):
            return self._publisher.span_href(span)
        return None

    def _run(self, name: str) -> str | None:
        run, mark, query = name.partition("?")
        addresses = self._publisher.addresses
        if run not in addresses.runs:
            return None
        return addresses.run(addresses.runs.index(run)) + (f"?{query}#cases" if mark else "")


def note(source: Path, text: str, root: str, links: Links, scrub: Callable[[str], str]) -> Note:
    """`root` is the way from the page that will show the note up to the site's root."""
    markdown = parser()
    tokens = markdown.parse(scrub(text))
    for token in _inline(tokens):
        target = str(token.attrs.get("href") or token.attrs.get("src") or "")
        if token.type == "image":
            if urlsplit(target).scheme:
                raise SpansiteError(f"{source} shows {target!r}: save the image beside the note.")
            token.attrs["src"] = root + links.add_image(source.parent / unquote(target))
        elif token.type == "link_open" and urlsplit(target).scheme not in _WEB:
            address = links.address(target, source)
            token.attrs = {"href": root + address} if address else {"title": "Sampled out"}

    title = _first(tokens, "h1") or scrub(source.stem)
    html = markdown.renderer.render(tokens, markdown.options, {})
    return Note(note_path(source), title, _first(tokens, "p"), html, "<h1>" in html)


def _inline(tokens: Sequence["Token"]) -> Iterator["Token"]:
    return (child for token in tokens for child in token.children or ())


def _first(tokens: Sequence["Token"], tag: str) -> str:
    for opening, inside in pairwise(tokens):
        if opening.tag == tag and opening.nesting == 1:
            return "".join(" " if t.type == "softbreak" else t.content for t in _inline([inside]))
    return ""
