"""Langfuse: a trace from its UI or API, or observations from its API or its exports."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model.problems import Problem
from ...model.spans import Attributes, Event, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from .fields import camel_case, free_id
from .stores import attach, parsed, present, root_of, score_event

NAME = "Langfuse JSON"

# The attributes under which Langfuse's own SDK sends these fields.
SHARED_NAMES = {
    "sessionId": "session.id",
    "userId": "user.id",
    "environment": "langfuse.environment",
    "release": "langfuse.release",
    "version": "langfuse.version",
}
OBSERVATION_NAMES = SHARED_NAMES | {
    "providedModelName": "langfuse.observation.model.name",
    "model": "langfuse.observation.model.name",
    "modelParameters": "langfuse.observation.model.parameters",
    "promptName": "langfuse.observation.prompt.name",
    "promptVersion": "langfuse.observation.prompt.version",
    "completionStartTime": "langfuse.observation.completion_start_time",
    "traceName": "langfuse.trace.name",
}
# Where exports without `usageDetails` and `costDetails` keep the same figures.
USAGE_FIELDS = {
    "input": ("inputUsage", "promptTokens"),
    "output": ("outputUsage", "completionTokens"),
    "total": ("totalUsage", "totalTokens"),
}
COST_FIELDS = {
    "input": ("inputCost", "calculatedInputCost"),
    "output": ("outputCost", "calculatedOutputCost"),
    "total": ("totalCost", "calculatedTotalCost"),
}
OBSERVATION_KEYS = {"parentObservationId", "parent_observation_id", "usageDetails", "usage_details"}
OBSERVATION_TYPES = {"SPAN", "GENERATION", "EVENT"}
FREE_TEXT = ("TEXT", "CORRECTION")  # Types of score that hold content, where a category is a name.

NO_OBSERVATIONS = Problem(
    "no_observations",
    "Langfuse traces without their observations are left out",
    "Export the observations, or fetch each trace by its id.",
)


class Score(NamedTuple):
    name: str
    value: bool | float | str | None
    remarks: str


def recognises(record: Record) -> bool:
    trace = record.get("trace", record)
    is_trace = isinstance(trace, dict) and "id" in trace and "timestamp" in trace
    return _is_observation(record) or (is_trace and "observations" in record.keys() | trace.keys())


def _is_observation(record: Record) -> bool:
    if "id" not in record or not ("traceId" in record or "trace_id" in record):
        return False
    return not OBSERVATION_KEYS.isdisjoint(record) or record.get("type") in OBSERVATION_TYPES


def read(record: Record, origin: Origin) -> Iterator[Item]:
    if _is_observation(record):
        yield _span(record, None)
        return
    trace = camel_case(record.get("trace", record))
    # A download has the observations twice, and only those beside the trace have their content.
    inner, scores = trace.pop("observations", None), trace.pop("scores", None)
    observations = [
        each for each in record.get("observations") or inner or () if not isinstance(each, str)
    ]
    items = list(each_span(observations, _span, trace.pop("id")))
    if spans := [item for item in items if isinstance(item, RawSpan)]:
        attach(spans, map(_score_event, record.get("scores") or scores or ()))
        root = root_of(spans)
        root.attributes = _attributes(trace, SHARED_NAMES, "langfuse.trace.") | root.attributes
    yield from items or [NO_OBSERVATIONS]


def _span(observation: Record, trace_id: str | None) -> RawSpan:
    fields = camel_case(observation)
    take = fields.pop
    kind = fields["type"] = str(fields.get("type") or "span").lower()
    start, end = to_ns(take("startTime", None)), to_ns(take("endTime", None))
    span = RawSpan(
        trace_id=free_id(take("traceId", None) or trace_id),
        span_id=free_id(take("id")),
        parent_id=free_id(take("parentObservationId", None)),
        name=take("name", ""),
        start_ns=start,
        end_ns=start if kind == "event" else end,
        status="error" if fields.get("level") == "ERROR" else "unset",
        status_message=take("statusMessage", ""),
    )
    fields["usage_details"] = _figures(fields, "usageDetails", USAGE_FIELDS) or _old_usage(fields)
    fields["cost_details"] = _figures(fields, "costDetails", COST_FIELDS)
    # Langfuse keeps all that an OpenTelemetry span said in its metadata.
    metadata = fields["metadata"] = parsed(fields.get("metadata"))
    original = _take_object(metadata, "attributes")
    span.resource = _take_object(metadata, "resourceAttributes")
    span.scope = _take_object(metadata, "scope").get("name", "")
    span.attributes = original | _attributes(fields, OBSERVATION_NAMES, "langfuse.observation.")
    return span


def _figures(fields: Record, details: str, others: dict[str, tuple[str, str]]) -> Any:
    """Take usage or cost out of `fields`. Zero there means that nothing was recorded."""
    found = {part: [fields.pop(name, None) for name in names] for part, names in others.items()}
    stated = {part: value for part, values in found.items() for value in values if value}
    return parsed(fields.pop(details, None)) or stated


def _old_usage(fields: Record) -> Record:
    usage = fields.get("usage") or {}
    in_tokens = usage.get("unit") in (None, "TOKENS")
    return {part: usage[part] for part in USAGE_FIELDS if in_tokens and usage.get(part)}


def _take_object(metadata: Any, key: str) -> Record:
    value = parsed(metadata.get(key)) if isinstance(metadata, dict) else None
    if not isinstance(value, dict):
        return {}
    del metadata[key]
    return value


def _attributes(fields: Record, names: dict[str, str], prefix: str) -> Attributes:
    fields = present(fields)
    metadata = parsed(fields.pop("metadata", None))
    entries = metadata if isinstance(metadata, dict) else {}
    attributes = {names.get(key, prefix + key): value for key, value in fields.items()}
    if metadata is not entries:
        attributes |= present({"metadata": metadata}, prefix)
    return attributes | present(entries, f"{prefix}metadata.")


def score_of(record: Record) -> Score:
    score = camel_case(record)
    # The number beside a category is only its place in a list.
    value, text = score.get("stringValue") or score.get("value"), None
    if score.get("dataType") == "BOOLEAN":
        value = bool(score.get("value"))
    elif score.get("dataType") in FREE_TEXT:
        value, text = None, value
    return Score(score["name"], value, "\n".join(filter(None, (text, score.get("comment")))))


def _score_event(record: Record) -> tuple[str, Event]:
    score, fields = score_of(record), camel_case(record)
    more = {
        "gen_ai.evaluation.explanation": score.remarks,
        "langfuse.score.source": fields.get("source"),
    }
    event = score_event(score.name, score.value, to_ns(fields.get("timestamp")), more)
    return free_id(fields.get("observationId")), event
