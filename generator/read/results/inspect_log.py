"""An Inspect AI log, as JSON. Each sample gives a result, and its events give a trace."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from ...model.problems import Problem
from ...model.results import Result
from ...model.spans import RawSpan
from ..format import Item, Origin, Record
from ..times import to_ns
from .cases import Draft, filled, read_cases
from .cells import as_name, as_number, as_text, is_missing, mostly, verdict_of
from .inspect_messages import plain_text, resolve_attachments
from .inspect_trace import made_id, sample_spans
from .names import is_code, is_name, run_name

NAME = "Inspect AI"

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}

T = TypeVar("T")
Grades = dict[str, Any]


def recognises(record: Record) -> bool:
    spec = record.get("eval")
    return isinstance(spec, dict) and {"task", "model"} <= spec.keys()


def read(record: Record, origin: Origin) -> Iterator[Item]:
    return read_samples(record, record.get("samples") or (), origin, lambda sample: sample)


def read_samples(
    header: Record, entries: Iterable[T], origin: Origin, load: Callable[[T], Record]
) -> Iterator[Item]:
    """Read a log's samples one at a time. `load` gives the sample that an entry stands for."""
    spec = header["eval"]
    graded: list[tuple[Result, Grades]] = []

    def read_sample(entry: T) -> Iterator[RawSpan | Draft]:
        sample = load(entry)
        resolve_attachments(sample)
        result = _result(sample, spec, origin)
        result.trace_id = made_id(sample.get("uuid") or f"{result.run_key}/{len(graded)}")
        yield from sample_spans(sample, result, as_name(spec["task"]))
        graded.append((result, _grades(sample.get("scores") or {})))
        yield Draft(result, metadata=sample.get("metadata"))

    for item in read_cases(entries, read_sample):
        if not isinstance(item, Result):
            yield item
    if not graded:
        advice = "Run the eval without --no-log-samples."
        yield Problem("no_samples", "An Inspect log holds no samples", advice)
    reduced = _reduced(header.get("reductions") or (), spec)
    for result in _judged(graded):
        # Each epoch carries its case's figure, so that their average is that figure.
        result.scores |= {
            f"{name}/{reducer}": _score(grade)
            for reducer, scores in reduced[result.case_id].items()
            for name, grade in _grades(scores).items()
            if name in result.scores and not isinstance(grade, list)
        }
        yield result


def _result(sample: Record, spec: Record, origin: Origin) -> Result:
    error, output = sample.get("error") or {}, sample.get("output") or {}
    scores, target = sample.get("scores") or {}, sample.get("target")
    answers = [choice["message"]["content"] for choice in output.get("choices") or ()]
    model = as_name(spec["model"]).rpartition("/")[2]
    return Result(
        run=run_name(origin, f"{as_name(spec['task']).rpartition('/')[2]}, {model}"),
        case_id=_case_id(sample["id"], spec),
        verdict="errored" if error else "unscored",
        input=plain_text(sample.get("input")),
        expected="\n".join(target) if isinstance(target, list) else as_text(target),
        answers=tuple(target) if isinstance(target, list) else None,
        output=plain_text(output.get("completion") or next(iter(answers), "")),
        reason="\n".join(
            f"{scorer}: {score['explanation']}"
            for scorer, score in scores.items()
            if score.get("explanation")
        ),
        error=as_text(error.get("message")),
        extra=filled(choices=sample.get("choices"), limit=sample.get("limit")),
        tool=NAME,
        path=origin.path,
        run_key=as_name(spec.get("eval_id") or f"{spec.get('task_id')}/{spec.get('created')}"),
        started_ns=to_ns(spec.get("created")),
    )


def _case_id(sample_id: int | str, spec: Record) -> str:
    """Every dataset has a sample 1, which must not pair with another dataset's."""
    dataset = as_name((spec.get("dataset") or {}).get("name")).rpartition("/")[2]
    numbered = isinstance(sample_id, int) and is_code(dataset)
    return f"{dataset}/{sample_id}" if numbered else as_name(sample_id)


def _grades(scores: Record) -> Grades:
    """Each score's value. As in Inspect's results, a scorer's several values go by their keys."""
    values = [
        (scorer, key, value)
        for scorer, score in scores.items()
        for key, value in (
            score["value"] if isinstance(score["value"], dict) else {scorer: score["value"]}
        ).items()
    ]
    uses = Counter(key for _, key, _ in values)
    return {
        key if uses[key] == 1 or key == scorer else f"{scorer}.{key}": value
        for scorer, key, value in values
    }


def _reduced(reductions: Iterable[Record], spec: Record) -> defaultdict[str, dict[str, Record]]:
    """What Inspect made of each case's epochs, by reducer and scorer, other than their mean."""
    by_case: defaultdict[str, dict[str, Record]] = defaultdict(dict)
    for reduction in reductions:
        if (reducer := reduction.get("reducer")) not in (None, "mean"):
            for score in reduction["samples"]:
                of_case = by_case[_case_id(score["sample_id"], spec)]
                of_case.setdefault(reducer, {})[reduction["scorer"]] = score
    return by_case


def _judged(graded: list[tuple[Result, Grades]]) -> Iterator[Result]:
    """Fill in scores and verdicts. What kind of scorer each is shows only over the whole run."""
    by_scorer: defaultdict[str, list[Any]] = defaultdict(list)
    for _, grades in graded:
        for name, grade in grades.items():
            if not is_missing(grade):
                by_scorer[name].append(grade)
    metrics = {
        name for name, grades in by_scorer.items() if is_name(name, "") and mostly(_number, grades)
    }
    judge = _judge({name: grades for name, grades in by_scorer.items() if name in metrics})
    for result, grades in graded:
        result.scores = {name: _score(grade) for name, grade in grades.items() if name in metrics}
        result.extra |= filled(scores={n: grade for n, grade in grades.items() if n not in metrics})
        if result.verdict != "errored" and (score := result.scores.get(judge)) is not None:
            result.verdict = verdict_of(score == 1)
        yield result


def _judge(by_scorer: dict[str, list[Any]]) -> str:
    """The first scorer that grades in letters, else in booleans, else in 0 and 1."""
    lettered = (n for n, grades in by_scorer.items() if any(map(_is_letter, grades)))
    boolean = (n for n, grades in by_scorer.items() if set(map(type, grades)) == {bool})
    binary = (n for n, grades in by_scorer.items() if set(map(_score, grades)) <= {0, 1})
    return next(chain(lettered, boolean, binary), "")


def _is_letter(grade: Any) -> bool:
    return isinstance(grade, str) and grade in _LETTERS


def _number(grade: Any) -> float | None:
    return _LETTERS[grade] if _is_letter(grade) else as_number(grade)


def _score(grade: Any) -> float | None:
    try:
        return _number(grade)
    except ValueError:
        return 0.0  # As Inspect counts it.
