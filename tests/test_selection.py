"""`--where` and `--since`: what is left out has no effect on anything that is written."""

import json

import pytest
from sites import DEMO_CONFIG, broken_links, files_of, flat, run, text_of, write_lines

DAY = 86_400
OURS, SINCE = ("--where", "tenant.id=acme"), ("--since", "2026-09-21")  # The day of `START`.


def tenant(name, at=0):
    """Every id holds the tenant's name, but for a session, a run and a case that tenants share."""
    spans, results = [], []
    for number, run_name in enumerate(("baseline", "candidate", f"{name}-run")):
        trace, other = f"{name}-{number}", "zqother" if name == "acme" else "acme"
        ids = {"tenant.id": name, "eval.execution_id": f"x-{trace}", "session.id": "shared"}
        links = [{"trace_id": f"{other}-0", "span_id": "root", "attributes": {"link.type": other}}]
        call = {"model": f"{name}-model", "input_tokens": 5 + len(name), f"{name}.key": name}
        spans += [
            flat(trace, "root", at=at + number, attributes=ids | {"run.id": "shared"}, links=links),
            flat(trace, "call", "root", "model.call", at + number, attributes=call, status="error"),
            flat(trace, "lost", "gone", f"{name} orphan", at + number),
        ]
        results += [
            {"run": run_name, "case_id": case, "execution_id": f"x-{trace}", "passed": not number}
            | {"scores": {f"{name}_score": 0.5}, "tags": {"team": name}, "output": f"to {name}"}
            for case in ("shared", f"{name}-case")
        ]
    return spans, results


def strays():
    """None of these belongs to acme alone, or can be shown to."""
    spans = [
        flat("zqmixed", "a", at=-DAY, attributes={"tenant.id": "acme"}),
        flat("zqmixed", "b", "a", at=-DAY, resource={"tenant.id": "zqother"}),
        flat("zqnone", "a", at=-DAY, attributes={"eval.execution_id": "x-twice"}),
        flat("zqprefix", "a", at=-DAY, attributes={"tenant.id": "acme-2"}),
    ]
    results = [
        {"run": "baseline", "case_id": "zq-untraced", "passed": True},
        {"run": "baseline", "case_id": "zq-unmatched", "trace_id": "zqgone", "passed": True},
        {"run": "zq-run", "case_id": "zq-mixed", "trace_id": "zqmixed", "passed": True},
    ]
    return spans, results


def outputs(folder, parts, *selection):
    """Everything that the commands write, from inputs that are the parts together."""
    inputs, out = folder / "in", folder / "out"
    write_lines(inputs / "spans.jsonl", [span for spans, _ in parts for span in spans])
    write_lines(inputs / "results.jsonl", [result for _, results in parts for result in results])
    if len(parts) > 1:
        write_lines(inputs / "zq-torn.jsonl", [flat("zqtorn", "a", at=-DAY), "zq"])
    for exit_code, *command in [
        (0, "build", "-o", out / "default", "--sample"),
        (0, "build", "-o", out / "content", "--show-content"),
        (1, "check", "--markdown", out / "check.md", "--base-url", "https://example.org"),
        (0, "export", "acme-0", "-o", out / "trace.zip", "--show-content"),
        (0, "stats", "--json"),
    ]:
        done = run(*command, inputs, "--keep-going", *selection)
        assert done.exit_code == exit_code, done.output
    (out / "stats.json").write_text(done.stdout)
    return out, done.stderr


@pytest.mark.parametrize("selection", [OURS, SINCE])
def test_the_output_is_the_same_with_and_without_the_rest(selection, tmp_path):
    parts = [tenant("zqother", at=-DAY), strays(), tenant("acme")]
    mixed, console = outputs(tmp_path / "mixed", parts, *selection)
    alone, _ = outputs(tmp_path / "alone", parts[2:], *selection)
    assert files_of(mixed) == files_of(alone)
    assert "acme-model" in text_of(mixed)
    assert "zq" not in text_of(mixed)
    assert list(broken_links(mixed / "content")) == []
    assert "leaves out 7 traces and 9 results" in console


def selected(tmp_path, spans, *selection):
    done = run("stats", "--json", write_lines(tmp_path / "spans.jsonl", spans), *selection)
    return json.loads(done.stdout)["traces"]


def test_a_value_in_another_file_still_excludes_the_trace(tmp_path):
    ours = {"tenant.id": "acme"}
    more = write_lines(tmp_path / "more.jsonl", [flat("t", "b", attributes={"tenant.id": "z"})])
    spans = [flat("t", "a", attributes=ours), flat("u", "a", attributes=ours)]
    assert selected(tmp_path, spans, *OURS) == 2
    assert selected(tmp_path, spans, more, *OURS) == 1


def test_keys_are_all_required_and_values_of_one_key_are_alternatives(tmp_path):
    spans = [
        flat(f"{name}-{env}", "a", attributes={"tenant.id": name}, resource={"env": env})
        for name in ("acme", "b", "c")
        for env in ("prod", "test")
    ]
    assert selected(tmp_path, spans, *OURS, "--where", "env=prod") == 1
    assert selected(tmp_path, spans, *OURS, "--where", "tenant.id=b") == 4


def test_a_trace_that_began_before_the_date_or_has_no_time_is_left_out(tmp_path):
    untimed = {"start_time": None, "end_time": None}
    spans = [
        flat("new", "a"),
        flat("old", "a", at=-DAY),
        flat("old", "b"),
        flat("no", "a") | untimed,
    ]
    assert selected(tmp_path, spans, *SINCE) == 1


def test_a_result_does_not_settle_on_the_selected_one_of_two_traces(tmp_path):
    spans = [
        flat(name, "a", attributes={"tenant.id": name, "eval.execution_id": "x"})
        for name in ("acme", "other")
    ]
    inputs = write_lines(tmp_path / "in.jsonl", [*spans, {"case_id": "c", "execution_id": "x"}])
    assert json.loads(run("stats", "--json", inputs, *OURS).stdout)["runs"] == []


def test_a_trace_outside_the_selection_cannot_be_exported(tmp_path):
    spans = write_lines(tmp_path / "s.jsonl", tenant("acme")[0] + tenant("zqother")[0])
    done = run("export", "zqother-0", spans, "-o", tmp_path / "t.html", *OURS)
    assert (done.exit_code, (tmp_path / "t.html").exists()) == (2, False)


def test_an_empty_selection_is_an_error(tmp_path):
    done = run("stats", write_lines(tmp_path / "s.jsonl", [flat("t", "a")]), *OURS)
    assert done.exit_code == 2
    assert "is selected: " in done.stderr


@pytest.mark.parametrize("target", ["trace:zqother-0", "case:zqother-case", "run:zqother-run"])
def test_notes_about_the_rest_are_left_out(target, tmp_path):
    spans, results = (a + b for a, b in zip(tenant("acme"), tenant("zqother"), strict=True))
    write_lines(tmp_path / "in" / "spans.jsonl", spans)
    write_lines(tmp_path / "in" / "results.jsonl", results)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "zq.md").write_text(f"# On zqother\n\n![](a.svg) [See]({target})")
    (tmp_path / "notes" / "a.svg").write_text("<svg><text>zqother's chart</text></svg>")
    (config := tmp_path / "spansite.toml").write_text('inputs = ["in"]\nnotes = "notes"')
    assert run("build", "--config", config, "-o", tmp_path / "all").exit_code == 0
    assert run("build", "--config", config, "-o", tmp_path / "ours", *OURS).exit_code == 0
    assert "On zqother" in text_of(tmp_path / "all")
    assert "zq" not in text_of(tmp_path / "ours")


def test_a_tenant_of_the_demo_sees_no_trace_of_another(tmp_path):
    lines = (DEMO_CONFIG.parent / "data" / "refunds.spans.jsonl").read_text("utf-8").splitlines()
    spans = list(map(json.loads, lines))
    owners = {s["trace_id"]: t for s in spans if (t := s.get("resource", {}).get("tenant.id"))}
    ours = min(owners.values())
    where = ("--where", f"tenant.id={ours}")
    assert (
        run("build", "--config", DEMO_CONFIG, "-o", tmp_path, "--show-content", *where).exit_code
        == 0
    )
    text = text_of(tmp_path)
    assert {owner for trace_id, owner in owners.items() if trace_id in text} == {ours}
    assert "aml-0" not in text
