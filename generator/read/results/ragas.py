"""The table of a Ragas evaluation. It has scores but no verdicts, and cases pair by their input."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...model.problems import Problem
from ...model.results import Result
from ..format import Item, Origin, Record
from . import native
from .cases import case_ids
from .cells import as_name, as_number
from .columns import column_name
from .rows import Row

NAME = "Ragas"

_NATIVE_NAMES = {
    "user_input": "input",
    "response": "output",
    "reference": "expected",
    "retrieved_contexts": "retrieved",
    "reference_context_ids": "expected_documents",
    # Before Ragas 0.2.
    "question": "input",
    "answer": "output",
    "ground_truth": "expected",
    "contexts": "retrieved",
}
_NOT_METRICS = {
    *_NATIVE_NAMES,
    *_NATIVE_NAMES.values(),
    *("", "id", "reference_contexts", "retrieved_context_ids", "multi_responses"),
    *("rubrics", "reference_tool_calls", "reference_topics", "synthesizer_name", "persona_name"),
    *("query_style", "query_length"),
}
# A cosine may be negative or round to just over 1, and rubrics grade out of 5 or 10.
_LOWEST, _HIGHEST = -1, 10


def recognises(record: Record) -> bool:
    names = set(map(column_name, record))
    has_samples = "user_input" in names or {"question", "contexts"} <= names
    return has_samples and bool(names - _NOT_METRICS)


def read(rows: Iterable[Row], origin: Origin) -> Iterator[Item]:
    table = [(line, {_native_name(key): cell for key, cell in row.items()}) for line, row in rows]
    metrics = _metrics(table)
    if not metrics:
        advice = "Save the table that evaluate() returns, not the test set."
        yield Problem("no_scores", "A Ragas table has no metric columns", advice)
        return
    has_ids = all(as_name(row.get("id")) for _, row in table)
    inputs = case_ids([(as_name(r.get("input")), as_name(r.get("expected"))) for _, r in table])
    for (_, row), case_input in zip(table, inputs, strict=True):
        row["case_id"] = row.pop("id") if has_ids else case_input
    for item in native.read(
        table, replace(origin, score_columns=(*origin.score_columns, *metrics))
    ):
        if isinstance(item, Result):
            item.tool, item.case_is_content = NAME, not has_ids
        yield item


def _native_name(key: str) -> str:
    name = column_name(key)
    return _NATIVE_NAMES.get(name, name)


def _metrics(table: list[Row]) -> set[str]:
    metrics = {name for _, row in table for name in row} - _NOT_METRICS
    for _, row in table:
        metrics -= {name for name in metrics & row.keys() if not _could_be_score(row[name])}
    return metrics


def _could_be_score(value: object) -> bool:
    try:
        return _LOWEST <= (as_number(value, ".") or 0) <= _HIGHEST
    except ValueError:
        return False
