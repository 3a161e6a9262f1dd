import io
import json
import zipfile

import pytest

SPEC = {"task": "evals/support", "model": "openai/gpt-4o", "eval_id": "e1"}


def log(*samples):
    numbered = [{"id": n, "epoch": 1, "input": "Hi"} | sample for n, sample in enumerate(samples)]
    return {"version": 2, "eval": SPEC, "samples": numbered}


def graded(**scorers):
    rows = zip(*scorers.values(), strict=True)
    return log(
        *({"scores": {s: {"value": v} for s, v in zip(scorers, row, strict=True)}} for row in rows)
    )


def event(kind, **fields):
    return {"event": kind, "timestamp": "2026-05-09T10:00:00Z"} | fields


def model_event(usage=None, **fields):
    return event("model", model="openai/gpt-4o", input=[], output={"usage": usage}) | fields


def archive(*members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, value in members:
            zipped.writestr(name, json.dumps(value))
    return data.getvalue()


def parents(spans):
    names = {span.span_id: span.name for span in spans}
    return [(span.name, names.get(span.parent_id)) for span in spans]


def test_figures_equal_inspects_own(read, recorded):
    got = read(recorded("baseline.eval"), "baseline.eval")
    assert not got.problems
    assert set(got.each("run")) == {"baseline"}
    assert got.verdicts() == {"passed": 7, "failed": 4, "errored": 1}
    assert (got.mean("includes"), got.mean("concise")) == pytest.approx((7 / 11, 0.888090909))
    assert (got.tokens("input"), got.tokens("output")) == (5108, 325)
    assert {span.trace_id for span in got.spans} == set(got.each("trace_id"))


def test_a_samples_events_become_its_trace(read, recorded):
    spans = read(recorded("baseline.eval")).trace_of("order-missing")
    agent = next(s for s in spans if s.attributes.get("gen_ai.operation.name") == "invoke_agent")
    _, lookup, second, submit = (span for span in spans if span.parent_id == agent.span_id)
    assert (lookup.name, lookup.status) == ("execute_tool lookup_order", "error")
    assert (submit.name, submit.status) == ("execute_tool submit", "unset")
    system, _, asked, answered = second.attributes["gen_ai.input.messages"]
    assert system["parts"][0]["content"].startswith("You are the support agent")
    assert asked["parts"][-1]["id"] == answered["parts"][0]["id"]
    assert answered["parts"][0]["response"] == "no such order: Z-9999"
    assert all(spans[0].start_ns <= s.start_ns <= s.end_ns <= spans[0].end_ns for s in spans)


def test_a_crashed_tool_carries_the_samples_error(read, recorded):
    spans = read(recorded("baseline.eval")).trace_of("backend-down")
    failed = [span for span in spans if "unavailable (503)" in span.status_message]
    assert [span.name for span in failed] == ["support_agent", "execute_tool lookup_order"]


def test_older_logs_nest_steps_and_tool_events(read):
    events = [
        event("step", action="begin", name="plan"),
        event("tool", function="ask", arguments={}, result="ok", events=[model_event()]),
        event("step", action="end", name="plan"),
        model_event(),
    ]
    assert parents(read(log({"events": events})).spans)[1:] == [
        ("plan", "evals/support"),
        ("execute_tool ask", "plan"),
        ("chat gpt-4o", "execute_tool ask"),
        ("chat gpt-4o", "evals/support"),
    ]


@pytest.mark.parametrize(
    ("usage", "fields", "tokens"),
    [
        (
            {"input_tokens_cache_read": 60, "input_tokens_cache_write": 5, "total_tokens": 185},
            {},
            (165, 20),
        ),
        ({"input_tokens_cache_read": 60, "total_tokens": 120}, {}, (100, 20)),
        ({"input_tokens_cache_read": 600}, {}, (700, 20)),
        ({"reasoning_tokens": 8, "total_tokens": 120}, {}, (100, 20)),
        ({"reasoning_tokens": 8, "total_tokens": 128}, {}, (100, 28)),
        ({"total_tokens": 120}, {"cache": "read"}, (0, 0)),
    ],
)
def test_input_includes_the_cache_and_output_the_reasoning(read, usage, fields, tokens):
    call = model_event({"input_tokens": 100, "output_tokens": 20} | usage, **fields)
    got = read(log({"events": [call]}))
    assert (got.tokens("input"), got.tokens("output")) == tokens


@pytest.mark.parametrize(
    ("scorers", "verdicts"),
    [
        ({"f1": [1, 0], "match": ["P", "C"]}, ["failed", "passed"]),
        ({"f1": [1, 0], "safe": [False, True]}, ["failed", "passed"]),
        ({"f1": [1, 0.5], "exact": [0, 1]}, ["failed", "passed"]),
        ({"f1": [1, 0.5]}, ["unscored", "unscored"]),
        ({"both": [{"f1": 0.5, "ok": "C"}, {"f1": 1, "ok": "N"}]}, ["passed", "failed"]),
        ({"match": ["C", float("nan")]}, ["passed", "unscored"]),
    ],
)
def test_the_first_scorer_that_grades_gives_the_verdict(read, scorers, verdicts):
    assert read(graded(**scorers)).each("verdict") == verdicts


def test_grades_count_as_in_inspect_and_text_is_content(read):
    got = read(graded(match=["C", "P", "garbled"], tone=["warm", "cold", "dry"]))
    assert got.each("scores") == [{"match": 1}, {"match": 0.5}, {"match": 0}]
    assert "warm" in got.results[0].extra["scores"]


def test_epochs_are_repeats_with_a_trace_each(read):
    got = read(log({"id": "a"}, {"id": "a", "epoch": 2}))
    assert got.each("case_id") == ["a", "a"]
    assert len(set(got.each("trace_id"))) == 2


def test_numbered_samples_carry_their_datasets_name(read):
    got = read(log({"id": 1}, {"id": "a"}) | {"eval": SPEC | {"dataset": {"name": "openai/gsm8k"}}})
    assert got.each("case_id") == ["gsm8k/1", "a"]


def test_a_generated_file_name_gives_way_to_task_and_model(read):
    got = read(log({}), "2026-05-09T10-00-00+00-00_support_94KwdnLY.json")
    assert got.each("run") == ["support, gpt-4o"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unfinished_archive_with_a_sample_that_ran_twice(read):
    first, again = graded(match=["I", "C"])["samples"]
    name = "samples/0_epoch_1.json"
    got = read(archive(("_journal/start.json", {"eval": SPEC}), (name, first), (name, again)))
    assert got.each("verdict") == ["passed"]


def test_a_bad_sample_costs_only_itself(read):
    got = read(log({}, {"events": [event("model")]}, {}))
    assert got.each("case_id") == ["0", "2"]
    assert [problem.detail for problem in got.problems] == ["'model' (case 2)"]


def test_a_cut_archive_is_named(read, recorded):
    (problem,) = read(recorded("baseline.eval")[:9000]).problems
    assert problem.message == "The archive is damaged or unfinished"


def test_an_archive_that_would_expand_too_far_is_refused(read):
    data = bytearray(archive(("header.json", {"eval": SPEC})))
    stated_size = data.index(b"PK\x01\x02") + 24
    data[stated_size : stated_size + 4] = (2**31).to_bytes(4, "little")
    (problem,) = read(bytes(data)).problems
    assert problem.message == "The archive expands past the limit of 256 MiB"


def test_each_target_is_a_right_answer(read):
    got = read(log({"target": ["7 days", "a week"]}, {"target": "7 days"}))
    assert got.each("answers") == [("7 days", "a week"), None]


@pytest.mark.parametrize("as_archive", [False, True])
def test_another_epoch_reducer_is_a_metric_of_its_own(read, as_archive):
    def reduction(scorer, reducer, **values):
        samples = [{"sample_id": case, "value": value} for case, value in values.items()]
        return {"scorer": scorer, "reducer": reducer, "samples": samples}

    epochs = [("a", "C", 0.2), ("a", "I", 0.4), ("b", "I", 0.6), ("b", "P", 0.1)]
    samples = [
        {"id": case, "scores": {"match": {"value": grade}, "more": {"value": {"f1": f1}}}}
        for case, grade, f1 in epochs
    ]
    reductions = [
        reduction("match", "mean", a=0.5, b=0.25),
        reduction("match", "max", a="C", b="P"),
        reduction("match", "collect", a=["C", "I"], b=["I", "P"]),
        reduction("more", "max", a={"f1": 0.4}, b={"f1": 0.6}),
    ]
    members = [(f"samples/{n}.json", sample) for n, sample in enumerate(samples)]
    members += [("reductions.json", reductions), ("header.json", {"eval": SPEC})]
    got = read(archive(*members) if as_archive else log(*samples) | {"reductions": reductions})
    assert got.results[1].scores == {"match": 0, "f1": 0.4, "match/max": 1, "f1/max": 0.4}
    assert (got.mean("match/max"), got.mean("f1/max")) == (0.75, 0.5)
    assert got.each("verdict") == ["passed", "failed", "failed", "failed"]


def test_a_tool_that_the_provider_ran_keeps_its_result(read):
    use = {"type": "tool_use", "id": "w1", "name": "search", "arguments": "tea", "result": "3 hits"}
    output = {"choices": [{"message": {"role": "assistant", "content": [use]}}]}
    _, call = read(log({"events": [model_event(output=output)]})).spans
    asked, answered = call.attributes["gen_ai.output.messages"][0]["parts"]
    assert (asked["arguments"], answered["response"], answered["id"]) == ("tea", "3 hits", "w1")
