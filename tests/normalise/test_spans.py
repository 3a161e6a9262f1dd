import json

import pytest
from normalise.making import CHAT, TOOL, VOCABULARY, raw, span

from spansite.model.problems import SpansiteError
from spansite.model.spans import Event, Facts, Usage
from spansite.normalise import Vocabulary
from spansite.normalise.vocabulary import FIELDS


@pytest.mark.parametrize(
    ("name", "attributes", "kind"),
    [
        ("chat gpt-4o", CHAT | {"gen_ai.tool.name": "lookup"}, "model"),
        ("x", {"gen_ai.operation.name": "invoke_workflow"}, "workflow"),
        ("x", {"gen_ai.operation.name": "create_agent", "model": "m", "input_tokens": 1}, "other"),
        ("execute_tool (merged)", TOOL, "other"),
        ("x", TOOL | {"retrieved_k": 8}, "tool"),
        ("x", {"openinference.span.kind": "RERANKER"}, "rerank"),
        ("x", {"openinference.span.kind": "CHAIN", "model": "m", "input_tokens": 1}, "other"),
        ("x", {"mlflow.spanType": '"CHAT_MODEL"'}, "model"),
        ("x", {"langfuse.observation.type": "span"} | CHAT, "model"),
        (
            "x",
            {"langfuse.observation.type": "generation", "ai.operationId": "ai.streamText"},
            "agent",
        ),
        ("x", {"ai.operationId": "ai.generateText.doGenerate"}, "model"),
        ("x", {"llm.request.type": "chat"}, "model"),
        ("x", {"mcp.method.name": "tools/call"}, "tool"),
        ("x", {"mcp.method.name": "tools/list"}, "other"),
        ("x", {"span.type": "llm_request"}, "model"),
        ("x", {"spring.ai.kind": "tool_call", "gen_ai.operation.name": "framework"}, "tool"),
        ("call_llm", {"gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 1}, "model"),
        ("GET /cars", {"model": "estate"}, "other"),
        ("agent.tool_call", {"gen_ai.system": "openai", "gen_ai.request.model": "m"}, "tool"),
        ("agent.run", {}, "agent"),
        ("model.plan", {}, "model"),
        ("retrieval.search", {}, "retrieval"),
        ("policy.check", {"tool.name": "refund"}, "policy"),
        ("state.update", {}, "state"),
        ("approval.wait", {}, "approval"),
        ("queue.wait", {}, "queue"),
    ],
)
def test_kind(name, attributes, kind):
    assert span(attributes, name).kind == kind


def counts(read, written, **more):
    named = {"input_tokens": read, "output_tokens": written} | more
    return CHAT | {f"gen_ai.usage.{name}": count for name, count in named.items()}


def usage_object(**members):
    return {"langfuse.observation.usage_details": json.dumps(members)}


@pytest.mark.parametrize(
    ("attributes", "usage"),
    [
        (CHAT, None),
        (counts("many", -1), None),
        (counts(0, 0), Usage(0, 0)),
        (counts("300", 40.0), Usage(300, 40)),
        ({"gen_ai.usage.prompt_tokens": 1, "gen_ai.usage.input_tokens": 2}, Usage(2, 0)),
        (counts(100, 9, cache_read_input_tokens=60), Usage(100, 9, 60)),
        (
            counts(10, 9, cache_read_input_tokens=60, cache_write_input_tokens=5),
            Usage(75, 9, 60, 5),
        ),
        (counts(100, 9, cache_read_input_tokens=60, total_tokens=169), Usage(160, 9, 60)),
        (counts(100, 9, reasoning_tokens=5, total_tokens=114), Usage(100, 14, reasoning=5)),
        (counts(100, 9, reasoning_tokens=50), Usage(100, 59, reasoning=50)),
        (
            usage_object(prompt_tokens=100, prompt_tokens_details={"cached_tokens": 60}),
            Usage(100, 0, 60),
        ),
        (usage_object(input_tokens=100, cache_read_input_tokens=60), Usage(160, 0, 60)),
        (
            usage_object(input_tokens=100, cache_read_input_tokens=60, total_tokens=100),
            Usage(100, 0, 60),
        ),
        (
            usage_object(input=90, output=9, input_cached_tokens=60, output_reasoning=5, total=164),
            Usage(150, 14, 60, 0, 5),
        ),
    ],
)
def test_usage_includes_cache_and_reasoning(attributes, usage):
    assert span(attributes).usage == usage


def test_producers_known_to_miscount():
    cached = counts(100, 9, cache_read_input_tokens=60)
    assert span(cached, scope="openlit.instrumentation.anthropic").usage.input == 160
    reasoned = counts(100, 25, reasoning_tokens=10)
    for model, written in {"openai/o3": 15, "gemini-2.5-pro": 25}.items():
        attributes = reasoned | {"gen_ai.request.model": model}
        assert span(attributes, scope="gcp.vertex.agent").usage.output == written


@pytest.mark.parametrize(
    ("attributes", "usd"),
    [
        ({"cost.usd": "0.01"}, 0.01),
        ({"gen_ai.usage.cost": 0}, None),
        ({"cost_usd": float("nan")}, None),
        ({"llm.cost.prompt": 0.25, "llm.cost.completion": 0.5}, 0.75),
        ({"langfuse.observation.cost_details": '{"input": 1, "total": 3}'}, 3),
    ],
)
def test_cost(attributes, usd):
    assert span(attributes).facts.get("cost_usd") == usd


@pytest.mark.parametrize(
    ("attributes", "finish"),
    [
        ({"gen_ai.response.finish_reasons": ["stop", "length"]}, "length"),
        ({"gen_ai.response.finish_reasons": '["length"]'}, "length"),
        ({"gen_ai.response.finish_reasons": "('MAX_TOKENS',)"}, "length"),
        ({"ai.response.finishReason": "tool-calls"}, "tool_call"),
        ({"llm.finish_reason": "FinishReason.SAFETY"}, "filtered"),
        ({"gen_ai.completion.0.finish_reason": "stop"}, "stop"),
        ({"output.value": {"choices": [{"finish_reason": "length"}]}}, "length"),
        ({"output.value": '{"incomplete_details": {"reason": "max_output_tokens"}}'}, "length"),
        ({"output.value": json.dumps({"content": '{"finish_reason": "length"}'})}, ""),
        ({"output_tokens": 16, "llm.invocation_parameters": '{"max_tokens": 16}'}, "length"),
        ({"output_tokens": 15, "max_tokens": 16}, ""),
        ({"output_tokens": 16, "max_tokens": 16, "finish_reason": "stop"}, "stop"),
    ],
)
def test_finish(attributes, finish):
    assert span(CHAT | attributes).finish == finish


@pytest.mark.parametrize(
    ("name", "attributes", "status"),
    [
        ("policy.check", {"decision": "DENY"}, "denied"),
        ("policy.check", {"policy_decision": "allow"}, "unset"),
        ("classify", {"decision": "deny"}, "unset"),
        ("approval.wait", {"result": "rejected"}, "denied"),
        ("x", {"openinference.span.kind": "GUARDRAIL", "triggered": "true"}, "denied"),
        ("x", {"error.type": "asyncio.CancelledError"}, "cancelled"),
        ("x", {"error.type": "TimeoutError"}, "error"),
        ("x", {"error.code": 0}, "unset"),
        ("tool.call", {"status": "timeout"}, "error"),
        ("x", {"langfuse.observation.level": "ERROR"}, "error"),
    ],
)
def test_status(name, attributes, status):
    normalised = span(attributes, name)
    assert (normalised.status, normalised.recorded_error) == (status, False)


def test_a_denial_remembers_that_it_was_recorded_as_an_error():
    denied = span(status="error", status_message="policy_denied")
    assert (denied.status, denied.recorded_error) == ("denied", True)


def test_an_exception_explains_a_failure_but_is_not_one():
    events = (Event("exception", 1, {"exception.type": "OSError", "exception.message": "no"}),)
    failed, handled = span(status="error", events=events), span(events=events)
    assert (failed.facts, failed.status_message) == ({"error_type": "OSError"}, "no")
    assert (handled.facts, handled.status) == ({}, "unset")


def test_facts_come_from_the_span_then_its_resource():
    attributes = {"agent_version": 2.0, "tenant.id": "a", "recall_hit": "False", "case.id": '"007"'}
    resource = {"tenant.id": "b", "service.name": "worker", "cost.usd": 9}
    assert span(attributes, resource=resource).facts == {
        "agent_version": "2",
        "tenant": "a",
        "recall_hit": False,
        "case_id": "007",
        "service": "worker",
    }


def test_the_model_that_answered_is_preferred():
    both = {"gen_ai.request.model": "asked", "gen_ai.response.model": "answered"}
    assert span(both).facts["model"] == "answered"


def test_only_a_providers_id_is_taken_from_the_output():
    assert span(CHAT | {"output.value": '{"id": "resp_1"}'}).facts["response_id"] == "resp_1"
    assert "response_id" not in span(CHAT | {"output.value": '{"id": "A-1001"}'}).facts


@pytest.mark.parametrize(
    ("name", "attributes", "tool"),
    [
        ("lookup", {"langfuse.observation.type": "tool"}, "lookup"),
        ("execute_tool lookup", TOOL, "lookup"),
        (
            "lookup.tool",
            {"traceloop.span.kind": "tool", "traceloop.entity.name": "lookup"},
            "lookup",
        ),
        ("tool.lookup", {}, "lookup"),
        ("tool.call", {}, None),
        ("chat", CHAT | {"gen_ai.tool.name": "lookup"}, None),
    ],
)
def test_tool_name(name, attributes, tool):
    assert span(attributes, name).facts.get("tool_name") == tool


def test_ids_are_found_without_normalising():
    assert VOCABULARY.execution_id(raw({"execution_id": '"e1"'})) == "e1"
    assert VOCABULARY.execution_id(raw(resource={"eval.execution_id": "e2"})) == "e2"
    assert VOCABULARY.session_id(raw({"gen_ai.conversation.id": 7})) == "7"
    assert VOCABULARY.execution_id(raw(CHAT)) == ""


def test_a_users_own_names_are_preferred():
    vocabulary = Vocabulary({"model": ["acme.engine"], "input": ["acme.prompt"]})
    attributes = CHAT | {"acme_engine": "a", "gen_ai.request.model": "b", "acme.prompt": "Hi"}
    normalised = vocabulary.normalise(raw(attributes))
    assert normalised.facts["model"] == "a"
    assert vocabulary.content(normalised).input_messages[0].parts[0].text == "Hi"


def test_an_unknown_field_names_the_nearest():
    with pytest.raises(SpansiteError, match="Did you mean 'input_tokens'"):
        Vocabulary({"input_tokns": ["x"]})


def test_every_fact_is_a_field():
    assert Facts.__annotations__.keys() <= FIELDS.keys()


def test_no_name_is_claimed_by_two_fields():
    for field, row in FIELDS.items():
        for name in f"{row.names} {row.deprecated}".split():
            kind, _, key = name.replace(".N.", ".0.").replace("*", "x").rpartition(":")
            assert VOCABULARY.field_of(key, kind) == field, name


@pytest.mark.parametrize("folder", ["/home/someone/", "C:\\Users\\someone\\", "openai//srv/", "./"])
def test_a_model_is_named_without_its_local_folder(folder):
    assert span({"gen_ai.request.model": f"{folder}q4.gguf"}).facts["model"] == "q4.gguf"


def test_a_model_is_never_named_from_content():
    assert "model" not in span(CHAT | {"input.value": {"model": "my old car"}}).facts
