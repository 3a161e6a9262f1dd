"""A DeepEval test run, with the traces that `@observe` embeds in its test cases."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from ...model.problems import Problem
from ...model.results import Result
from ...model.spans import Attributes, RawSpan
from ..faults import each_span
from ..format import Item, Origin, Record
from ..times import to_ns
from ..traces.fields import free_id
from .cases import Draft, filled, read_cases
from .cells import as_list, as_name, as_number, as_text, verdict_of
from .names import run_name

NAME = "DeepEval"

_CASE_LISTS = ("testCases", "conversationalTestCases")
_SPAN_LISTS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
_NUMBERED = re.compile(r"(conversational_)?test_case_\d+")  # Only the order in which cases ran.


def recognises(record: Record) -> bool:
    run = _test_run(record)
    return "testCases" in run and bool(run.keys() & {"metricsScores", "conversationalTestCases"})


def read(record: Record, origin: Origin) -> Iterator[Item]:
    run = _test_run(record)
    cases = [case for key in _CASE_LISTS for case in run.get(key) or ()]
    return read_cases(cases, lambda case: _case(case, run, origin))


def _test_run(record: Record) -> Record:
    wrapped = record.get("testRunData")
    return wrapped if isinstance(wrapped, dict) else record


def _case(case: Record, run: Record, origin: Origin) -> Iterator[RawSpan | Problem | Draft]:
    trace = case.get("trace") or {}
    trace_id = free_id(trace.get("uuid"))
    spans = [span for key in _SPAN_LISTS for span in trace.get(key) or ()]
    yield from each_span(spans, _span, trace_id)

    # DeepEval's own means take in the metrics that judged a single span.
    metrics = [metric for judged in (case, *spans) for metric in judged.get("metricsData") or ()]
    # Classifiers and expectations decide `success` too, but are no metrics.
    judges = [*metrics, *(case.get("classifications") or ())]
    if expectations := case.get("expectationsData"):
        judges.append(expectations | {"name": "Expectations"})
    error = "\n".join(f"{j['name']}: {j['error']}" for j in judges if j.get("error"))
    name = as_name(case.get("name"))
    turns = case.get("turns") or [{}]
    result = Result(
        run=run_name(origin, as_name(run.get("identifier"))),
        case_id="" if _NUMBERED.fullmatch(name) else name,
        verdict="errored" if error and not case.get("success") else verdict_of(case.get("success")),
        scores=_scores(metrics),
        trace_id=trace_id if spans else "",
        tags=filled(tag=", ".join(as_list(case.get("tags")))),
        input=as_text(case.get("input") or case.get("scenario") or turns[0].get("content")),
        expected=as_text(case.get("expectedOutput") or case.get("expectedOutcome")),
        output=as_text(case.get("actualOutput") or turns[-1].get("content")),
        reason="\n".join(f"{j['name']}: {j['reason']}" for j in judges if j.get("reason")),
        error=error,
        retrieved=as_list(case.get("retrievalContext")),
        extra=filled(
            context=case.get("context"),
            turns=case.get("turns"),
            tools_called=case.get("toolsCalled"),
            expected_tools=case.get("expectedTools"),
        ),
        tool=NAME,
        path=origin.path,
        # A run has no id, but its duration is as good as one.
        run_key=as_name(run.get("runDuration") or origin.path),
        started_ns=to_ns(trace.get("startTime")),
    )
    yield Draft(result, (result.input, result.expected), case.get("metadata"))


def _scores(metrics: list[Record]) -> dict[str, float | None]:
    given = defaultdict(list)
    for metric in metrics:
        if (score := as_number(metric.get("score"))) is not None:
            given[metric["name"]].append(score)
    names = (metric["name"] for metric in metrics)
    return {name: fmean(given[name]) if given[name] else None for name in names}


def _span(span: Record, trace_id: str) -> RawSpan:
    return RawSpan(
        trace_id=trace_id,
        span_id=free_id(span["uuid"]),
        parent_id=free_id(span.get("parentUuid")),
        name=as_name(span.get("name") or span.get("type")),
        start_ns=to_ns(span.get("startTime")),
        end_ns=to_ns(span.get("endTime")),
        status="error" if span.get("status") == "ERRORED" else "ok",
        status_message=as_text(span.get("error")),
        attributes={key: value for key, value in _attributes(span).items() if value is not None},
        scope="deepeval",
    )


def _attributes(span: Record) -> Attributes:
    given, returned = span.get("input"), span.get("output")
    content = {"input.value": given, "output.value": returned}
    match span.get("type"):
        case "agent":
            agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": span.get("name")}
            return agent | content
        case "tool":
            return {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": span.get("name"),
                "gen_ai.tool.call.arguments": given,
                "gen_ai.tool.call.result": returned,
            }
        case "retriever":
            passages = as_list(span.get("retrievalContext") or returned)
            return {
                "gen_ai.operation.name": "retrieval",
                "gen_ai.retrieval.top_k": span.get("topK"),
                "gen_ai.retrieval.documents": [{"content": passage} for passage in passages],
                "input.value": given,
            }
        case "llm":
            return _model_call(span) | content
    return content


def _model_call(span: Record) -> Attributes:
    tokens: dict[str, Any] = {side: span.get(f"{side}TokenCount") for side in ("input", "output")}
    prices = {side: span.get(f"costPer{side.title()}Token") for side in tokens}
    priced = None not in (*tokens.values(), *prices.values())
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": span.get("model"),
        "gen_ai.provider.name": span.get("provider"),
        "gen_ai.usage.cost": sum(tokens[side] * prices[side] for side in tokens)
        if priced
        else None,
    } | {f"gen_ai.usage.{side}_tokens": int(n) for side, n in tokens.items() if n is not None}
