"""Holds the figures and claims in the demo's notes and introduction to its data."""

import html
import json
import re
from datetime import datetime
from statistics import mean

import pytest
from sites import DEMO_CONFIG, demo_failure

from spansite.pipeline.job import job_for

FIXTURES = DEMO_CONFIG.parent
CONTENT = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.retrieval.documents")


def prose(name):
    """On one line, with each link reduced to its words."""
    text = " ".join((FIXTURES / name).read_text("utf-8").split())
    return re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text)


def records(pattern):
    paths = sorted(FIXTURES.glob(f"data/{pattern}"))
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]


def words(page):
    text = re.sub(r"(?s)<script.*?</script>|<[^>]+>", " ", page.read_text("utf-8"))
    return " ".join(html.unescape(text).split())


INTRO = prose("intro.md")
RECALL = prose("notes/from-recall-to-production-evals.md")
COST = prose("notes/controlling-telemetry-cost.md")
RESULTS = {(row["run"], row["case_id"]): row for row in records("*.results.jsonl")}
CANDIDATE = [row for (run, _), row in RESULTS.items() if run == "candidate"]


@pytest.fixture(scope="module")
def decisions(demo):
    """The filters that each trace matches on the Sampling page."""
    data = re.findall(r'application/json">(.*?)</script>', (demo / "sampling.html").read_text())
    return {id_: set(tags) for _, tags, id_ in json.loads(data[-1])["rows"]["items"]}


def trace_of(run, case):
    return demo_failure(run, case)["trace_id"]


def finding(demo, run, case):
    return words(demo / "trace" / f"{trace_of(run, case)}.html")


def test_the_guided_paths(demo):
    before, after = RESULTS["baseline", "aml-017"], RESULTS["candidate", "aml-017"]
    assert (before["passed"], after["passed"], after["scores"]["recall"]) == (True, False, 0)
    diff = words(demo / "case" / "aml-017.html")
    assert "retrieve_evidence changed first divergence before after version" in diff

    scores = RESULTS["baseline", "aml-007"]["scores"]
    tokens = re.search(r"cut off at (\d+ tokens)", finding(demo, "baseline", "aml-007"))[1]
    assert scores["recall"] == 1
    assert f"stopped at {tokens} and the judge gave it {scores['judge']}" in INTRO


def test_the_refund_waited_and_was_then_denied():
    denial = demo_failure("refunds", "refund-02")
    spans = [s for s in records("refunds.spans.jsonl") if s["trace_id"] == denial["trace_id"]]
    (wait,) = (span for span in spans if span["name"] == "approval.wait")
    (check,) = (span for span in spans if span["span_id"] == denial["span_id"])
    start, end = (datetime.fromisoformat(wait[key]) for key in ("start_time", "end_time"))
    assert (check["name"], denial["stage"]) == ("policy.check", "policy")
    assert datetime.fromisoformat(check["start_time"]) > end
    assert f"waited {(end - start).total_seconds():.1f} s for approval" in INTRO
    assert f"spent {(end - start).total_seconds():.1f} s waiting" in COST


def test_the_two_runs(demo):
    figures = json.loads((demo / "summary.json").read_text())
    (old, new, _), (change,) = figures["runs"], figures["comparisons"]
    was, now = (f"{run['metrics']['recall']['mean']:.2f}" for run in (old, new))
    assert (
        f"passes {old['passed']} of {old['results']} cases and the candidate passes "
        f"{new['passed']}. Mean recall rose from {was} to {now}."
    ) in RECALL
    assert (
        f"fixed {change['fixed']} and broke {change['regressed']}, which could be chance "
        f"(p = {change['p_value']:.2f})"
    ) in RECALL
    recalls = [row["scores"]["recall"] for row in CANDIDATE if not row["passed"]]
    assert f"{len(recalls)} failures, {recalls.count(1)} have a recall of 1" in RECALL
    assert recalls.count(1) > len(recalls) / 2


@pytest.mark.parametrize(
    ("case", "claim", "evidence"),
    [
        ("aml-017", "Neither expected document came back", "0 of 2 expected documents returned"),
        ("aml-012", "Both came back, and the reranker dropped one", "1 of 2 expected documents retrieved, then dropped"),  # noqa: E501
        ("aml-040", "The rules tool failed on every try", "never succeeded after → execute_tool assess_typology"),  # noqa: E501
        ("aml-037", "The draft was cut off at 540 tokens", "cut off at 540 tokens"),
        ("aml-034", "The evidence was there", "2 of 2 expected documents returned, yet"),
    ],
)  # fmt: skip
def test_the_table_of_failures(demo, case, claim, evidence):
    assert f"| {case} | {RESULTS['candidate', case]['scores']['recall']:.2f} | {claim}" in RECALL
    assert evidence in finding(demo, "candidate", case)


def test_truncation_and_the_judge(demo):
    cut = [row["scores"]["judge"] for row in CANDIDATE if "breaks off" in row["reason"]]
    whole = [row["scores"]["judge"] for row in CANDIDATE if "breaks off" not in row["reason"]]
    assert f"With cut off {len(cut)} " in words(demo / "run" / "candidate.html")
    assert (
        f"The {len(cut)} candidate cases that were cut off average {mean(cut):.2f}, "
        f"and the other {len(whole)} average {mean(whole):.2f}."
    ) in RECALL

    old, new = RESULTS["baseline", "aml-037"], RESULTS["candidate", "aml-037"]
    assert re.search(r"tokens \d+ \+ 540 → \d+ \+ 540", words(demo / "case" / "aml-037.html"))
    assert "Both of its drafts stop at 540 tokens" in RECALL
    assert ["This review covers" in row["output"] for row in (old, new)] == [False, True]
    assert (old["predicted"], new["predicted"]) == (old["label"], "no_conclusion")
    assert f"falls from {old['scores']['judge']} to {new['scores']['judge']}" in RECALL


def test_the_attributes(demo):
    page = words(demo / "sampling.html")
    rows = re.findall(r"\| `(\S+)` \| (\d+) \| (\w+)", COST)
    assert len(rows) == 5
    for name, distinct, verb in rows:
        advice = "" if verb == "Label" else verb
        assert re.search(rf"{name} {distinct} [\d,]+ [\d.]+ KB {advice}", page)

    kept, percent = map(float, re.search(r"Bytes kept ([\d.]+) KB ([\d.]+)%", page).groups())
    sizes = [float(re.search(rf"{name} \d+ \d+ ([\d.]+) KB", page)[1]) for name in CONTENT]
    assert f"Three attributes hold {sum(sizes) / kept * percent:.0f}% of" in COST


def test_the_drafting_call_repeats_the_conversation():
    blamed = demo_failure("candidate", "aml-037")
    inputs = {
        span["spanId"]: attribute["value"]["stringValue"]
        for request in records("aml-candidate.otlp.jsonl")
        for scope in request["resourceSpans"][0]["scopeSpans"]
        for span in scope["spans"]
        for attribute in span["attributes"]
        if span["traceId"] == blamed["trace_id"] and attribute["key"] == CONTENT[0]
    }
    drafting = json.loads(inputs.pop(blamed["span_id"]))
    (planning,) = map(json.loads, inputs.values())
    assert planning[-1] in drafting
    assert {"assistant", "tool"} <= {message["role"] for message in drafting}


def test_the_reasons_to_keep_a_trace(decisions):
    source = (FIXTURES / "notes" / "controlling-telemetry-cost.md").read_text("utf-8")
    rows = re.findall(r"\?(reason=.*?)#decisions\) \| (\d+)", source)
    said = {reason.replace("+", " "): int(traces) for reason, traces in rows}
    reasons = {tag for tags in decisions.values() for tag in tags if tag.startswith("reason=")}
    reasons -= {"reason=by id", "reason=unremarkable"}
    assert said == {
        reason: sum(reason in tags for tags in decisions.values()) for reason in reasons
    }
    assert (
        f"together keep {sum(bool(reasons & tags) for tags in decisions.values())} traces" in COST
    )

    policy = job_for([], {"config": DEMO_CONFIG}).settings.sampling
    assert f"took over {policy.slow_seconds:g} s" in COST
    assert f"cost over ${policy.costly_usd} " in COST
    assert f"With {policy.rate:.0%} of the rest" in COST

    quiet = {id_ for id_, tags in decisions.items() if tags & reasons == {"reason=failed eval"}}
    assert f"{said['reason=failed eval']} traces that failed their eval, {len(quiet)} were" in COST
    assert trace_of("candidate", "aml-017") in quiet
    assert f"(trace:{RESULTS['candidate', 'aml-017']['execution_id']})" in source


def test_tail_against_head_sampling(demo, decisions):
    def matching(*wanted):
        return {id_ for id_, tags in decisions.items() if tags & set(wanted)}

    kept, lost = matching("decision=kept"), matching("head-loses=5%")
    failures = matching("reason=error", "reason=failed eval")
    pattern = rf"Traces kept {len(kept)} .*? Bytes kept \S+ KB ([\d.]+)%"
    share = float(re.search(pattern, words(demo / "sampling.html"))[1])
    assert failures <= kept
    assert f"the demo's {len(decisions)} traces" in COST
    assert f"keeps {len(kept)}: {share:.0f}% of the bytes, and all {len(failures)} traces" in COST
    assert f"loses {len(lost)} of the {len(failures)}" in COST
    assert trace_of("refunds", "refund-02") in lost
