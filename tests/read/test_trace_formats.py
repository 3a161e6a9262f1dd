"""Each container gives the same kind of span."""

import copy
import json
import math
import random
import re
from pathlib import Path

import msgspec
import pytest
from containers import (
    EXPECTED,
    LANGFUSE,
    LANGSMITH,
    LATER,
    MLFLOW_2,
    MODEL_RUN,
    OBSERVATION,
    SAME_SPAN,
    US,
    ZIPKIN,
    pairs,
    respelled,
)
from reading import (
    NS,
    PARENT,
    SPAN,
    TRACE,
    flat,
    lines,
    only_span,
    otlp,
    otlp_span,
    problems,
    read,
    sample,
    span_ids,
    spans,
)

from spansite.model.spans import Event, Link, RawSpan


def scores(span):
    keys = [f"gen_ai.evaluation.{key}" for key in ("name", "score.value", "score.label")]
    return [tuple(map(event.attributes.get, keys)) for event in span.events]


@pytest.mark.parametrize("name", SAME_SPAN)
def test_one_span_in_each_container(name):
    assert only_span(SAME_SPAN[name]) == EXPECTED


def test_zipkin_in_a_list_of_lists():
    client, server = spans([[ZIPKIN], [ZIPKIN | {"shared": True}]])
    assert client == msgspec.structs.replace(EXPECTED, links=())
    assert server.shared


def test_free_text_is_never_an_events_name():
    note = {"timestamp": US, "value": "Mail sent to jane@example.com"}
    (event,) = only_span(ZIPKIN | {"annotations": [note]}).events
    assert event == Event("log", NS, {"message": note["value"]})


def test_a_jaeger_span_that_only_follows_another_sits_under_it():
    follows = {"refType": "FOLLOWS_FROM", "traceID": TRACE, "spanID": PARENT}
    span = only_span(
        {"traceID": TRACE, "spanID": SPAN, "operationName": "", "references": [follows]}
    )
    assert (span.parent_id, span.links) == (PARENT, (Link(TRACE, PARENT),))


@pytest.mark.parametrize("extra", [{}, {"traceState": None}], ids=["typed", "untyped"])
def test_otlp_values(extra):
    values = {
        "empty": ({"stringValue": ""}, ""),
        "none": ({}, None),
        "zero": ({"intValue": 0}, 0),
        "huge": ({"intValue": "9" * 30}, 10**30 - 1),
        "false": ({"boolValue": False}, False),
        "infinite": ({"doubleValue": "-Infinity"}, -math.inf),
        "bytes": ({"bytesValue": "AAE="}, "AAE="),
        "list": ({"arrayValue": {"values": [{"doubleValue": 0.5}, {"arrayValue": {}}]}}, [0.5, []]),
        "map": ({"kvlistValue": {"values": pairs({"a_b": {"boolValue": True}})}}, {"a_b": True}),
    }
    attributes = pairs(values, wrap=lambda each: each[0])
    given = otlp_span(attributes=attributes, parentSpanId="0" * 16, droppedEventsCount=2, **extra)
    span = only_span(otlp(given))
    assert span.attributes == {key: value for key, (_, value) in values.items()}
    assert (span.parent_id, span.start_ns, span.dropped) == ("", None, 2)


def test_half_a_surrogate_pair_is_kept_anywhere():
    half = "a\ud83d"
    given = otlp_span(
        name=half, status={"message": half}, attributes=pairs({half: {"stringValue": half}})
    )
    span = only_span(otlp(given))
    assert (span.name, span.status_message, span.attributes) == (half, half, {half: half})


def test_a_bad_span_costs_only_itself():
    items = read(otlp(otlp_span(), {"name": "no ids"}, otlp_span(spanId=PARENT)))
    assert (span_ids(items), problems(items)) == ([SPAN, PARENT], [("bad_record", "error", 1)])
    assert "span 2" in items[1].detail


def test_an_impossible_time_is_left_out():
    problem, span = read(otlp(otlp_span(startTimeUnixNano=NS, endTimeUnixNano=str(2**64 - 1))))
    assert (problem.name, span.start_ns, span.end_ns) == ("impossible_time", NS, None)


@pytest.mark.parametrize("name", ["otlp.pb", "messagetojson.json", "console.txt", "zipkin.json"])
def test_one_real_run_in_each_container(name):
    def outline(name):
        return sorted(
            (span.trace_id, span.span_id, span.parent_id, span.name, span.status, usage(span))
            for span in spans(sample(f"one-run.{name}.gz"))
        )

    def usage(span):
        return int(span.attributes.get("gen_ai.usage.input_tokens", 0))

    assert outline(name) == outline("otlp.jsonl")
    assert sum(row[-1] for row in outline(name)) == 6314


def test_protobuf_and_json_agree_in_every_field():
    assert spans(sample("one-run.otlp.pb.gz")) == spans(sample("one-run.messagetojson.json.gz"))


def test_the_javascript_sdks_two_forms():
    shown, itself, root, _ = spans(sample("node.jsonl"))
    assert shown == itself
    assert (shown.otel_kind, root.otel_kind) == ("client", "internal")
    assert (shown.parent_id, shown.end_ns - shown.start_ns) == (root.span_id, 456_455)


def test_phoenix_data_frame_has_the_keys_of_its_listing():
    def model_calls(name):
        prefixes = ("llm.input", "llm.output", "llm.token", "openinference.", "server.")
        return {
            span.span_id: {k: repr(v) for k, v in span.attributes.items() if k.startswith(prefixes)}
            for span in spans(sample(name))
        }

    assert model_calls("phoenix-frame.jsonl.gz") == model_calls("phoenix-rest.json.gz")
    assert len(model_calls("phoenix-rest.json.gz")) == 21


def test_mlflow_3():
    root, call, *rest = spans(sample("mlflow.jsonl.gz"))
    assert (len(rest), root.trace_id) == (19, "ad3b85ca71e802408f36e7842fcade48")
    assert (call.parent_id, root.attributes["case.id"]) == ("c833d2be3bb371e9", "refund-001")
    assert call.attributes["mlflow.chat.tokenUsage"]["input_tokens"] == 211


@pytest.mark.parametrize("record", [MLFLOW_2, {"trace": json.dumps(MLFLOW_2)}])
def test_mlflow_2_with_assessments(record):
    span = only_span(record)
    assert span.attributes == {
        "mlflow.spanType": "LLM",
        "mlflow.trace.session": "chat-1",
        "mlflow.traceTag.execution_id": "e1",
    }
    assert scores(span) == [("right", False, None)]


def test_a_langfuse_trace():
    call, root = spans(LANGFUSE)
    assert (call.parent_id, call.status, call.status_message) == ("o1", "error", "boom")
    assert (
        call.attributes.items()
        >= {
            "a.b": "c",
            "langfuse.observation.type": "generation",
            "langfuse.observation.model.name": "gpt-4o",
            "langfuse.observation.usage_details": {"input": 9, "output": 2},
            "langfuse.observation.cost_details": {"total": 0.5},
            "langfuse.observation.metadata.step": 1,
        }.items()
    )
    assert root.attributes["session.id"] == "chat-1"
    assert root.attributes["langfuse.trace.metadata.execution_id"] == "e1"
    assert "langfuse.observation.usage_details" not in root.attributes
    assert (scores(call), scores(root)) == ([("tone", None, "rude")], [("right", False, None)])


def test_langfuse_downloads_and_lists():
    download = {"trace": LANGFUSE, "observations": LANGFUSE["observations"]}
    assert spans(download) == spans(LANGFUSE)
    exported = respelled(OBSERVATION, ObservationId="_observation_id", Id="_id", Time="_time")
    assert spans(lines(exported)) == spans({"data": [OBSERVATION], "meta": {}})
    listing = {"data": [LANGFUSE | {"observations": ["o1"]}]}
    assert problems(read(listing)) == [("no_observations", "warning", 1)]


def test_a_langfuse_score_in_free_text_is_no_label():
    correction = {"name": "output", "dataType": "CORRECTION", "value": 0, "stringValue": "paris"}
    _, root = spans(LANGFUSE | {"scores": [correction]})
    assert scores(root) == [("output", None, None)]
    assert root.events[0].attributes["gen_ai.evaluation.explanation"] == "paris"


def test_langsmith_runs_count_usage_only_where_it_arose():
    root, call = spans({"runs": [LANGSMITH]})
    assert (call.trace_id, call.parent_id, call.status) == ("r1", "r1", "error")
    assert (
        call.attributes.items()
        >= {
            "langsmith.span.kind": "llm",
            "input.value": {"q": 1},
            "gen_ai.request.model": "gpt-4o",
            "gen_ai.usage.cost": "0.5",
            "langsmith.usage_metadata": {"input_tokens": 9, "output_tokens": 2},
        }.items()
    )
    assert not root.attributes.keys() & {"gen_ai.usage.cost", "langsmith.usage_metadata"}
    assert scores(root) == [("right", 0.5, None)]


def test_langsmith_posts_and_patches_merge_in_any_order():
    post = MODEL_RUN | {"end_time": None, "error": None}
    patch = {"id": "r2", "dotted_order": "", "end_time": LATER, "error": "boom", "inputs": None}
    operations = lines(patch | {"operation": "patch"}, post | {"operation": "post"})
    assert (
        spans(operations) == spans(lines({"post": [post]}, {"patch": [patch]})) == spans(MODEL_RUN)
    )


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({}, "unset"),
        ({"status": {"code": "OK"}}, "ok"),
        ({"status": "Canceled"}, "cancelled"),
        ({"status": {"Code": "denied"}}, "denied"),
        ({"error": "timed out"}, "error"),
    ],
)
def test_flat_statuses(fields, status):
    assert only_span(flat(**fields)).status == status


def test_flat_ids_are_free_and_nothing_is_lost():
    span = only_span(flat(7, trace_id="Run/007", tenant="a", attributes={"tool.args": {"q": 1}}))
    assert (span.trace_id, span.span_id) == ("Run/007", "7")
    assert span.attributes == {"tenant": "a", "tool.args": {"q": 1}}


def test_a_flat_kind_that_is_not_opentelemetrys_is_kept():
    span = only_span(flat(kind="tool"))
    assert (span.otel_kind, span.attributes) == ("", {"span.type": "tool"})


def test_a_flat_span_without_an_id_says_so():
    (problem,) = read({"trace_id": "t", "name": "agent.run", "attributes": {}})
    assert problem.message == "A span has no span id"


@pytest.mark.parametrize(
    "record", [*SAME_SPAN.values(), ZIPKIN, LANGFUSE, LANGSMITH, MLFLOW_2, {"post": [MODEL_RUN]}]
)
def test_whatever_a_field_holds_spans_have_their_declared_types(record):
    rng = random.Random(1)
    for _ in range(40):
        mutated = holder = copy.deepcopy(record)
        while True:
            place = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[place], dict | list) or rng.random() < 0.1:
                break
            holder = holder[place]
        holder[place] = rng.choice([None, True, -1, 1e300, 10**40, "", "x", [], [1], {"x": [{}]}])
        for item in read(mutated):
            if isinstance(item, RawSpan):
                assert msgspec.convert(msgspec.to_builtins(item), RawSpan) == item
                assert item.trace_id and item.span_id
            else:
                assert item.message


def test_the_example_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    assert [span.status for span in spans(blocks["json"])] == ["unset", "denied"]
