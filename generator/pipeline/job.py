"""What a command was asked to do, and the tools that each of its processes builds from that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from ..analyse.cost import Prices
from ..group.selection import Selection
from ..model.problems import SpansiteError
from ..normalise import Vocabulary
from ..publish.screen import Screen
from ..read.format import Unreadable
from ..read.text import decode_text
from ..read.times import NUMBER, to_ns
from ..sensitive import Scrubber
from ..settings import Settings, parse_settings

AnyPath = str | PathLike[str]
Progress = Callable[[str, int, int], None]
"""Told the name of a stage, how much of it is done, and how much there is."""

DEFAULT_CONFIG = Path("spansite.toml")


class Options(TypedDict, total=False):
    """The options that every command takes."""

    config: AnyPath | None
    baseline: str | None
    where: Sequence[str]
    since: str | None
    strict: bool
    keep_going: bool
    progress: Progress | None


@dataclass
class Job:
    inputs: list[Path]
    config: Path | None
    settings: Settings
    baseline: str | None
    selection: Selection
    strict: bool
    keep_going: bool
    show_content: bool
    progress: Progress | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker reports no progress, and makes its own tools."""
        given = (self.inputs, self.config, self.settings, self.baseline, self.selection)
        return Job, (*given, self.strict, self.keep_going, self.show_content)

    @property
    def own_files(self) -> list[Path]:
        """The settings and what they name, which are not input even in an input folder."""
        given = self.settings
        paths = (self.config, given.notes, given.intro, given.templates, given.css, given.logo)
        return [path for path in paths if path]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.settings.names)

    @cached_property
    def prices(self) -> Prices:
        return Prices(self.settings.prices)

    @cached_property
    def scrubber(self) -> Scrubber:
        return Scrubber(self.settings.privacy.patterns)

    @cached_property
    def screen(self) -> Screen:
        allowed = self.settings.privacy.allow
        return Screen(self.vocabulary, self.scrubber, allowed, self.show_content)


def job_for(inputs: Iterable[AnyPath], options: Options, *, show_content: bool = False) -> Job:
    named = options.get("config")
    config = Path(named) if named else DEFAULT_CONFIG if DEFAULT_CONFIG.is_file() else None
    settings = parse_settings(read_text(config), config) if config else Settings()
    paths = [Path(path) for path in inputs] or settings.inputs
    if not paths:
        raise SpansiteError(
            "There is no input. Name trace and result files or their folders, "
            f"or list them as `inputs` in {config or DEFAULT_CONFIG}."
        )
    return Job(
        inputs=paths,
        config=config,
        settings=settings,
        baseline=options.get("baseline") or settings.baseline,
        selection=Selection(_conditions(options.get("where", ())), _since(options.get("since"))),
        strict=options.get("strict", False),
        keep_going=options.get("keep_going", False),
        show_content=show_content,
        progress=options.get("progress"),
    )


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())
    except Unreadable as error:
        raise SpansiteError(f"{path}: {error.message}. {error.advice}") from error


def _conditions(where: Sequence[str]) -> frozenset[tuple[str, str]]:
    pairs = [condition.partition("=") for condition in where]
    for key, equals, _ in pairs:
        if not key or not equals:
            raise SpansiteError(f"--where takes KEY=VALUE, such as tenant.id=acme, not {key!r}.")
    return frozenset((key, value) for key, _, value in pairs)


def _since(date: str | None) -> int | None:
    try:
        # As Unix time, a year or a count of days would fall in 1970 and select everything.
        if date and NUMBER.fullmatch(date.strip()) and float(date) < 10**7:
            raise Unreadable("A number is not a whole date")
        return to_ns(date)
    except Unreadable as error:
        raise SpansiteError(f"--since {date}: {error.message}. Write it as 2026-12-31.") from error
