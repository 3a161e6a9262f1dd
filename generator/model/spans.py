"""A span as its file holds it, and as the vocabulary understands it.

These are msgspec structs because a build makes and stores millions of them.
"""

from typing import Any, Literal, TypedDict

from msgspec import Struct

Attributes = dict[str, Any]
"""Flat, dotted keys. Values are JSON values; bytes are held as base64 text."""

Status = Literal["ok", "error", "cancelled", "denied", "unset"]
OtelKind = Literal["", "internal", "server", "client", "producer", "consumer"]
Finish = Literal["", "stop", "length", "filtered", "tool_call", "error"]
Kind = Literal[
    "workflow",
    "agent",
    "model",
    "embedding",
    "tool",
    "retrieval",
    "rerank",
    "memory",
    "policy",
    "state",
    "approval",
    "queue",
    "evaluator",
    "other",
]


class Event(Struct, gc=False):
    name: str
    time_ns: int | None = None
    attributes: Attributes = {}


class Link(Struct, gc=False):
    trace_id: str
    span_id: str
    attributes: Attributes = {}


class RawSpan(Struct, array_like=True, gc=False):
    """What a reader yields: free of its container, but still in its vendor's attribute names.

    Binary ids are lower-case hex, whatever their spelling in the file; free-form ids are kept.
    """

    trace_id: str
    span_id: str
    parent_id: str = ""
    name: str = ""
    start_ns: int | None = None
    end_ns: int | None = None
    otel_kind: OtelKind = ""
    status: Status = "unset"
    status_message: str = ""
    attributes: Attributes = {}
    resource: Attributes = {}
    scope: str = ""  # The instrumentation that wrote the span.
    events: tuple[Event, ...] = ()
    links: tuple[Link, ...] = ()
    trace_state: str = ""
    dropped: int = 0  # Attributes, events and links that the SDK says it discarded.
    shared: bool = False  # Zipkin: the server half of a call, under its client's span id.


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
    """Token counts. Input includes both cache counts, and output includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0


class Facts(TypedDict, total=False):
    """A span's vocabulary fields, from its attributes or its resource. Absent means unrecorded."""

    operation: str
    model: str  # The model that answered, else the one that was asked for.
    provider: str
    response_id: str
    max_tokens: int
    cost_usd: float
    error_type: str
    execution_id: str
    case_id: str
    run_id: str
    session_id: str
    service: str
    worker: str
    tenant: str
    environment: str
    agent_name: str
    agent_version: str
    prompt_version: str
    tool_name: str
    tool_call_id: str
    tool_version: str
    tool_arguments_hash: str
    tool_status: str
    tool_risk: str
    input_reference: str
    retrieved_k: int
    recall_hit: bool
    match_type: str
    policy_version: str
    policy_decision: str
    risk_level: str
    state_version: str
    status_from: str
    status_to: str
    approval_id: str
    approver_role: str
    approval_result: str
    sampling_decision: str


class Settled(Struct, frozen=True, gc=False):
    """What a span added to the totals when it was exported in a bundle."""

    counted: bool
    usd: float | None
    unpriced: bool


class Span(RawSpan, gc=False):
    """A normalised span. Its `status` also reflects denials and cancellations in attributes."""

    kind: Kind = "other"
    facts: Facts = {}
    usage: Usage | None = None
    finish: Finish = ""
    recorded_error: bool = False  # The producer said "error", whatever `status` has become.
    # What went in and came out, unparsed: enough to tell whether two spans differ. It is content.
    raw_input: str = ""
    raw_output: str = ""
    settled: Settled | None = None
