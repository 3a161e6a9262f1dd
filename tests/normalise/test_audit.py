import pytest
from normalise.making import CHAT, TOOL, VOCABULARY, raw, span

from spansite.model.spans import Event
from spansite.normalise import Score
from spansite.normalise.vocabulary import FIELDS


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("gen_ai.request.model", "openai/gpt-4o"),
        ("mlflow.llm.model", '"gpt-4o"'),
        ("gen_ai.usage.input_tokens", "12"),
        ("gen_ai.response.finish_reasons", ["stop"]),
        ("mlflow.chat.tokenUsage", '{"input_tokens": 3, "details": {"cached": null}}'),
        ("status_from", "PENDING"),
        ("session.id", "s-1"),
        ("gen_ai.agent.name", "Research analyst"),
        ("http.route", "/orders/{id}"),
    ],
)
def test_safe_values_are_publishable(key, value):
    assert VOCABULARY.publishable(key, value)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("never.heard.of", 1),
        ("user.id", "u1"),
        ("server.address", "db"),
        ("service.instance.id", "laptop-1"),
        ("tool.args_hash", "sha256:0f3c"),
        ("gen_ai.input.messages", "hi"),
        ("gen_ai.request.model", "/home/someone/model"),
        ("gen_ai.request.model", "C:\\models\\mine"),
        ("gen_ai.request.model", "https://inside.example/m"),
        ("service.name", "python /home/someone/app.py"),
        ("gen_ai.usage.input_tokens", "twelve"),
        ("mlflow.chat.tokenUsage", {"note": "private"}),
        ("policy.decision", "Denied because of the customer's age"),
        ("policy.decision", {"reason": "age"}),
        ("error.type", "找不到订单"),
        ("decision", "deny"),
    ],
)
def test_all_else_is_not(key, value):
    assert not VOCABULARY.publishable(key, value)


def test_a_bare_name_is_known_on_its_own_kind_of_span():
    assert VOCABULARY.publishable("decision", "deny", "policy")
    assert VOCABULARY.field_of("decision", "approval") == "approval_result"


def test_a_sentence_is_publishable_only_as_a_name():
    for field, row in FIELDS.items():
        for value in ("my card was stolen", ["my card was stolen"], '["my card was stolen"]'):
            assert VOCABULARY.publishable_fact(field, value) == (row.safe == "name"), field
        assert row.type != "content" or row.safe == "never"


def test_drift():
    assert VOCABULARY.deprecated("gen_ai.system") == "gen_ai.provider.name"
    assert VOCABULARY.deprecated("gen_ai.prompt.3.content") == "gen_ai.input.messages"
    assert VOCABULARY.deprecated("gen_ai.provider.name") is None
    keys = ["gen_ai.usage.new_tokens", "gen_ai.new", "gen_ai.system", "acme.new"]
    assert list(map(VOCABULARY.unknown_gen_ai, keys)) == [True, True, False, False]
    assert VOCABULARY.is_content_key("llm.input_messages.0.message.content")
    assert not VOCABULARY.is_content_key("llm.model_name")


def test_the_conventions_own_names_are_no_drift():
    names = """request.reasoning.level request.previous_response.id request.stream_cursor
        response.status conversation.compacted usage.text.input_tokens usage.audio.output_tokens
        usage.image.cache_read.input_tokens output.messages_ref system_instructions_ref
        tool.definitions_ref"""
    assert [name for name in names.split() if VOCABULARY.unknown_gen_ai(f"gen_ai.{name}")] == []
    assert VOCABULARY.deprecated("gen_ai.openai.request.seed") == "gen_ai.request.seed"
    assert VOCABULARY.deprecated("gen_ai.openai.request.response_format") == "gen_ai.output.type"


TOKENS = ("gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens")


@pytest.mark.parametrize(
    ("name", "attributes", "status", "expected"),
    [
        (
            "agent.run",
            {"run_id": "r", "session.id": ""},
            "ok",
            (3, ("agent.version", "session.id")),
        ),
        ("model.call", {"model": "m", "input_tokens": 0}, "ok", (4, (TOKENS[1], "prompt.version"))),
        ("model.call", {"model": "m", "prompt_version": 1}, "error", (2, ())),
        ("tool.call", {"tool.name": "t"}, "ok", (3, ("tool.args_hash",))),
        ("tool.call", {"tool.name": "t", "args_hash": "h"}, "unset", (3, ("tool.status",))),
        ("retrieval.search", {"documents": ["a"]}, "ok", (1, ())),
        ("retrieval.search", {"recall_hit": False}, "ok", (3, ("retrieved_k", "match_type"))),
        ("policy.check", {"decision": "deny", "risk_level": "x"}, "ok", (3, ("policy.version",))),
        ("chat", CHAT | {"gen_ai.system": "openai", "model": "m"}, "ok", (5, TOKENS)),
        ("execute_tool t", TOOL, "ok", (2, ("gen_ai.tool.name",))),
        ("x", {"openinference.span.kind": "LLM", "llm.model_name": "m"}, "ok", (3, TOKENS)),
        ("x", {"openinference.span.kind": "LLM"}, "error", (0, ())),
        ("GET /", {}, "ok", (0, ())),
    ],
)
def test_missing(name, attributes, status, expected):
    assert VOCABULARY.missing(span(attributes, name, status=status)) == expected


def judged(**scores):
    return tuple(
        Event("gen_ai.evaluation.result", 1, {"gen_ai.evaluation.name": name} | fields)
        for name, fields in scores.items()
    )


VALUE, LABEL = "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label"


def test_scores_from_attributes_and_events():
    attributes = {
        "evaluations.0.evaluation.name": "recall",
        "evaluations.0.evaluation.score": "0",
        "evaluations.1.evaluation.name": "tone",
        "evaluations.1.evaluation.label": "calm",
        "evaluations.1.evaluation.explanation": "Why.",
    }
    assert VOCABULARY.scores(raw(attributes, events=judged(exact={VALUE: True}))) == [
        Score("recall", 0.0, "", ""),
        Score("tone", None, "calm", "Why."),
        Score("exact", 1.0, "", "", passed=True),
    ]


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ({"a": {VALUE: 1.0}}, "unscored"),
        ({"a": {LABEL: "relevant"}}, "unscored"),
        ({"a": {LABEL: "PASS"}, "b": {VALUE: 0.0}}, "passed"),
        ({"a": {LABEL: "pass"}, "b": {VALUE: False}}, "failed"),
        ({"a": {"error.type": "timeout"}}, "errored"),
    ],
)
def test_a_verdict_must_be_plain(scores, verdict):
    [result] = VOCABULARY.results_on([raw(events=judged(**scores))])
    assert (result.verdict, result.case_id, result.span_id) == (verdict, "t", "s")


def test_a_result_takes_the_nearest_case_above_it():
    events = judged(a={VALUE: 0.5})
    spans = [
        raw({"execution_id": "e"}, span_id="root"),
        raw({"case.id": "c"}, span_id="case", parent_id="root"),
        raw(span_id="in", parent_id="case", events=events),
        raw(span_id="out", parent_id="root", events=events),
        raw(span_id="loop", parent_id="loop", events=events),
    ]
    assert [result.case_id for result in VOCABULARY.results_on(spans)] == ["c", "e", "t"]
