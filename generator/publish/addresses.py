"""The public name and address of everything, settled before any page is made.

Addresses are relative to the site's root, and empty for what has no page. They are made from
public names only, so a file name never confirms a guess at a scrubbed id.
"""

import hashlib
import itertools
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

from ..model.dataset import Dataset
from .screen import Screen

Folder = Literal["trace", "case", "conversation"]

# Fit for any file system, including those that ignore case and those with reserved names.
_PLAIN = re.compile(r"(?!(?:index|404|con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,63}")
_NOT_PLAIN = re.compile(r"[^a-z0-9]+")


def slug(name: str) -> str:
    if _PLAIN.fullmatch(name):
        return name
    readable = _NOT_PLAIN.sub("-", name.lower()).strip("-")[:40] or "id"
    return f"{readable}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def public_names(
    raw: Iterable[str], show: Callable[[str], object], noun: str, hidden: Collection[str] = ()
) -> dict[str, str]:
    """Distinct things keep distinct names: what cannot be shown whole is numbered."""
    shown = {text: None if text in hidden else show(text) for text in raw}
    numbers = itertools.count(1)

    def numbered(name: object) -> str:
        stem = name if isinstance(name, str) and name else noun
        return next(free for n in numbers if (free := f"{stem} #{n}") not in shown)

    return {text: text if text and name == text else numbered(name) for text, name in shown.items()}


@dataclass
class Addresses:
    traces: dict[str, str]
    cases: dict[str, str]
    conversations: dict[str, str]
    runs: list[str]
    with_page: Mapping[Folder, Collection[str]]
    packs: Mapping[Folder, int] = field(default_factory=dict)
    is_site: bool = True  # False for a page that stands alone.

    def page(self, folder: Folder, id_: str) -> str:
        """Where the page is written, unless it is packed."""
        names = (
            self.traces
            if folder == "trace"
            else self.cases
            if folder == "case"
            else self.conversations
        )
        return f"{folder}/{slug(names[id_])}.html"

    def pack(self, folder: Folder, page: str) -> str:
        """By hash, so that a new page changes one pack and no other."""
        return f"{folder}/pack~{zlib.crc32(page.encode()) % self.packs[folder]}.html"

    def of(self, folder: Folder, id_: str) -> str:
        if id_ not in self.with_page[folder]:
            return ""
        page = self.page(folder, id_)
        return f"{self.pack(folder, page)}?page={page}" if folder in self.packs else page

    def run(self, number: int, **filters: str) -> str:
        if not self.is_site:
            return ""
        page = f"run/{slug(self.runs[number])}.html"
        return f"{page}?{urlencode(filters)}#cases" if filters else page

    def comparison(self, candidate: int) -> str:
        return f"compare/{slug(self.runs[candidate])}.html"


def addresses_of(dataset: Dataset, screen: Screen, kept: Collection[str]) -> Addresses:
    """`kept` is the traces that get a page. A case needs one unless its one trace says it all."""
    numbered_cases = {case for case, (a, *_) in dataset.cases.items() if a.result.case_is_content}
    numbered_runs = {run.name for run in dataset.runs if run.name_is_content}
    runs = public_names((run.name for run in dataset.runs), screen.name, "run", numbered_runs)
    return Addresses(
        traces=public_names(dataset.traces, screen.id, "trace"),
        cases=public_names(dataset.cases, screen.name, "case", numbered_cases),
        conversations=public_names(dataset.conversations, screen.name, "conversation"),
        runs=list(runs.values()),
        with_page={
            "trace": kept,
            "case": {
                case
                for case, attempts in dataset.cases.items()
                if len(attempts) > 1 or attempts[0].trace_id not in kept
            },
            "conversation": {
                session
                for session, traces in dataset.conversations.items()
                if any(trace in kept for trace in traces)
            },
        },
    )
