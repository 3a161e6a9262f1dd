"""spansite's own result format: one result a row, in JSON Lines, a JSON array or CSV."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from pydantic import ValidationError

from ...model.results import Result, Verdict
from ..format import Item, Origin, Record, Unreadable
from ..traces.fields import free_id
from .cells import as_mapping, as_name, as_number, as_verdict, mostly, verdict_of
from .columns import OtherColumns, column_name
from .names import run_name
from .result_row import ResultRow
from .rows import Row, each_row

NAME = "spansite results"

_FIELDS = {name.replace("_", ""): name for name in ResultRow.model_fields}
_OUTCOMES = {"passed", "verdict", "scores", "predicted"}
_SUBJECTS = {"id", "case", "execution_id", "trace_id", "input", "output", "label"}
_SPAN_FIELDS = {"parent_span_id", "start_time", "attributes"}
_GROUPS = ("tags", "extra")  # Objects that a table spreads over columns such as `tags.segment`.
_CASE_ID_ADVICE = "Give each result a case_id that is the same in every run."


def recognises(record: Record) -> bool:
    """Results that lack only their `case_id` are claimed too, so that the message can say so."""
    names = set(map(_field_name, record))
    if names & _OUTCOMES:
        return "case_id" in names or bool(names & _SUBJECTS)
    return "case_id" in names and not ("span_id" in names and names & _SPAN_FIELDS)


def read(rows: Iterable[Row], origin: Origin) -> Iterator[Item]:
    table = [(line, {_field_name(key): cell for key, cell in row.items()}) for line, row in rows]
    if table and not any("case_id" in row for _, row in table):
        found = f"found {', '.join(table[0][1])}"
        raise Unreadable("The results have no case_id", found, _CASE_ID_ADVICE)
    grouped = {name for _, row in table for name in row if name.partition(".")[0] in _GROUPS}
    fields = set(_FIELDS.values()) - _put_to_other_use(table)
    others = OtherColumns(table, fields | grouped, origin)
    yield from others.warnings()
    yield from each_row(table, lambda row: _result(row, fields, others, origin))


@lru_cache(maxsize=4096)
def _field_name(key: str) -> str:
    name = column_name(key)
    return _FIELDS.get(re.sub("[_.]", "", name), name)


def _put_to_other_use(table: list[Row]) -> set[str]:
    """Optional columns that hold the user's own data: a ruling of "approve", a count of 8."""
    foreign = {
        "verdict": not mostly(as_verdict, (row.get("verdict") for _, row in table)),
        "retrieved": mostly(as_number, (row.get("retrieved") for _, row in table)),
    }
    return {name for name, is_foreign in foreign.items() if is_foreign}


def _result(row: Record, fields: set[str], others: OtherColumns, origin: Origin) -> Result:
    given = _validated(_gathered(row, fields))
    scores, content = others.split(row)
    return Result(
        run=_composed(given.run or run_name(origin)),
        case_id=_composed(given.case_id),
        verdict=_verdict(given, answered="predicted" in row),
        scores=given.scores | scores,
        execution_id=given.execution_id,
        trace_id=free_id(given.trace_id),
        span_id=free_id(given.span_id),
        predicted=_composed(given.predicted),
        label=_composed(given.label),
        tags=given.tags,
        expected_documents=given.expected_documents,
        input=given.input,
        expected=given.expected,
        output=given.output,
        reason=given.reason,
        error=given.error,
        retrieved=given.retrieved,
        extra=given.extra | content,
        path=origin.path,
        started_ns=given.started_at,
    )


def _gathered(row: Record, fields: set[str]) -> Record:
    """The row's own fields, with `tags.segment` and the like put back in their objects."""
    given = {name: value for name, value in row.items() if name in fields}
    for name, value in row.items():
        group, _, key = name.partition(".")
        if key and group in _GROUPS:
            given[group] = as_mapping(given.get(group)) | {key: value}
    return given


def _validated(given: Record) -> ResultRow:
    if not as_name(given.get("case_id")):
        raise Unreadable("A result has no case_id", advice=_CASE_ID_ADVICE)
    try:
        return ResultRow.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}"
        raise Unreadable("A result holds a value that cannot be read", cause) from None


def _verdict(row: ResultRow, answered: bool) -> Verdict:
    if stated := row.verdict or ("errored" if row.error else row.passed):
        return stated
    # An empty prediction is a wrong one: leaving it out would raise the pass rate.
    judged = answered and row.label
    return verdict_of(_class(row.predicted) == _class(row.label) if judged else None)


def _class(label: str) -> str:
    """pandas writes the class 1 as 1.0 in a column that has gaps."""
    return re.sub(r"^(\d+)\.0$", r"\1", _composed(label).casefold())


def _composed(name: str) -> str:
    """An accent may be saved apart from its letter, as macOS does, and it is the same name."""
    return unicodedata.normalize("NFC", name)
