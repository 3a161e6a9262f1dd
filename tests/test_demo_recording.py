"""The demo's data is what its agents record, and holds what the demo promises."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "fixtures"
FAULTS = json.loads((FIXTURES / "agents/faults.json").read_bytes())

# None of these may reach the recording.
UNUSUAL_ENVIRONMENT = {
    "OTEL_SDK_DISABLED": "true",
    "OTEL_TRACES_SAMPLER": "always_off",
    "OTEL_RESOURCE_ATTRIBUTES": "host.name=elsewhere",
    "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "10",
    "PYTHONHASHSEED": "7",
    "TZ": "Asia/Kathmandu",
}
RECORD_WITHOUT_SPANSITE = (
    "import runpy, sys; sys.modules['spansite'] = None; "
    "runpy.run_module('agents', run_name='__main__')"
)


def rows(pattern):
    paths = sorted((FIXTURES / "data").glob(pattern))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def recorded_files(folder):
    paths = [*(folder / "data").iterdir(), folder / "agents/faults.json"]
    return {path.name: path.read_bytes() for path in paths}


def aml_traces():
    """The spans of each trace, in order of starting, with their attributes as a dict."""
    for line in rows("*.otlp.jsonl"):
        spans = line["resourceSpans"][0]["scopeSpans"][0]["spans"]
        for span in spans:
            span["attributes"] = {
                a["key"]: next(iter(a["value"].values())) for a in span["attributes"]
            }
        yield sorted(spans, key=lambda span: span["startTimeUnixNano"])


def test_recording_again_gives_the_same_bytes(tmp_path):
    command = [sys.executable, "-c", RECORD_WITHOUT_SPANSITE, tmp_path]
    subprocess.run(command, cwd=FIXTURES, env=os.environ | UNUSUAL_ENVIRONMENT, check=True)
    fresh, kept = recorded_files(tmp_path), recorded_files(FIXTURES)
    assert [name for name in fresh | kept if fresh.get(name) != kept.get(name)] == []


def test_the_candidate_fixes_nine_cases_and_breaks_three():
    baseline, candidate = rows("aml-baseline.results.jsonl"), rows("aml-candidate.results.jsonl")
    pairs = zip(baseline, candidate, strict=True)
    changes = Counter((old.get("passed", False), new["passed"]) for old, new in pairs)
    assert changes == {(True, True): 42, (False, True): 9, (True, False): 3, (False, False): 12}


def test_each_failed_case_has_one_fault_on_a_recorded_span():
    failed = [(r["run"], r["case_id"]) for r in rows("*.results.jsonl") if r.get("passed") is False]
    assert [(fault["run"], fault["case_id"]) for fault in FAULTS["failures"]] == failed

    spans = {(span["traceId"], span["spanId"]) for trace in aml_traces() for span in trace}
    spans |= {(span["trace_id"], span["span_id"]) for span in rows("*.spans.jsonl")}
    assert {(fault["trace_id"], fault["span_id"]) for fault in FAULTS["failures"]} <= spans
    assert {fault["stage"] for fault in FAULTS["failures"]} == {
        "policy",
        "retrieval",
        "tool",
        "generation",
    }


def test_the_execution_id_is_on_the_root_alone():
    holders = [s for trace in aml_traces() for s in trace if "eval.execution_id" in s["attributes"]]
    assert not any(span.get("parentSpanId") for span in holders)
    assert [span["attributes"]["eval.execution_id"] for span in holders] == [
        result["execution_id"] for result in rows("aml-*.results.jsonl")
    ]


def test_the_example_trace_has_its_quoted_figures():
    spans = next(t for t in aml_traces() if t[0]["attributes"]["case.id"] == "aml-007")
    keys = (
        "gen_ai.usage.input_tokens",
        "gen_ai.usage.output_tokens",
        "retrieved_k",
        "top_typology",
    )
    assert [
        (span["name"], *(span["attributes"][key] for key in keys if key in span["attributes"]))
        for span in spans
    ] == [
        ("invoke_workflow aml-case-investigation",),
        ("invoke_agent orchestrator",),
        ("chat gpt-4o", "420", "88"),
        ("execute_tool retrieve_evidence", "8"),
        ("execute_tool assess_typology", "structuring"),
        ("invoke_agent sar-drafter",),
        ("chat gpt-4o", "1320", "540"),
    ]
