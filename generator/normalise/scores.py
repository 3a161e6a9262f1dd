"""Scores that ride on spans, and the eval results that they amount to."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..model.results import Result, Verdict
from ..model.spans import Attributes, RawSpan
from .index import Index
from .meanings import PASSES
from .values import encoded, to_flag, to_number, to_text

RUN = "span scores"
_SCORE_FIELDS = ("score_name", "score_value", "score_label", "score_explanation")


class Score(NamedTuple):
    name: str
    value: float | None
    label: str
    explanation: str
    passed: bool | None = None  # None unless a label or a boolean plainly says.
    error: str = ""


def scores_of(index: Index, raw: RawSpan) -> list[Score]:
    scores = _scores_in(index, raw.attributes)
    for event in raw.events:
        scores += _scores_in(index, event.attributes, error_is_its_own=True)
    return scores


def _scores_in(index: Index, attributes: Attributes, error_is_its_own: bool = False) -> list[Score]:
    if "score_name" not in index.plan(tuple(attributes)).sources:
        return []
    by_position: dict[tuple[str, ...], dict[str, Any]] = {}
    for key, value in attributes.items():
        if (name := index.name_of(key)) and name.field in _SCORE_FIELDS:
            position = tuple(filter(str.isdigit, key.split(".")))
            by_position.setdefault(position, {})[name.field] = value
    error = index.read(attributes).get("error_type", "") if error_is_its_own else ""
    return [score for fields in by_position.values() if (score := _score(fields, error)).name]


def _score(fields: dict[str, Any], error: str) -> Score:
    name, given, label, explanation = map(fields.get, _SCORE_FIELDS)
    label = to_text(label) or ""
    value = to_number(given)
    passed = PASSES.get(label.lower())
    if passed is None and (type(given) is bool or value is None):
        passed = to_flag(given)
    if value is None and passed is not None:
        value = float(passed)
    return Score(to_text(name) or "", value, label, encoded(explanation or ""), passed, error)


def results_on(index: Index, spans: Sequence[RawSpan]) -> list[Result]:
    """One result for each judged span among the spans of one or more whole traces."""
    judged = {
        (s.trace_id, s.span_id): (s, scores) for s in spans if (scores := scores_of(index, s))
    }
    if not judged:
        return []
    by_id = {(span.trace_id, span.span_id): span for span in spans}
    cases: dict[tuple[str, str], str] = {}
    return [
        Result(
            run=RUN,
            case_id=_case_id(index, span, by_id, cases),
            verdict=_verdict(scores),
            scores=_means(scores),
            tags={s.name: s.label for s in scores if s.value is None and s.label},
            trace_id=span.trace_id,
            span_id=span.span_id,
            reason="\n\n".join(f"{s.name}: {s.explanation}" for s in scores if s.explanation),
            error=next((score.error for score in scores if score.error), ""),
            tool="spans",
            started_ns=span.start_ns,
        )
        for span, scores in judged.values()
    ]


def _means(scores: list[Score]) -> dict[str, float | None]:
    """One name may be scored several times: by two reviewers, or once for each passage."""
    given: dict[str, list[float]] = {}
    for score in scores:
        if score.value is not None:
            given.setdefault(score.name, []).append(score.value)
        elif not score.label:
            given.setdefault(score.name, [])
    return {name: sum(values) / len(values) if values else None for name, values in given.items()}


def _case_id(
    index: Index,
    judged: RawSpan,
    by_id: dict[tuple[str, str], RawSpan],
    cases: dict[tuple[str, str], str],
) -> str:
    """The nearest case or execution id at or above a span. `cases` keeps each climb's answer."""
    climbed: dict[tuple[str, str], None] = {}
    key, case = (judged.trace_id, judged.span_id), ""
    while not case and key in by_id and key not in climbed:
        climbed[key] = None
        span = by_id[key]
        found = index.read(span.resource) | index.read(span.attributes)
        case = cases.get(key) or found.get("case_id") or found.get("execution_id", "")
        key = (span.trace_id, span.parent_id)
    case = case or judged.trace_id
    cases.update(dict.fromkeys(climbed, case))
    return case


def _verdict(scores: list[Score]) -> Verdict:
    passes = {score.passed for score in scores}
    if False in passes:
        return "failed"
    if any(score.error for score in scores):
        return "errored"
    return "passed" if True in passes else "unscored"
