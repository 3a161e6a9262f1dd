"""promptfoo's results, one a row. Each pair of a provider and a prompt is a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ...model.problems import Problem
from ...model.results import Result
from ..format import Item, Origin, Record
from ..traces.fields import free_id
from .cases import Draft, filled, read_cases
from .cells import as_name, as_number, as_text, verdict_of
from .names import is_name, run_name
from .rows import Row, each_row

NAME = "promptfoo"

_ERRORED = 2  # As a `failureReason`. `error` is no guide: a failed assertion sets it too.
_OWN_METADATA = {"tracingEnabled", "tracingConfig", "evaluationId"}
_QUOTING_ASSERTIONS = {"equals", "contains", "icontains", "contains-any", "icontains-any"}
_ADDRESS = re.compile(
    r"(file|exec|python|golang|ruby|package|webhook|https?|wss?):|.*\.(py|[cm]?[jt]s)\b"
)


class _Column(NamedTuple):
    """A column of promptfoo's results table."""

    place: int
    provider: str
    prompt: str


def recognises(record: Record) -> bool:
    return {"success", "provider", "prompt"} <= record.keys() and "namedScores" in record


def read(rows: Iterable[Row], origin: Origin, started_ns: int | None = None) -> Iterator[Item]:
    placed = []
    for entry in each_row(rows, lambda row: (_column(row), int(row.get("testIdx") or 0), row)):
        if isinstance(entry, Problem):
            yield entry
        else:
            placed.append(entry)
    columns: defaultdict[_Column, list[Record]] = defaultdict(list)
    for column, _, row in sorted(placed, key=lambda entry: (entry[0].place, entry[1])):
        columns[column].append(row)
    new_result = partial(Result, tool=NAME, path=origin.path, started_ns=started_ns)
    for name, tests in zip(_run_names(columns, origin), columns.values(), strict=True):
        # Rows name their eval only when tracing is on, but their own ids are in every output.
        key = min(as_name(test.get("id")) for test in tests) or origin.path
        yield from read_cases(tests, partial(_draft, partial(new_result, run=name, run_key=key)))


def _column(row: Record) -> _Column:
    provider, prompt = row["provider"], row["prompt"]
    return _Column(
        int(row.get("promptIdx") or 0),
        as_name(provider.get("label") or provider["id"]),
        as_name(prompt.get("label") or prompt.get("display")),
    )


def _run_names(columns: dict[_Column, list[Record]], origin: Origin) -> list[str]:
    """Name each column by what sets it apart. An address or a prompt's text is numbered instead."""
    providers: dict[str, str] = {}
    prompts: dict[str, str] = {}
    for (_, provider, prompt), tests in columns.items():
        named = is_name(provider, "") and not _ADDRESS.match(provider)
        providers.setdefault(provider, provider if named else f"provider {len(providers) + 1}")
        # A label defaults to the template, or to a path, a colon and the template.
        named = is_name(prompt, as_text(tests[0]["prompt"].get("raw"))) and ":" not in prompt
        prompts.setdefault(prompt, prompt if named else f"prompt {len(prompts) + 1}")
    if len(columns) == 1:
        return [run_name(origin, *providers.values())]
    names, seen = [], Counter[str]()
    for column in columns:
        parts = [providers[column.provider]] if len(providers) > 1 or len(prompts) == 1 else []
        name = ", ".join(parts + ([prompts[column.prompt]] if len(prompts) > 1 else []))
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def _draft(new_result: partial[Result], row: Record) -> Iterator[Draft]:
    test, grading = row.get("testCase") or {}, row.get("gradingResult") or {}
    variables = test.get("vars") or row.get("vars") or {}
    # Before there was a `failureReason`, an error was a failure that had not been graded.
    errored = row.get("failureReason", 0 if grading or row["success"] else _ERRORED) == _ERRORED
    scores = {"score": None if errored else row.get("score")} | (row.get("namedScores") or {})
    result = new_result(
        case_id=as_name(test.get("description")) or ("" if variables else _position(row)),
        verdict="errored" if errored else verdict_of(row["success"]),
        scores={name: as_number(score) for name, score in scores.items()},
        trace_id=free_id(row.get("traceId")),
        input=as_text(next(iter(variables.values())) if len(variables) == 1 else variables or None),
        expected="\n".join(map(_assertion, test.get("assert") or ())),
        answers=_answers(test.get("assert") or ()),
        output=as_text((row.get("response") or {}).get("output")),
        reason=as_text(grading.get("reason")),
        error=as_text(row.get("error")) if errored else "",
        extra=filled(prompt=row["prompt"].get("raw")),
    )
    metadata = {
        key: value
        for key, value in (row.get("metadata") or test.get("metadata") or {}).items()
        if key not in _OWN_METADATA and not key.startswith("_")
    }
    yield Draft(result, (result.input, result.expected), metadata)


def _assertion(assertion: Record) -> str:
    return ": ".join(filter(None, (as_text(assertion.get(key)) for key in ("type", "value"))))


def _answers(assertions: Iterable[Record]) -> tuple[str, ...]:
    """Texts of which any one is right. A rubric is none, nor is one of several that must hold."""
    values = [a.get("value") for a in assertions if as_text(a.get("type")) in _QUOTING_ASSERTIONS]
    if len(values) != 1:
        return ()
    texts = map(as_text, values[0] if isinstance(values[0], list) else values)
    return tuple(text for text in texts if "{{" not in text and "file://" not in text)


def _position(row: Record) -> str:
    """Each repeat has a `testIdx` of its own, but they share a group."""
    return as_name(row.get("repeatGroupId") or f"test-{row.get('testIdx', 0)}")
