"""Findings, against faults that agents really have."""

import json
import random
from collections import Counter

import pytest
from rag_agent import record
from sites import DEMO_CONFIG, REPOSITORY, flat, text_of, write_lines

import spansite
from spansite.pipeline.gather import gather
from spansite.pipeline.job import job_for
from spansite.pipeline.study import library_for, study


def outcomes(tmp_path, *inputs, **options):
    job = job_for(inputs, options)
    (tmp_path / "scratch").mkdir()
    report, _ = study(library_for(job, gather(job, tmp_path / "scratch")))
    attempts = (attempt for run in report.dataset.runs for attempt in run.attempts)
    return {(a.result.run, a.result.case_id): a.outcome for a in attempts}


def blamed(found):
    likely = {key: outcome.findings[0] for key, outcome in found.items() if outcome.findings}
    return {key: (finding.stage, finding.span.span_id) for key, finding in likely.items()}


def test_the_demo_agents(tmp_path):
    faults = json.loads((REPOSITORY / "fixtures/agents/faults.json").read_text())["failures"]
    true = {(f["run"], f["case_id"]): (f["stage"], f["span_id"]) for f in faults}
    found = blamed(outcomes(tmp_path, config=DEMO_CONFIG))
    assert len(true) > 30
    assert {key: found.get(key) for key in true} == true
    assert found.keys() - true.keys() <= {("baseline", "aml-061")}  # Errored, not failed.


@pytest.mark.parametrize("names_documents", [True, False])
def test_an_openinference_agent_with_no_recall_hit(tmp_path, names_documents):
    true = record(tmp_path / "in", random.Random(4), names_documents)
    found = outcomes(tmp_path, tmp_path / "in")
    assert blamed(found) == true
    matches = {finding.match for outcome in found.values() for finding in outcome.findings}
    assert matches == {"", "structural" if names_documents else "textual"}

    digest = spansite.build(tmp_path / "in", output=tmp_path / "site")
    stages = Counter(stage for stage, _ in true.values())
    assert set(stages) == {"policy", "retrieval", "tool", "generation"}
    assert digest.figures.runs[0].failures_by_stage == {**stages, "unknown": 0}
    assert "warranty" not in text_of(tmp_path / "site")


def step(name, status="ok", **attributes):
    return {"name": name, "attributes": attributes, "status": {"code": status}}


def documents(name, *ids, text="filler"):
    found = [{"id": id_, "content": text} for id_ in ids]
    operation = {"gen_ai.operation.name": name, "gen_ai.retrieval.documents": json.dumps(found)}
    return step(name, **operation)


def rerank(given, kept):
    listed = {"input": given, "output": kept}
    attributes = {
        f"reranker.{side}_documents.{n}.document.id": id_
        for side, ids in listed.items()
        for n, id_ in enumerate(ids)
    }
    return step("rerank", **attributes)


TWO_SEARCHES = [documents("retrieval", "a", "b"), documents("retrieval", "c", "d")]
ANSWER = step("model.call", model="gpt-4o")
CUT_OFF = step("model.call", model="gpt-4o", **{"gen_ai.response.finish_reasons": ["length"]})
BROKEN = step("tool.pay", "error")
NEEDS_A = {"expected_documents": ["a"]}


@pytest.mark.parametrize(
    ("steps", "result", "stages"),
    [
        (
            [CUT_OFF, BROKEN, documents("retrieval", "b"), step("policy.check", decision="deny")],
            NEEDS_A,
            ["policy", "retrieval", "tool", "generation"],
        ),
        ([documents("retrieval", "a"), step("rerank"), ANSWER], NEEDS_A, ["generation"]),
        ([documents("retrieval", "a", "b"), documents("rerank", "b")], NEEDS_A, ["retrieval"]),
        (
            [documents("retrieval", "b"), documents("rerank", "b"), documents("retrieval", "a")],
            NEEDS_A,
            ["generation"],
        ),
        ([*TWO_SEARCHES, rerank("cd", "c"), ANSWER], NEEDS_A, ["generation"]),
        ([*TWO_SEARCHES, rerank("", "a"), rerank("", "c"), ANSWER], NEEDS_A, ["generation"]),
        ([*TWO_SEARCHES, rerank("", "ac"), rerank("", "c"), ANSWER], NEEDS_A, ["retrieval"]),
        ([*TWO_SEARCHES, rerank("ab", "b"), rerank("cd", "c"), ANSWER], NEEDS_A, ["retrieval"]),
        ([documents("retrieval", "b"), rerank("ab", "a"), ANSWER], NEEDS_A, ["generation"]),
        ([step("retrieval.kb"), rerank("ab", "b"), ANSWER], NEEDS_A, ["retrieval"]),
        ([step("retrieval.kb"), ANSWER], NEEDS_A, ["unknown"]),
        ([step("retrieval.kb", retrieved_k=0), ANSWER], NEEDS_A, ["retrieval"]),
        ([step("retrieval.kb", recall_hit=False), ANSWER], {}, ["retrieval"]),
        ([step("retrieval.kb", recall_hit=True), ANSWER], {}, ["generation"]),
        ([step("retrieval.kb"), ANSWER], {"scores": {"recall@5": 0}}, ["retrieval"]),
        ([step("retrieval.kb"), ANSWER], {"scores": {"rouge_recall": 0}}, ["unknown"]),
        ([BROKEN, ANSWER], {"scores": {"recall": 0.5}}, ["tool", "retrieval"]),
        ([BROKEN, step("tool.pay"), ANSWER], {}, ["unknown"]),
        ([BROKEN, step("tool.other"), ANSWER], {}, ["tool"]),
        ([step("model.call", "error"), ANSWER], {}, ["unknown"]),
        ([ANSWER, step("model.call", "error")], {}, ["generation"]),
        ([documents("retrieval", "a", text="In 17 days.")], {"expected": "7 days"}, ["retrieval"]),
        ([documents("retrieval", "a", text="In 7  Days.")], {"expected": "7 days"}, ["generation"]),
        ([documents("retrieval", "a", text="七天内可退款")], {"expected": "七天"}, ["generation"]),
        ([documents("retrieval", "a")], {"expected": "yes"}, ["unknown"]),
        ([documents("retrieval", "a")], {"expected": "a long essay " * 20}, ["unknown"]),
        ([step("tool.add", **{"output.value": "41"})], {"expected": "42"}, ["unknown"]),
    ],
)
def test_each_rule(tmp_path, steps, result, stages):
    assert [f.stage for f in outcome_of(tmp_path, steps, result).findings] == stages


def test_loops_and_recovered_errors_are_signals_not_stages(tmp_path):
    again = step("tool.look", **{"input.value": "same"})
    outcome = outcome_of(tmp_path, [again, again, again, BROKEN, step("tool.pay")], {})
    assert set(outcome.signals) == {"loop", "recovered"}
    assert [finding.stage for finding in outcome.findings] == ["unknown"]


@pytest.mark.parametrize(
    "judge", [step("judge", **{"openinference.span.kind": "EVALUATOR"}), step("evaluator: {name}")]
)
def test_the_judge_is_not_blamed_for_the_answer(tmp_path, judge):
    steps = [step("retrieval.kb", recall_hit=True), ANSWER, judge]
    outcome = outcome_of(tmp_path, steps, {}, flat("t", "grade", "s2", at=3, **CUT_OFF))
    assert [(f.stage, f.span.span_id) for f in outcome.findings] == [("generation", "s1")]
    assert not outcome.signals


@pytest.mark.parametrize(
    ("assertion", "stage"),
    [
        ({"type": "icontains", "value": "7 days"}, "generation"),
        ({"type": "contains-any", "value": ["a week", "7 days"]}, "generation"),
        ({"type": "equals", "value": "30 days"}, "retrieval"),
        ({"type": "contains-all", "value": ["receipt", "7 days"]}, "unknown"),
        ({"type": "llm-rubric", "value": "Is polite"}, "unknown"),
        ({"type": "not-contains", "value": "sorry"}, "unknown"),
    ],
)
def test_an_assertion_is_searched_for_only_if_it_quotes_the_answer(tmp_path, assertion, stage):
    found = documents("retrieval", "a", text="In 7 days.")
    write_lines(tmp_path / "in/spans.jsonl", [flat("t", "s", **found)])
    row = {"success": False, "provider": {"id": "p"}, "prompt": {}, "namedScores": {}}
    row |= {"failureReason": 1, "traceId": "t", "testCase": {"assert": [assertion]}}
    write_lines(tmp_path / "in/promptfoo.jsonl", [row])
    (outcome,) = outcomes(tmp_path, tmp_path / "in").values()
    assert outcome.findings[0].stage == stage


def outcome_of(tmp_path, steps, result, *more):
    spans = [flat("t", "root", took=99), *more]
    spans += [flat("t", f"s{n}", "root", at=n, **each) for n, each in enumerate(steps)]
    write_lines(tmp_path / "in/spans.jsonl", spans)
    row = {"run": "r", "case_id": "c", "trace_id": "t", "passed": False} | result
    write_lines(tmp_path / "in/results.jsonl", [row])
    return outcomes(tmp_path, tmp_path / "in")["r", "c"]


def test_a_document_id_that_is_a_hash_is_withheld(tmp_path):
    digest = "d41d8cd98f00b204e9800998ecf8427e"
    outcome_of(tmp_path, [documents("retrieval", "doc-1", digest)], {})
    spansite.build(tmp_path / "in", output=tmp_path / "site")
    assert "doc-1" in text_of(tmp_path / "site")
    assert digest not in text_of(tmp_path / "site")
