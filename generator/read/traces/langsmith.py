"""LangSmith runs, as `list_runs` and `read_run` give them, with any `child_runs` inside."""

from collections.abc import Iterator
from typing import Any

from ...model.spans import Attributes, Event, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from .fields import free_id, known_status
from .stores import parsed, present, score_event

NAME = "LangSmith runs"

# Where a model run's usage may be, best first: LangChain's form, then the provider's own.
LANGCHAIN_USAGE = (
    ("outputs", "usage_metadata"),
    ("extra", "metadata", "usage_metadata"),
    ("outputs", "generations", 0, 0, "message", "kwargs", "usage_metadata"),
    ("outputs", "generations", 0, 0, "message", "usage_metadata"),
)
PROVIDER_USAGE = (
    ("outputs", "llm_output", "token_usage"),
    ("outputs", "llmOutput", "tokenUsage"),
    ("outputs", "usage"),
)
COUNTS = {
    "prompt_tokens": "input_tokens",
    "completion_tokens": "output_tokens",
    "total_tokens": "total_tokens",
    "prompt_token_details": "input_token_details",
    "completion_token_details": "output_token_details",
}
MODEL_FIELDS = {
    "gen_ai.request.model": (
        ("extra", "metadata", "ls_model_name"),
        ("extra", "invocation_params", "model"),
        ("extra", "invocation_params", "model_name"),
        ("inputs", "model"),
    ),
    "gen_ai.response.model": (("outputs", "llm_output", "model_name"), ("outputs", "model")),
    "gen_ai.response.id": (("outputs", "llm_output", "id"), ("outputs", "id")),
    "gen_ai.provider.name": (("extra", "metadata", "ls_provider"),),
    "gen_ai.usage.cost": (("total_cost",),),
}
NAMES = {
    "run_type": "langsmith.span.kind",
    "inputs": "input.value",
    "outputs": "output.value",
    "tags": "langsmith.span.tags",
    "session_id": "langsmith.trace.session_id",  # The project, not a conversation.
    "session_name": "langsmith.trace.session_name",
}
# What a span's own fields, and its place in the tree, already say.
STRUCTURE = {
    *("id", "trace_id", "parent_run_id", "name", "start_time", "end_time", "error", "status"),
    *("events", "extra", "feedback_stats", "dotted_order", "child_runs", "child_run_ids"),
    *("direct_child_run_ids", "parent_run_ids"),
}


def recognises(record: Record) -> bool:
    return "run_type" in record and "id" in record and "operation" not in record


def read(record: Record, origin: Origin) -> Iterator[Item]:
    runs = [record]
    for run in runs:  # It grows as children are met.
        inherited = {"trace_id": _trace_id(run), "parent_run_id": run.get("id")}
        runs += (inherited | present(child) for child in run.get("child_runs") or ())
    yield from each_span(runs, span_of)


def span_of(run: Record) -> RawSpan:
    run = run | {key: parsed(run.get(key)) for key in ("inputs", "outputs", "extra", "events")}
    error, end = run.get("error"), to_ns(run.get("end_time"))
    status = "error" if error else known_status(run.get("status")) or "unset"
    return RawSpan(
        trace_id=_trace_id(run),
        span_id=free_id(run["id"]),
        parent_id=free_id(run.get("parent_run_id")),
        name=run.get("name", ""),
        start_ns=to_ns(run.get("start_time")),
        end_ns=end,
        status=status,
        status_message=error or "",
        attributes=_attributes(run),
        scope="langsmith",
        events=(*_events(run), *_scores(run)),
    )


def _trace_id(run: Record) -> str:
    """It is the root run's id, with which the dotted order starts."""
    root = (run.get("dotted_order") or "").partition(".")[0].partition("Z")[2]
    return free_id(run.get("trace_id") or root or run.get("id"))


def _attributes(run: Record) -> Attributes:
    extra = dict(run["extra"] or {})
    metadata = extra.pop("metadata", None) or {}
    attributes = {
        NAMES.get(key, f"langsmith.run.{key}"): value
        for key, value in present(run).items()
        if key not in STRUCTURE
    }
    attributes |= present(extra, "langsmith.extra.") | present(metadata, "langsmith.metadata.")
    # The counts and cost of any other run are only the sums of those below it.
    if run.get("run_type") in ("llm", "embedding"):
        counts = {name: run[key] for key, name in COUNTS.items() if run.get(key)}
        usage = _first(run, LANGCHAIN_USAGE) or counts or _first(run, PROVIDER_USAGE)
        model = {name: _first(run, paths) for name, paths in MODEL_FIELDS.items()}
        attributes |= present(model | {"langsmith.usage_metadata": usage})
    return attributes


def _first(run: Record, paths: tuple[tuple[str | int, ...], ...]) -> Any:
    for path in paths:
        value: Any = run
        try:
            for step in path:
                value = value[step]
        except (LookupError, TypeError):
            continue
        if value:
            return value
    return None


def _events(run: Record) -> Iterator[Event]:
    for event in run["events"] or ():
        rest = dict(event)
        name, time = rest.pop("name", ""), to_ns(rest.pop("time", None))
        if name not in ("start", "end"):
            yield Event(name, time, present(rest))


def _scores(run: Record) -> Iterator[Event]:
    for name, stats in (parsed(run.get("feedback_stats")) or {}).items():
        labels: dict[str, int] = stats.get("values") or {}
        value = stats.get("avg")
        if value is None and labels:
            value = max(labels, key=labels.__getitem__)
        yield score_event(name, value, None, {"langsmith.feedback": stats})
