"""Why a case failed. Each rule is a pure function; the first that holds is the likely cause."""

from collections.abc import Sequence

from ..model.runs import Finding, SpanRef, Stage
from ..model.traces import Node
from .evidence import Case, Evidence


def denial(case: Case, evidence: Evidence | None) -> Finding | None:
    denied = [node for node in case.nodes if node.span.status == "denied"]
    if not denied:
        return None
    # The check that said no explains more than the spans around it that report the denial.
    decider = min(denied, key=lambda node: node.span.kind not in ("policy", "approval"))
    return _at(decider, "policy", "the request was denied")


def evidence_missing(case: Case, evidence: Evidence | None) -> Finding | None:
    if evidence:
        return _about(evidence) if evidence.state == "missing" else None
    failed = unrecovered(case.of_kind("retrieval"))
    return _at(failed[-1], "retrieval", "retrieval failed and never succeeded") if failed else None


def tool_error(case: Case, evidence: Evidence | None) -> Finding | None:
    failed = unrecovered(case.of_kind("tool"))
    return _at(failed[-1], "tool", "a tool failed and never succeeded after") if failed else None


def output_cut_short(case: Case, evidence: Evidence | None) -> Finding | None:
    for node in reversed(case.of_kind("model")):
        if node.span.finish == "filtered":
            return _at(node, "generation", "the output was stopped by a content filter")
        if node.span.finish == "length":
            usage = node.span.usage
            at = f" at {usage.output:,} tokens" if usage and usage.output else ""
            return _at(node, "generation", f"the output was cut off{at}")
    return None


def model_error(case: Case, evidence: Evidence | None) -> Finding | None:
    failed = unrecovered(case.of_kind("model"))
    return _at(failed[-1], "generation", "the model call failed") if failed else None


def evidence_partial(case: Case, evidence: Evidence | None) -> Finding | None:
    """Part of the evidence may have been enough, so this ranks below faults that are certain."""
    return _about(evidence) if evidence and evidence.state == "partial" else None


def wrong_answer(case: Case, evidence: Evidence | None) -> Finding | None:
    if not evidence or evidence.state != "present" or case.result.verdict != "failed":
        return None
    calls = case.of_kind("model")
    sentence = f"{evidence.sentence}, yet the answer failed"
    node = calls[-1] if calls else evidence.node
    return Finding("generation", sentence, SpanRef.to(node) if node else None, evidence.match)


RULES = (denial, evidence_missing, tool_error, output_cut_short, model_error, evidence_partial)


def findings(case: Case, evidence: Evidence | None) -> tuple[Finding, ...]:
    found = tuple(finding for rule in RULES if (finding := rule(case, evidence)))
    return found or (wrong_answer(case, evidence) or _unknown(case),)


def unrecovered(calls: Sequence[Node]) -> list[Node]:
    """The failed calls that no later call of the same tool, or of any model, made good."""
    failing: dict[str, Node] = {}
    for node in calls:
        span = node.span
        callee = "" if span.kind == "model" else span.facts.get("tool_name", span.name)
        if span.status == "error":
            failing[callee] = node
        elif span.status in ("ok", "unset"):
            failing.pop(callee, None)
    return list(failing.values())


def _unknown(case: Case) -> Finding:
    if not case.nodes:
        return Finding("unknown", "there is no trace, and the result does not say")
    stopped = [node for node in case.nodes if node.span.status in ("error", "cancelled")]
    calls = {node.index for node in case.of_kind("model", "tool", "retrieval")}
    if others := [n for n in stopped if n.span.status == "cancelled" or n.index not in calls]:
        node = max(others, key=lambda node: node.depth)
        what = "was cancelled" if node.span.status == "cancelled" else "failed outside any call"
        return _at(node, "unknown", f"a span {what}, and the trace does not say why")
    return Finding("unknown", "the trace shows no fault, nor whether the evidence was found")


def _at(node: Node, stage: Stage, sentence: str) -> Finding:
    return Finding(stage, sentence, SpanRef.to(node))


def _about(evidence: Evidence) -> Finding:
    span = SpanRef.to(evidence.node) if evidence.node else None
    return Finding("retrieval", evidence.sentence, span, evidence.match)
