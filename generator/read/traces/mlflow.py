"""An MLflow trace, as `Trace.to_json()` writes it in MLflow 2 and 3."""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes, Event, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from . import flat, python_sdk
from .fields import SPAN_DIGITS, TRACE_DIGITS, binary_id
from .stores import attach, parsed, present, root_of, score_event

NAME = "MLflow traces"

# MLflow shows these ratings as pass and fail, and averages them as 1 and 0.
_RATINGS = {"yes": True, "no": False}


def recognises(record: Record) -> bool:
    # A row of `search_traces()` holds its trace as JSON text.
    if isinstance(trace := record.get("trace"), str):
        return trace.startswith('{"info":')
    data = record.get("data")
    return isinstance(record.get("info"), dict) and isinstance(data, dict) and "spans" in data


def read(record: Record, origin: Origin) -> Iterator[Item]:
    trace = record if "info" in record else parsed(record["trace"])
    items = list(each_span(trace["data"]["spans"] or (), _span))
    if spans := [item for item in items if isinstance(item, RawSpan)]:
        info = dict(trace["info"])
        assessments = [each for each in info.pop("assessments", None) or () if _stands(each)]
        attach(spans, map(_assessment, assessments))
        root = root_of(spans)
        root.attributes = _trace_attributes(info) | root.attributes
    yield from items


def _span(record: Record) -> RawSpan:
    attributes = parsed(record.get("attributes")) or {}
    record = record | {"attributes": None}
    span = python_sdk.span_of(record) if "context" in record else flat.span_of(record)
    span.trace_id = binary_id(span.trace_id, TRACE_DIGITS)
    span.span_id = binary_id(span.span_id, SPAN_DIGITS)
    span.parent_id = binary_id(span.parent_id, SPAN_DIGITS)
    span.attributes |= {key: parsed(value) for key, value in attributes.items()}
    for link in span.links:
        link.trace_id = binary_id(link.trace_id.removeprefix("tr-"), TRACE_DIGITS)
        link.span_id = binary_id(link.span_id, SPAN_DIGITS)
    return span


def _trace_attributes(info: Record) -> Attributes:
    metadata = info.pop("trace_metadata", None) or info.pop("request_metadata", None) or {}
    tags = info.pop("tags", None) or {}
    return present(info, "mlflow.info.") | present(tags, "mlflow.traceTag.") | present(metadata)


def _stands(assessment: Record) -> bool:
    """An assessment that another has overridden is no longer valid."""
    return assessment.get("valid") is not False


def _assessment(assessment: Record) -> tuple[str, Event]:
    name = assessment.get("assessment_name") or assessment["name"]
    time = to_ns(assessment.get("create_time") or assessment.get("create_time_ms"))
    about = present({key: assessment.get(key) for key in ("source", "metadata")}, "mlflow.")
    span_id = binary_id(assessment.get("span_id"), SPAN_DIGITS)
    if expectation := assessment.get("expectation"):  # The right answer, which is no score.
        value = expectation.get("serialized_value", expectation).get("value")
        return span_id, Event("mlflow.expectation", time, {"name": name, "value": value} | about)
    feedback: dict[str, Any] = assessment.get("feedback") or {}
    error = feedback.get("error") or assessment.get("error") or {}
    more = {
        "gen_ai.evaluation.explanation": assessment.get("rationale"),
        "error.type": error.get("error_code"),
        "error.message": error.get("error_message"),
    }
    value = feedback.get("value")
    value = _RATINGS.get(str(value).lower(), value)
    return span_id, score_event(name, value, time, more | about)
