"""A span's kind, status and finish reason, from the fields found on it."""

import re
from functools import lru_cache

from ..model.spans import Finish, Kind, RawSpan, Status
from .index import Found, Plan
from .meanings import FINISHES, KINDS, NOT_CALLS, OUTCOMES, SPAN_NAMES, Named

_SPAN_NAMES = [(re.compile(row.pattern, re.IGNORECASE), row) for row in SPAN_NAMES]
_WORST_FIRST = tuple(dict.fromkeys(FINISHES.values()))
_LONGEST_CODE = 80
_CODES = frozenset(
    (
        "policy_decision",
        "approval_result",
        "guardrail_tripped",
        "tool_status",
        "error_type",
        "level",
    )
)


@lru_cache(4096)
def named(span_name: str) -> tuple[Named | None, str]:
    """What a span's name says that it is, and the tool's or agent's name within it."""
    for pattern, row in _SPAN_NAMES:
        if match := pattern.fullmatch(span_name):
            return row, (match[1] if pattern.groups else None) or ""
    return None, ""


def kind_of(raw: RawSpan, facts: Found, found: Found, plan: Plan) -> Kind:
    """A stated kind is believed before the span's name, and its name before its other fields."""
    if raw.name in NOT_CALLS:
        return "other"
    by_type = KINDS.get(found["span_type"].lower()) if "span_type" in found else None
    by_operation = KINDS.get(facts.get("operation", "").lower())
    # Trace stores type any span that names a model as a call, Vercel's outer loop included.
    if by_operation and by_type in (None, "other", "model", "embedding"):
        return by_operation
    if by_type and by_type != "other":
        return by_type
    if row := named(raw.name)[0]:
        return row.kind
    if by_type:
        return by_type
    has = plan.sources.keys()
    if "model" in facts and ("input_tokens" in found or "provider" in facts):
        return "model"
    if "tool_name" in facts and not has.isdisjoint(("tool_call_id", "tool_arguments")):
        return "tool"
    return "retrieval" if "documents" in has or "retrieved_k" in facts else "other"


def _word(text: str) -> str:
    """`asyncio.CancelledError`, `Policy denied` and `tool-calls` in the spelling of our tables."""
    return text.rpartition(".")[2].strip().lower().replace("-", "_").replace(" ", "_")


@lru_cache(1024)
def _outcome(code: str) -> Status | None:
    return OUTCOMES.get(_word(code))


def status_of(raw: RawSpan, facts: Found, found: Found) -> Status:
    """The recorded status, unless a field tells of a denial, a cancellation or an error."""
    if raw.status in ("denied", "cancelled"):
        return raw.status
    if not raw.status_message and _CODES.isdisjoint(facts) and _CODES.isdisjoint(found):
        return raw.status
    codes = facts | found | {"message": raw.status_message[:_LONGEST_CODE].partition(":")[0]}
    outcomes = {f: _outcome(codes[f]) for f in (*_CODES, "message") if type(codes.get(f)) is str}
    if "denied" in outcomes.values() or found.get("guardrail_tripped"):
        return "denied"
    if "cancelled" in outcomes.values():
        return "cancelled"
    failed = "error_type" in facts or "error" in (
        outcomes.get("tool_status"),
        outcomes.get("level"),
    )
    return "error" if failed else raw.status


@lru_cache(256)
def finish_of(*reasons: str) -> Finish:
    """Of several choices' reasons, the one that most needs attention."""
    finishes = {FINISHES.get(_word(reason)) for reason in reasons}
    return next((finish for finish in _WORST_FIRST if finish in finishes), "")
