"""An Inspect sample's events, as the spans of one trace."""

from collections import defaultdict
from hashlib import blake2b
from typing import Any

from ...model.results import Result
from ...model.spans import Attributes, Event, RawSpan, Status
from ..format import Record
from ..times import to_ns
from .cells import as_name, as_text
from .inspect_messages import message, model_call, plain_text

_OPERATIONS = {"agent": "invoke_agent", "scorer": "evaluate", "scorers": "evaluate"}
_TOOL_STATUSES: dict[str, Status] = {"approval": "denied", "cancelled": "cancelled"}
_BOOKKEEPING = {"sample_init", "state", "store"}
_COMMON_FIELDS = {"event", "uuid", "span_id", "timestamp", "working_start", "pending"}


def made_id(seed: str) -> str:
    return blake2b(ascii(seed).encode(), digest_size=16).hexdigest()


def sample_spans(sample: Record, result: Result, task: str) -> list[RawSpan]:
    tree = _Tree(sample, result, task)
    # Older logs keep the events of a tool or a subtask inside its own.
    stack = [(event, tree.root) for event in reversed(sample.get("events") or ())]
    while stack:
        event, holder = stack.pop()
        span = tree.add(event, holder)
        stack += ((inner, span) for inner in reversed(event.get("events") or ()))
    return tree.finished(sample)


class _Tree:
    def __init__(self, sample: Record, result: Result, task: str) -> None:
        self._result = result
        self._pool = list(map(message, (sample.get("events_data") or {}).get("messages") or ()))
        self._spans: list[RawSpan] = []
        self._notes: defaultdict[str, list[Event]] = defaultdict(list)
        self._by_id: dict[str | None, RawSpan] = {}
        # Older logs mark spans by a step's begin and end, which nest within their holder.
        self._steps: defaultdict[str, list[RawSpan]] = defaultdict(list)
        # A tool's event comes just after the span that it ran in, but names that span's parent.
        self._unclaimed: defaultdict[tuple[Any, str], list[RawSpan]] = defaultdict(list)
        self.root = self._open(task, None, {"timestamp": sample.get("started_at")})
        _set(self.root, {"input.value": result.input, "output.value": result.output or None})

    def add(self, event: Record, holder: RawSpan) -> RawSpan:
        """Take in one event, and return the span that it became or went into."""
        steps = self._steps[holder.span_id]
        parent = self._by_id.get(event.get("span_id")) or (steps[-1] if steps else holder)
        match event["event"], event.get("action"):
            case "span_begin", _:
                parent = self._by_id.get(event.get("parent_id")) or holder
                self._by_id[event["id"]] = span = self._begin(event, parent)
                self._unclaimed[event.get("type"), span.name].append(span)
            case "span_end", _ if event["id"] in self._by_id:
                self._by_id[event["id"]].end_ns = to_ns(event["timestamp"])
            case "step", "begin":
                steps.append(self._begin(event, parent))
            case "step", "end" if steps:
                steps.pop().end_ns = to_ns(event["timestamp"])
            case "model", _:
                self._model(event, parent)
            case "tool", _:
                return self._tool(event, parent)
            case "subtask", _:
                span = self._claim("subtask", event["name"], event, parent)
                _set(span, {"input.value": event.get("input"), "output.value": event.get("result")})
                return span
            case "sandbox", action:
                span = self._open(f"sandbox {action}", parent, event)
                given = event.get("cmd") or event.get("file")
                _set(span, {"input.value": given, "output.value": event.get("output")})
            case "score", _ if parent.attributes.get("gen_ai.operation.name") == "evaluate":
                _set(parent, {"input.value": event.get("target"), "output.value": event["score"]})
            case kind, _ if kind not in _BOOKKEEPING:
                self._notes[parent.span_id].append(_note(event))
        return parent

    def finished(self, sample: Record) -> list[RawSpan]:
        # The sample's clock starts only after its set-up, so the root is stretched to hold all.
        times = [time for span in self._spans for time in (span.start_ns, span.end_ns) if time]
        times += filter(None, [to_ns(sample.get("completed_at"))])
        self.root.start_ns, self.root.end_ns = min(times, default=None), max(times, default=None)
        if self._result.verdict == "errored":
            self.root.status, self.root.status_message = "error", self._result.error
        for span in self._spans:
            span.events = tuple(self._notes[span.span_id])
        return self._spans

    def _open(self, name: str, parent: RawSpan | None, event: Record) -> RawSpan:
        span = RawSpan(
            trace_id=self._result.trace_id,
            span_id=made_id(f"{self._result.trace_id}/{len(self._spans)}")[:16],
            parent_id=parent.span_id if parent else "",
            name=as_name(name),
            start_ns=to_ns(event.get("timestamp")),
            end_ns=to_ns(event.get("completed")),
            otel_kind="internal",
            scope="inspect_ai",
        )
        self._spans.append(span)
        return span

    def _begin(self, event: Record, parent: RawSpan) -> RawSpan:
        span = self._open(event["name"], parent, event)
        kind = event.get("type") or ""
        agent = span.name if kind == "agent" else None
        _set(span, {"gen_ai.operation.name": _OPERATIONS.get(kind), "gen_ai.agent.name": agent})
        return span

    def _claim(self, kind: str, name: str, event: Record, parent: RawSpan) -> RawSpan:
        waiting = self._unclaimed[kind, name]
        return waiting.pop() if waiting else self._open(name, parent, event)

    def _model(self, event: Record, parent: RawSpan) -> None:
        call = model_call(event, self._pool)
        span = self._open(f"chat {call['gen_ai.request.model']}", parent, event)
        span.otel_kind = "client"
        _set(span, call)
        if error := event.get("error") or (event.get("output") or {}).get("error"):
            span.status, span.status_message = "error", as_text(error)

    def _tool(self, event: Record, parent: RawSpan) -> RawSpan:
        span = self._claim("tool", event["function"], event, parent)
        span.name = f"execute_tool {span.name}"
        error = event.get("error") or {}
        call = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": event["function"],
            "gen_ai.tool.call.id": event.get("id"),
            "gen_ai.tool.call.arguments": event.get("arguments"),
            "gen_ai.tool.call.result": plain_text(event.get("result")) or None,
            "error.type": error.get("type"),
        }
        _set(span, call)
        if error or event.get("failed"):
            span.status = _TOOL_STATUSES.get(error.get("type", ""), "error")
            # A tool that crashes takes the sample with it, and only the sample says why.
            span.status_message = as_text(error.get("message")) or self._result.error
        return span


def _set(span: RawSpan, attributes: Attributes) -> None:
    span.attributes |= {key: value for key, value in attributes.items() if value is not None}


def _note(event: Record) -> Event:
    """A log line, a limit, an approval or the like, as an event of its span."""
    time = to_ns(event.get("timestamp"))
    if event["event"] == "error":
        error = event["error"]
        told = {"exception.message": error["message"], "exception.stacktrace": error["traceback"]}
        return Event("exception", time, told)
    fields = {f"inspect.{key}": value for key, value in event.items() if key not in _COMMON_FIELDS}
    return Event(as_name(event["event"]), time, fields)
