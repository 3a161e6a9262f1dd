"""`spansite.toml`. Each description here is also the setting's line in the docs and the schema."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from .model.problems import SpansiteError

IMAGE_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico")


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


def _image(path: Path) -> Path:
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise ValueError(f"{path.name} must end in one of {', '.join(IMAGE_SUFFIXES)}")
    return path


def _address(url: str) -> str:
    if url and not url.startswith(("https://", "http://", "/")):
        raise ValueError(f"write the whole address, such as https://{url}")
    return url


def _no_percentage(share: Any) -> Any:
    if isinstance(share, int | float) and 1 < share <= 100:
        raise ValueError(f"a share is from 0 to 1, so write {share:g}% as {share / 100:g}")
    return share


LocalPath = Annotated[Path, AfterValidator(_beside_settings)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_no_percentage)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def nearest(word: str, known: list[str]) -> str:
    """A sentence that offers the right spelling of `word`."""
    close = difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.5)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key.replace("-", "_") == "show_content":
                raise ValueError("content is shown only by the --show-content flag")
            if key not in cls.model_fields:
                advice = _place_of(key) or nearest(key, list(cls.model_fields))
                raise ValueError(f"unknown key {key!r}. {advice}")
        return given


class Privacy(Section):
    allow: list[str] = []
    """Attribute keys and result columns that a default build may publish. `*` matches anything."""
    patterns: list[str] = []
    """Your own regular expressions (RE2) to scrub from everything published."""


class Price(Section):
    input: Amount
    """US dollars for a million input tokens."""
    output: Amount = 0
    """US dollars for a million output tokens."""
    cache_read: Amount | None = None
    """US dollars for a million tokens read from the cache; the input price if unset."""
    cache_write: Amount | None = None
    """US dollars for a million tokens written to the cache; the input price if unset."""


class Quality(Section):
    expect: dict[str, list[str]] = {}
    """More attributes that spans must carry, by span name. `*` matches anything."""
    expect_spans: list[str] = []
    """Span names that every trace must hold. `*` matches anything."""
    retention_days: Annotated[int, Field(gt=0)] | None = None
    """The most days by which a trace may be older than the newest one."""


class Sampling(Section):
    rate: Share = 0.05
    """The share of unremarkable traces to keep."""
    slow_seconds: Amount = 30
    """Keep every trace that takes longer."""
    costly_usd: Amount = 0.10
    """Keep every trace that costs more."""
    high_risk: list[str] = ["high", "critical", "payment"]
    """Values of a tool's risk for which the trace is kept."""


QualityName = Literal[
    "completeness",
    "parent_child_validity",
    "error_coverage",
    "propagation",
    "sensitive_values",
    "cost_attribution",
    "replay_readiness",
    "results_linked",
    "traces_linked",
]


class Check(Section):
    significance: Share | None = None
    """Fail on broken cases only if the drop has a p-value at or below this, such as 0.05."""
    min_pass_rate: Share | None = None
    """The lowest pass rate that a run may have."""
    min_mean: dict[str, float] = {}
    """The lowest mean that a run may have, by metric."""
    max_mean: dict[str, float] = {}
    """The highest mean that a run may have, by metric."""
    max_regressed: Annotated[int, Field(ge=0)] | None = None
    """The most cases that a run may break, however many it fixes."""
    max_cost_growth: Amount | None = None
    """The most that cost for each case may grow over the baseline: 0.2 is 20%."""
    max_latency_growth: Amount | None = None
    """The most that mean latency may grow over the baseline: 0.2 is 20%."""
    quality: dict[QualityName, Amount] = {}
    """The lowest share for each quality figure; for `sensitive_values`, the highest count."""

    @field_validator("quality", mode="before")
    @classmethod
    def _name_the_nearest_figure(cls, given: Any) -> Any:
        known = list(get_args(QualityName))
        for name, limit in given.items() if isinstance(given, dict) else ():
            if name not in known:
                raise ValueError(f"unknown figure {name!r}. {nearest(name, known)}")
            if name != "sensitive_values":
                _no_percentage(limit)
        return given


class Settings(Section):
    inputs: list[LocalPath] = []
    """Files and folders to read when the command names none."""
    baseline: str | None = None
    """The run that the others are compared with."""
    scores: list[str] = []
    """More columns of a result file to read as scores."""
    title: str = "spansite"
    """The site's name, in its header and page titles."""
    description: str = "Agent traces and eval results."
    """One sentence for link previews."""
    logo: Annotated[LocalPath, AfterValidator(_image)] | None = None
    """An image for the header and the favicon."""
    synthetic: bool = False
    """Label the data as synthetic on every page."""
    intro: LocalPath | None = None
    """A Markdown file shown at the top of the overview."""
    notes: LocalPath | None = None
    """A folder of Markdown notes, each of which becomes a page."""
    templates: LocalPath | None = None
    """A folder of templates that replace the built-in ones of the same name."""
    css: LocalPath | None = None
    """A style sheet added after the built-in one."""
    base_url: Annotated[str, AfterValidator(_address)] = ""
    """Where the site is deployed, for the links of `check --markdown` and the 404 page."""
    max_files: Annotated[int, Field(ge=100)] = 20_000
    """The most files that the host takes. Near it, pages are packed several to a file."""
    names: dict[str, list[str]] = {}
    """Your own attribute names, by vocabulary field."""
    prices: dict[str, Price] = {}
    """Your own prices, by model name. `*` matches anything."""
    privacy: Privacy = Field(default_factory=Privacy)
    quality: Quality = Field(default_factory=Quality)
    sampling: Sampling = Field(default_factory=Sampling)
    check: Check = Field(default_factory=Check)


def _place_of(key: str) -> str:
    """Where a key goes, if it is spelled right but is under the wrong heading."""
    if key in Settings.model_fields:
        return "It belongs at the top, above the first [heading]."
    for name, field in Settings.model_fields.items():
        if key in getattr(field.annotation, "model_fields", ()):
            return f"It belongs under [{name}]."
    return ""


def parse_settings(text: str, path: Path) -> Settings:
    """Validate the text of the settings file at `path`, whose paths are relative to itself."""
    try:
        return Settings.model_validate(tomllib.loads(text), context=path.parent)
    except tomllib.TOMLDecodeError as error:
        raise SpansiteError(f"{path}: not valid TOML: {error}") from error
    except ValidationError as error:
        faults = (
            (
                str(path),
                ".".join(map(str, fault["loc"])),
                fault["msg"].removeprefix("Value error, "),
            )
            for fault in error.errors()
        )
        raise SpansiteError("\n".join(": ".join(filter(None, f)) for f in faults)) from error
