"""One row of the native result format. Its JSON Schema is generated from this model."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PlainValidator

from ...model.results import Verdict
from ..times import to_ns
from . import cells


def _scores(value: Any) -> dict[str, float | None]:
    return {name: cells.as_number(score) for name, score in cells.as_mapping(value).items()}


def _tags(value: Any) -> dict[str, str]:
    """Tags that come without names are gathered under one: names are always published."""
    if isinstance(value, dict) or (isinstance(value, str) and value.lstrip().startswith("{")):
        return cells.as_texts(value)
    return cells.as_texts({"tag": ", ".join(cells.as_list(value, ",;|"))})


def _ids(value: Any) -> tuple[str, ...]:
    return cells.as_list(value, ",;|\n")


def _passages(value: Any) -> tuple[str, ...]:
    return cells.as_list(value)


def _time(value: Any) -> int | None:
    return None if cells.is_missing(value) else to_ns(value)


def _reads(function: Callable[[Any], object], schema: Any) -> PlainValidator:
    """Accept every spelling that `function` does, and describe the plain one."""
    return PlainValidator(function, json_schema_input_type=schema)


Name = Annotated[str, _reads(cells.as_name, str | int | None)]
Content = Annotated[str, _reads(cells.as_text, Any)]
Scores = Annotated[dict[str, float | None], _reads(_scores, dict[str, float | bool | None])]
Tags = Annotated[dict[str, str], _reads(_tags, dict[str, str | float | bool])]
Texts = Annotated[dict[str, str], _reads(cells.as_texts, dict[str, Any])]


class ResultRow(BaseModel):
    """One attempt at one case. Other keys are scores or content, depending on their values."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    case_id: Annotated[str, _reads(cells.as_name, str | int)]
    """The case's id, the same in every run. Rows that share a run and a case are repeats."""
    run: Name = ""
    """The run's name. Defaults to the file's name."""
    execution_id: Name = ""
    """Joins the result to the trace that carries this `eval.execution_id`."""
    trace_id: Name = ""
    """Joins the result to this trace."""
    span_id: Name = ""
    """Narrows `trace_id` to this span's subtree."""
    passed: Annotated[Verdict | None, _reads(cells.as_verdict, bool | None)] = None
    """Whether the case passed."""
    verdict: Annotated[Verdict | None, _reads(cells.as_verdict, Verdict | None)] = None
    """The verdict by name. It overrides `error` and `passed`."""
    scores: Scores = Field(default_factory=dict)
    """Scores by metric. Null means that the metric gave no score."""
    predicted: Name = ""
    """The class that the agent chose. Without `passed`, it is compared with `label`."""
    label: Name = ""
    """The right class."""
    error: Annotated[str, _reads(cells.as_error, str | None)] = ""
    """Why the attempt could not be judged. It makes the result errored."""
    input: Content = ""
    """What the agent was given."""
    expected: Content = ""
    """The right answer."""
    output: Content = ""
    """The agent's answer."""
    reason: Content = ""
    """Why the case got its verdict."""
    expected_documents: Annotated[tuple[str, ...], _reads(_ids, list[str | int])] = ()
    """Ids of the documents that retrieval should return."""
    retrieved: Annotated[tuple[str, ...], _reads(_passages, list[str])] = ()
    """The passages that retrieval returned, if no trace holds them."""
    tags: Tags = Field(default_factory=dict)
    """Values to group and filter cases by."""
    extra: Texts = Field(default_factory=dict)
    """More content, never read as scores."""
    started_at: Annotated[int | None, _reads(_time, str | float | None)] = None
    """When the attempt began, as ISO 8601 or Unix time. Runs are ordered by it."""
