import json
import random

import pytest


def test_pydantic_evals(read, recorded):
    got = read(recorded("pydantic-evals.json.gz"), "report.json")
    assert not got.problems and not got.spans
    assert set(got.each("run")) == {"baseline"}
    assert got.verdicts() == {"passed": 7, "failed": 4, "errored": 1}
    assert (got.mean("concise"), got.mean("HasTarget")) == pytest.approx((0.888090909, 7 / 11))
    assert (len(set(got.each("trace_id"))), len(set(got.each("span_id")))) == (1, 12)


def test_pydantic_evals_repeats_unnamed_cases_and_crashed_evaluators(read):
    crash = {"name": "Judge", "error_message": "timeout"}
    cases = [
        {"name": "a [1/2]", "source_case_name": "a", "assertions": {"Ok": {"value": True}}},
        {"name": "a [2/2]", "source_case_name": "a", "evaluator_failures": [crash]},
        {"name": "Case 2", "inputs": "Where is it?", "assertions": {}},
    ]
    got = read({"name": "answer", "cases": cases, "failures": []})
    assert got.each("case_id") == ["a", "a", "Where is it?"]
    assert got.each("case_is_content") == [False, False, True]
    assert got.each("verdict") == ["passed", "errored", "unscored"]


@pytest.mark.parametrize("wrap", [lambda run: run, lambda run: {"testRunData": run}])
def test_deepeval(read, recorded, wrap):
    got = read(wrap(json.loads(recorded("deepeval.json.gz"))), "test_run_20260509_100000.json")
    assert not got.problems
    assert set(got.each("run")) == {"candidate-traced"}
    assert got.verdicts() == {"passed": 8, "failed": 3, "errored": 1}
    assert (got.mean("Has Target"), got.mean("Concise")) == pytest.approx((9 / 11, 0.864))
    agent, call, tool = got.trace_of("order-eta")
    assert call.parent_id == tool.parent_id == agent.span_id
    assert call.attributes["gen_ai.usage.input_tokens"] == 30
    assert [span.status for span in got.trace_of("backend-down")] == ["error"]


def test_deepeval_conversations_retrievers_and_span_metrics(read):
    judged = [{"name": "Relevancy", "score": 0.5}]
    retriever = {"uuid": "s1", "type": "retriever", "output": ["Policy"], "metricsData": judged}
    trace = {"uuid": "t1", "retrieverSpans": [retriever]}
    turns = [{"role": "user", "content": "Hi?"}, {"role": "assistant", "content": "Hello"}]
    got = read(
        {
            "testCases": [
                {"name": "test_case_0", "input": "Why?", "success": True, "trace": trace}
            ],
            "conversationalTestCases": [
                {
                    "name": "chat",
                    "success": False,
                    "turns": turns,
                    "metadata": {"execution_id": "e1"},
                }
            ],
        }
    )
    first, chat = got.results
    assert (first.case_id, first.case_is_content, first.scores) == (
        "Why?",
        True,
        {"Relevancy": 0.5},
    )
    assert got.spans[0].attributes["gen_ai.retrieval.documents"] == [{"content": "Policy"}]
    assert (chat.verdict, chat.input, chat.output, chat.execution_id) == (
        "failed",
        "Hi?",
        "Hello",
        "e1",
    )


def test_ragas(read, recorded):
    got = read(recorded("ragas.csv"), "baseline.csv")
    assert not got.problems
    assert got.verdicts() == {"unscored": 12}
    assert (got.mean("string_present"), got.mean("non_llm_context_recall")) == pytest.approx(
        (7 / 12, 10 / 11)
    )
    assert all(got.each("case_is_content")) and all(len(s) == 3 for s in got.each("scores"))
    passages = ("A-1001: shipped on 3 March", 'Contact us: it\'s free, "always".')
    assert got.case("Where is order A-1001?").retrieved == passages


def test_ragas_as_json_with_older_names_and_scores_outside_zero_to_one(read):
    row = {
        "question": "Why?",
        "contexts": ["A"],
        "answer_relevancy": -0.02,
        "rubric": 5,
        "order": 90210,
    }
    got = read([row | {"ground_truth": "This"}, row | {"ground_truth": "That"}])
    assert got.each("case_id") == ["Why?: This", "Why?: That"]
    assert got.results[0].scores == {"answer_relevancy": -0.02, "rubric": 5}
    assert got.results[0].retrieved == ("A",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_junit(read, recorded, encoding):
    got = read(recorded("baseline.junit.xml").decode().encode(encoding), "baseline.junit.xml")
    assert not got.problems
    assert set(got.each("run")) == {"baseline"}
    assert got.verdicts() == {"passed": 7, "failed": 4, "errored": 1, "skipped": 1}
    failed = got.case("test_support::test_answer[order-eta]")
    assert (failed.execution_id, failed.scores) == ("baseline-order-eta", {"concise": 0.926})
    assert failed.reason.startswith("AssertionError") and not failed.case_is_content


def test_junit_from_other_runners(read):
    got = read(
        """<testsuites><testcase name="top"/><testsuite name="outer"><testsuite name="inner">
        <testcase name="flaky()"><flakyFailure message="once"/></testcase>
        <testcase name="off" status="notrun"/>
        <testcase name="x[Why?]"><properties><property name="case_id">c1</property></properties>
        <failure>bad</failure></testcase></testsuite></testsuite></testsuites>"""
    )
    assert got.each("case_id") == ["top", "inner::flaky()", "inner::off", "c1"]
    assert got.each("verdict") == ["passed", "passed", "skipped", "failed"]
    assert not any(got.each("case_is_content"))


@pytest.mark.parametrize(
    "name",
    [
        "t[Where is it?]",
        r"t[\u9000\u6b3e]",
        "t[4111111111111111]",
        "answers my question",
        "/home/me/t.js",
    ],
)
def test_a_test_name_that_may_hold_content_says_so(read, name):
    assert read(f'<testsuite><testcase name="{name}"/></testsuite>').each("case_is_content") == [
        True
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '<!DOCTYPE t [<!ENTITY a "aaaa">]><testsuite><testcase name="&a;"/></testsuite>',
            "entities",
        ),
        ("<testsuite><testcase></testsuite>", "not well formed"),
    ],
)
def test_bad_xml_is_refused(read, text, message):
    got = read(text)
    assert not got.results and message in got.problems[0].message


@pytest.mark.parametrize("name", ["baseline.eval", "baseline.junit.xml", "ragas.csv"])
def test_damaged_bytes_give_results_or_a_message(read, recorded, name):
    rng = random.Random(name)
    for _ in range(25):
        data = bytearray(recorded(name))
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        got = read(bytes(data))
        assert len(got.results) >= 12 or got.problems


@pytest.mark.parametrize(
    "name", ["promptfoo.json.gz", "pydantic-evals.json.gz", "deepeval.json.gz"]
)
def test_a_value_of_the_wrong_kind_loses_no_case_in_silence(read, recorded, name):
    rng = random.Random(name)
    for _ in range(25):
        holder = document = json.loads(recorded(name))
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)):
                break
            holder = holder[key]
        holder[key] = rng.choice([None, 7, "x", [[]], {"a": 1}])
        got = read(document)
        assert len(got.results) == 12 or got.problems


def test_deepeval_classifiers_and_expectations_say_why_a_case_did_not_pass(read):
    tone = {"name": "Tone", "success": False, "reason": "Curt."}
    cases = [
        {"name": "a", "success": False, "classifications": [tone]},
        {"name": "b", "success": False, "expectationsData": {"reason": "No apology."}},
        {"name": "c", "success": False, "expectationsData": {"error": "Timed out"}},
    ]
    got = read({"testCases": cases, "metricsScores": []})
    assert got.each("verdict") == ["failed", "failed", "errored"]
    assert got.each("reason") == ["Tone: Curt.", "Expectations: No apology.", ""]
    assert got.case("c").error == "Expectations: Timed out"
