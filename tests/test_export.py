"""`spansite export`: a page that stands alone, and a bundle that gives the same figures back."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from google.protobuf.json_format import Parse
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
from sites import DEMO_CONFIG, flat, run, text_of, write_lines

VERSION_1 = Path(__file__).parent / "data" / "bundle-format-1.zip"
DEMO_DATA = DEMO_CONFIG.parent / "data"
TRACE = "Order 7/Ü"


def call(span, parent, at=1, **attributes):
    known = {"model": "our model", "input_tokens": 1000, "output_tokens": 50}
    return flat(TRACE, span, parent, "model.call", at, attributes=known | attributes)


# Each figure of this trace rests on something that a default bundle leaves out.
ANSWER = {"output.value": '{"choices": [{"finish_reason": "length", "text": "Thirty"}]}'}
DOCUMENTS = {"retrieval.documents": [{"id": "doc-1", "content": "Shipping is free."}]}
SPANS = [
    flat(TRACE, "root", took=9, attributes={"eval.execution_id": "run-7"}),
    call("outer", "root"),
    call("AAAAAAAAAAA=", "outer", **ANSWER),
    flat(TRACE, "ann@example.com", "root", "retrieval.search", 2, attributes=DOCUMENTS),
    flat(TRACE, "bob@example.com", "root", "tool.pay", 3, attributes={"my.fee": 0.5}),
    flat(TRACE, "check", "bob@example.com", "policy.check", 3, attributes={"decision": "allow"}),
    flat(TRACE, "late", "root", "tool.mail", 4, status="error", status_message="Cancelled: by Ann"),
    flat(TRACE, "orphan", "gone", "queue.wait", 5),
]
RESULT = {"run": "new", "case_id": "c", "execution_id": "run-7", "passed": False}
RESULT |= {"expected": "30 days", "scores": {"judge": 0.25, "unset": None}, "tags": {"team": "a"}}
SETTINGS = 'names.cost_usd = ["my.fee"]\nprices."our model".input = 3'


@pytest.fixture
def source(tmp_path):
    (config := tmp_path / "own.toml").write_text(SETTINGS)
    return write_lines(tmp_path / "in.jsonl", [*SPANS, RESULT]), "--config", config


def figures(*arguments):
    """But for the audit's, which are about what the input holds, content included."""
    done = run("stats", "--json", *arguments)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout) | {"quality": None}


def exported(output, *arguments, id_=TRACE):
    done = run("export", id_, *arguments, "-o", output)
    assert done.exit_code == 0, done.output
    return output


def members(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("flags", [(), ("--show-content",)])
def test_a_bundle_gives_the_same_figures_with_no_settings(flags, source, tmp_path):
    bundle = exported(tmp_path / "b.zip", *source, *flags)
    original = figures(*source)
    assert (original["model_calls"], original["truncated_calls"]) == (1, 1)
    assert original["cost_usd"] == 0.503
    assert original["runs"][0]["failures_by_stage"]["retrieval"] == 1
    assert figures(bundle) == original
    assert figures(exported(tmp_path / "again.zip", bundle)) == original
    assert (b"Shipping" in bundle.read_bytes()) == bool(flags)


def test_a_bundle_builds_the_same_tree(source, tmp_path):
    def tree(*arguments, site):
        assert run("build", *arguments, "-o", site).exit_code == 0
        (page,) = (site / "trace").iterdir()
        rows = re.search(r'(?s)role="tree".*class="transcript"', page.read_text("utf-8"))[0]
        return page.name, re.sub(r"span-\[e-mail[^\"]*", "", rows), "doc-1" in text_of(site)

    bundle = exported(tmp_path / "b.zip", *source)
    assert tree(bundle, site=tmp_path / "one") == tree(*source, site=tmp_path / "other")


def test_bundles_beside_their_source_count_nothing_twice(source, tmp_path):
    bundles = exported(tmp_path / "a.zip", *source), exported(tmp_path / "b.zip", *source)
    assert figures(*bundles) == figures(*bundles, *source) == figures(*source)
    assert "passed over" in run("stats", bundles[0], *source).stderr


def test_results_keep_their_part_of_a_shared_trace(tmp_path):
    spans = [flat(TRACE, "root"), call("a", "root"), call("b", "root", 5, cost_usd=2)]
    rows = [{"run": s, "case_id": s, "trace_id": TRACE, "span_id": s} for s in ("a", "b", "gone")]
    inputs = write_lines(tmp_path / "in.jsonl", spans + rows)
    assert [each["cost_usd"] for each in figures(inputs)["runs"]] == [None, 2, None]
    assert figures(exported(tmp_path / "b.zip", inputs)) == figures(inputs)


def test_a_call_that_another_trace_counts_stays_uncounted(tmp_path):
    twin = call("twin", None, **{"gen_ai.response.id": "r"}) | {"name": "model.chat"}
    others = [
        flat("u", "root"),
        twin | {"trace_id": "u", "name": "model.call", "parent_span_id": "root"},
    ]
    inputs = write_lines(tmp_path / "in.jsonl", [twin, *others])
    assert figures(inputs)["model_calls"] == 1
    assert figures(exported(tmp_path / "b.zip", inputs))["model_calls"] == 0


def test_the_halves_of_a_zipkin_call_stay_apart(tmp_path):
    client = {
        "traceId": "a" * 32,
        "id": "b" * 16,
        "name": "get",
        "timestamp": 10**15,
        "duration": 9,
    }
    inputs = write_lines(tmp_path / "in.json", [[client, client | {"shared": True}]])
    assert figures(exported(tmp_path / "b.zip", inputs, id_="A" * 32))["spans"] == 2


def test_the_spans_are_otlp_to_the_letter(tmp_path):
    odd = {"x": [None, True, 2**70, 0.5, float("inf"), {"y": []}]}
    inputs = write_lines(tmp_path / "in.jsonl", [*SPANS, flat(TRACE, "odd", attributes=odd)])
    text = members(exported(tmp_path / "b.zip", inputs, "--show-content"))["spans.otlp.json"]
    batches = Parse(text, TracesData()).resource_spans
    assert sum(len(group.spans) for batch in batches for group in batch.scope_spans) == 9
    assert all(re.fullmatch(rb"[0-9a-f]{16}", id_) for id_ in re.findall(rb'panId":"(.*?)"', text))


def test_the_sums_and_the_printed_digest_are_right(source, tmp_path):
    done = run("export", "run-7", *source, "-o", tmp_path / "b.zip")
    assert hashlib.sha256((tmp_path / "b.zip").read_bytes()).hexdigest() in done.stdout
    assert "only if it is kept elsewhere" in done.stdout
    files = members(tmp_path / "b.zip")
    sums = files.pop("SHA256SUMS").decode().splitlines()
    assert sums == [f"{hashlib.sha256(data).hexdigest()}  {name}" for name, data in files.items()]


def test_a_bundle_has_the_same_bytes_anywhere(source, tmp_path):
    command = [sys.executable, "-m", "spansite", "export", TRACE, *source, "-o", "there.zip"]
    elsewhere = os.environ | {"TZ": "Pacific/Chatham", "PYTHONHASHSEED": "1"}
    subprocess.run(command, cwd=tmp_path, env=elsewhere, check=True, capture_output=True)
    here = exported(tmp_path / "here.zip", *source)
    assert here.read_bytes() == (tmp_path / "there.zip").read_bytes()
    entries = zipfile.ZipFile(here).infolist()
    assert {(e.date_time[0], e.compress_type) for e in entries} == {(1980, zipfile.ZIP_STORED)}


def test_a_different_bundle_is_never_overwritten(source, tmp_path):
    bundle = exported(tmp_path / "out" / "b.zip", *source)
    before = exported(bundle, *source).read_bytes()
    assert run("export", TRACE, *source, "-o", bundle, "--show-content").exit_code == 2
    assert [path.read_bytes() for path in bundle.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("results.jsonl", b"", "does not match SHA256SUMS: results.jsonl"),
        ("extra.txt", b"", "does not match SHA256SUMS: extra.txt"),
        ("trace.html", None, "does not match SHA256SUMS: trace.html"),
        ("SHA256SUMS", None, "does not match SHA256SUMS"),
        ("spansite-bundle.json", b'{"format_version": 2}', "newer spansite"),
    ],
)
def test_a_changed_or_newer_bundle_is_refused(name, content, cause, tmp_path):
    with zipfile.ZipFile(tmp_path / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in (members(VERSION_1) | {name: content}).items():
            if data is not None:
                archive.writestr(member, data)
    done = run("stats", tmp_path / "b.zip")
    assert done.exit_code == 2
    assert cause in done.stderr


def test_a_bundle_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "b.zip").write_bytes(VERSION_1.read_bytes()[:-99])
    assert "The bundle is damaged" in run("stats", tmp_path / "b.zip").stderr


def test_format_version_1_still_opens(source):
    assert figures(VERSION_1) == figures(*source)


@pytest.mark.parametrize(
    ("id_", "name", "cause"),
    [("nope", "t.zip", "No trace has"), ("x", "t.zip", "2 traces"), ("a", "t.pdf", "must end in")],
)
def test_bad_usage_writes_nothing(id_, name, cause, tmp_path):
    spans = [flat(trace, "s", attributes={"execution_id": "x"}) for trace in "ab"]
    done = run("export", id_, write_lines(tmp_path / "in.jsonl", spans), "-o", tmp_path / name)
    assert (done.exit_code, (tmp_path / name).exists()) == (2, False)
    assert cause in done.stderr


@pytest.mark.parametrize("id_", ["-it's odd", "ann@example.com", TRACE])
def test_the_command_on_a_trace_page_works(id_, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = write_lines(tmp_path / "in.jsonl", [flat(id_, "s")])
    run("build", inputs, "-o", "site")
    command = re.search(r"spansite (export .*) INPUT\.\.\.", text_of(tmp_path / "site"))[1]
    assert run(*shlex.split(command), inputs).exit_code == 0
    assert figures("trace.zip")["spans"] == 1
