import json
import random
import re
import tempfile
from pathlib import Path

import pytest
from sites import DEMO_CONFIG, REPOSITORY, broken_links, flat, run, text_of, write_lines
from spans import span, trace

import spansite
from spansite.analyse.audit.sensitive import sensitive_values
from spansite.analyse.audit.tally import MOST_EXAMPLES, ResultRef
from spansite.analyse.columns import columns_of
from spansite.pipeline import batches
from spansite.pipeline.gather import gather
from spansite.pipeline.job import job_for
from spansite.pipeline.study import library_for, study
from spansite.publish.checklist import ITEMS
from spansite.publish.measures import MEASURES, quality_figures
from spansite.sensitive import Scrubber

BROKEN = json.loads((REPOSITORY / "fixtures/agents/faults.json").read_text())["broken"]
CARD = "4111 1111 1111 1111"
DAY = 86_400
CALL = {"model": "gpt-4o", "input_tokens": 10, "output_tokens": 2}


def report_of(*inputs, config=None):
    job = job_for(inputs, {"config": config})
    with tempfile.TemporaryDirectory() as scratch:
        return study(library_for(job, gather(job, Path(scratch), skip=[])))[0]


@pytest.fixture(scope="module")
def demo_report():
    return report_of(config=DEMO_CONFIG)


@pytest.fixture
def audit(tmp_path):
    def of(*spans, results=(), settings=""):
        files = {"spans.jsonl": spans, "results.jsonl": results}
        inputs = [write_lines(tmp_path / name, rows) for name, rows in files.items() if rows]
        (tmp_path / "s.toml").write_text(settings)
        return report_of(*inputs, config=tmp_path / "s.toml").audit

    return of


def causes(audit, name):
    return {why: cause.count for why, cause in audit.tallies[name].causes.items()}


def root(trace_id="t", attributes=(), name="job", **more):
    return flat(trace_id, "r", name=name, attributes=attributes, **more)


def child(name, attributes=(), id_=None, parent="r", **more):
    return flat("t", id_ or name, parent, name, attributes=attributes, **more)


def on(service, worker="1"):
    return {"resource": {"service.name": service, "service.instance.id": worker}}


def asking(tool, call_id="", **more):
    part = {"type": "tool_call", "name": tool, "id": call_id}
    answer = json.dumps([{"role": "assistant", "parts": [part]}])
    return child("model.call", {"gen_ai.output.messages": answer}, id_="asker", **more)


@pytest.mark.parametrize("name", MEASURES)
def test_each_figure_finds_what_the_demo_broke_and_nothing_else(demo_report, name):
    runs = demo_report.dataset.runs
    found = {
        runs[e.run].attempts[e.place].result.case_id if isinstance(e, ResultRef) else e.span_id
        for cause in demo_report.audit.tallies[name].causes.values()
        for e in cause.examples
    }
    faults = [fault for fault in BROKEN if fault["quality"] == name]
    assert found == {id_ for fault in faults for id_ in fault["span_ids"] or [fault["case_id"]]}
    assert demo_report.audit.tallies[name].measured


def test_the_page_links_to_each_broken_span_and_shows_no_value(demo):
    page = (demo / "quality.html").read_text()
    assert all(f"#span-{id_}" in page for fault in BROKEN for id_ in fault["span_ids"])
    assert "card number in customer.note" in page
    assert CARD not in page


def test_figures_do_not_depend_on_how_the_work_is_cut(demo_report, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 30_000)
    again, first = report_of(config=DEMO_CONFIG).audit, demo_report.audit
    assert again.tallies == first.tallies
    assert {k: (a.uses, a.size, a.distinct) for k, a in again.cardinality.attributes.items()} == {
        k: (a.uses, a.size, a.distinct) for k, a in first.cardinality.attributes.items()
    }


def test_stats_carries_the_figures(tmp_path):
    spans = write_lines(tmp_path / "s.jsonl", [root(), child("step", parent="gone")])
    quality = json.loads(run("stats", "--json", spans).stdout)["quality"]
    assert quality["parent_child_validity"] == {
        "numerator": 0, "denominator": 1, "value": 0, "target": 1, "status": "fail"
    }  # fmt: skip
    assert quality["sensitive_values"]["status"] == "pass"
    assert quality["error_coverage"]["status"] == "not applicable"
    assert quality["error_coverage"]["value"] is None
    assert "parent-child validity 0%, off target" in run("stats", spans).stdout


@pytest.mark.parametrize(("steps", "status"), [(100, "fail"), (101, "pass")])
def test_completeness_must_be_above_99_percent(audit, steps, status):
    spans = [child("step", {"a": 1} if n else {}, id_=f"s{n}") for n in range(steps)]
    found = audit(root(), *spans, settings='quality.expect = {step = ["a"]}')
    figure = quality_figures(found)["completeness"]
    assert (figure.numerator, figure.denominator, figure.status) == (steps - 1, steps, status)


def test_users_state_their_own_expectations(audit):
    settings = '[quality]\nexpect = {"j*" = ["team", "order.*"]}\nexpect_spans = ["job", "log.*"]'
    found = audit(root(attributes={"order.id": 1}), settings=settings)
    assert found.tallies["completeness"].measured == 4
    assert causes(found, "completeness") == {"no team": 1, "no span named log.*": 1}


def test_a_call_recorded_twice_is_judged_once(audit):
    outer = child("model.call", CALL | {"prompt.version": "1", "input": "hi"})
    found = audit(root(), outer, child("model.chat", CALL, parent="model.call"))
    for name in ("replay_readiness", "cost_attribution"):
        assert (found.tallies[name].measured, causes(found, name)) == (1, {})


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"input.value": "hi"}, {}),
        ({"input.ref": "s3://b/k"}, {}),
        ({"input.value": "__REDACTED__"}, {"no input": 1}),
        ({}, {"no input": 1}),
    ],
)
def test_replay_needs_an_input_and_may_inherit_the_prompt_version(audit, attributes, expected):
    found = audit(root(attributes={"prompt.version": "3"}), child("model.call", CALL | attributes))
    assert causes(found, "replay_readiness") == expected


LINK = {"links": [{"trace_id": "t", "span_id": "r"}]}
WAIT = child("queue.wait")
RUN = {"run.id": "run-1"}
FAILED = {"case_id": "c", "trace_id": "t", "passed": False}
DECIDED = {"sampling.decision": "keep"}

# fmt: off
CHECKLIST = [
    ("single_root", "pass", [root(), child("a")]),
    ("single_root", "fail", [root(), child("a", parent=None)]),
    ("model_spans", "pass", [root(name="agent.run", attributes=CALL), child("model.call", CALL)]),
    ("model_spans", "fail", [root(name="agent.run", attributes=CALL)]),
    ("model_spans", "not applicable", [root()]),
    ("tool_spans", "pass", [root(), asking("find"), child("tool.find")]),
    ("tool_spans", "pass", [root(), asking("x", "c1"), child("tool.y", {"tool.call.id": "c1"})]),
    ("tool_spans", "fail", [root(), asking("find"), child("model.call", at=2)]),
    ("tool_spans", "cannot be told from files", [root(), asking("final_result")]),
    ("policy_spans", "pass", [root(), child("policy.check"), child("tool.pay", {"risk": "high"})]),
    ("policy_spans", "fail", [root(), child("tool.pay", {"risk": "HIGH"})]),
    ("policy_spans", "fail", [root(attributes={"policy.decision": "allow"})]),
    ("queue_wait", "pass", [root(), WAIT, child("tool.a", parent="queue.wait", at=1)]),
    ("queue_wait", "fail", [root(), WAIT, child("tool.a", parent="queue.wait")]),
    ("queue_wait", "fail", [root(kind="consumer")]),
    ("services", "pass", [root(**on("a")), child("b", **on("b"))]),
    ("services", "pass", [root("t", RUN, **on("a")), root("u", RUN, at=1, **on("b"), **LINK)]),
    ("services", "fail", [root("t", RUN, **on("a")), root("u", RUN, at=1, **on("b"))]),
    ("workers", "pass", [root(**on("a")), child("b", **on("a", "2"))]),
    ("workers", "fail", [root("t", RUN, **on("a")), root("u", RUN, at=1, **on("a", "2"))]),
    ("callbacks", "pass", [root(), root("u", name="POST /webhook", **LINK)]),
    ("callbacks", "fail", [root(), root("u", name="POST /webhook")]),
    ("versions", "pass", [root(), child("tool.a", {"tool.version": "1"})]),
    ("versions", "fail", [root(), child("policy.check")]),
    ("private_input", "pass", [root(), child("tool.a", {"tool.args_hash": "ab12"})]),
    ("private_input", "fail", [root(), child("tool.a", {"tool.args": "{\"a\": 1}"})]),
    ("sampling_decisions", "pass", [root(attributes=DECIDED)]),
    ("sampling_decisions", "fail", [root(attributes=DECIDED), root("u")]),
    ("sampling_decisions", "cannot be told from files", [root()]),
    ("failures_kept", "pass", [root()]),
    ("failures_kept", "fail", [root("u")]),
    ("export_loss", "pass", [root()]),
    ("export_loss", "fail", [root("u")]),
    ("export_loss", "fail", [root(), child("a", parent="gone")]),
    ("tenancy", "pass", [root(attributes={"tenant.id": "a", "environment": "prod"})]),
    ("tenancy", "fail", [root(attributes={"tenant.id": "a"})]),
    ("retention", "pass", [root(), root("u", at=30 * DAY)]),
    ("retention", "fail", [root(), root("u", at=30 * DAY + 1)]),
]
# fmt: on


@pytest.mark.parametrize(("name", "status", "spans"), CHECKLIST)
def test_checklist(audit, name, status, spans):
    found = audit(*spans, results=[FAILED], settings="quality.retention_days = 30")
    assert ITEMS[name].status(found.tallies[name]) == status


def test_every_item_is_seen_to_pass_and_to_fail():
    for status in ("pass", "fail"):
        assert {name for name, seen, _ in CHECKLIST if seen == status} == set(ITEMS)


def test_a_run_id_shared_by_a_whole_batch_is_no_lost_context(audit):
    alike = audit(*(root(f"t{n}", RUN, **on("a")) for n in range(3)))
    executions = audit(*(root(n, RUN | {"execution_id": n}, name=n, **on(n)) for n in "abc"))
    assert alike.tallies["propagation"].measured == executions.tallies["propagation"].measured == 0


def test_linkage_goes_both_ways(audit):
    session = {"session.id": "s"}
    spans = root("t", session), root("turn", session), root("hook", **LINK), root("stray")
    lost = root("lost", session | {"execution_id": "e"})
    found = audit(*spans, lost, results=[FAILED, {"case_id": "d", "passed": True}])
    assert causes(found, "results_linked") == {"it names no trace": 1}
    [cause] = found.tallies["traces_linked"].causes.values()
    assert {example.trace_id for example in cause.examples} == {"stray", "lost"}


def test_results_alone_are_unlinked_only_if_they_name_a_trace(audit):
    plain = quality_figures(audit(results=[{"case_id": "c", "passed": True}]))
    assert plain["results_linked"].status == "not applicable"
    assert quality_figures(audit(results=[FAILED]))["results_linked"].value == 0


def test_sensitive_values_are_found_everywhere_and_published_nowhere(audit, tmp_path):
    mail = "kim@example.com"
    leaky = root(
        name=f"write to {mail}",
        attributes={"db.password": "hunter", "n": 4111111111111111, "all": [mail], mail: mail},
        status={"code": "error", "message": CARD},
        events=[{"name": mail, "attributes": {"note": CARD}}],
        links=[{"trace_id": "u", "span_id": "r", "attributes": {"to": mail}}],
        resource={"owner": mail},
    )
    sibling = child("a", resource={"owner": mail})
    found = audit(leaky, sibling, results=[FAILED | {"output": CARD, "tags": {"who": mail}}])
    assert causes(found, "sensitive_values") == dict.fromkeys(
        [
            "e-mail in span name", "password in db.password", "card number in n", "e-mail in all",
            "e-mail in an attribute's name", "e-mail in [e-mail]", "card number in status message",
            "e-mail in event name", "card number in event note", "e-mail in link to",
            "e-mail in resource owner", "card number in result output", "e-mail in result who",
        ],
        1,
    )  # fmt: skip
    site = tmp_path / "site"
    spansite.build(*tmp_path.glob("*.jsonl"), output=site, show_content=True)
    assert not re.search(f"{mail}|{CARD}|hunter|4111111111111111", text_of(site))


@pytest.mark.parametrize("patterns", [[], [r"^ACC\d+$"], [r"ACC\d+"]])
def test_scanning_values_together_finds_what_scanning_each_does(patterns):
    pieces = [CARD, "span_id", "password:", "password=s3cret99", "a@b.co", "://u:", "0.", "ACC12"]
    pieces += ["call_", "+44 20 7946 0958", "\\", "%40", "Bearer", '"', "账户", "\ud800", "12", ""]
    chance, scrubber = random.Random(1), Scrubber(patterns)
    for _ in range(200):
        values = ["".join(chance.choices(pieces, k=chance.randint(1, 2))) for _ in range(3)]
        spans = [span(f"s{n}", attributes={"k": value}) for n, value in enumerate(values)]
        found = sensitive_values(columns_of([trace(*spans)], []), scrubber, patterns)
        assert len(list(found)) == sum(len(scrubber.kinds_in("k", value)) for value in values)


def test_a_number_too_large_to_pack_is_still_measured():
    _, column = columns_of([trace(span("s", attributes={"n": 10**30}))], [])
    assert column.encoded == [str(10**30).encode()]


def test_a_common_cause_is_cut_short_but_hides_no_rare_one(tmp_path):
    tools = [child("tool.a", id_=f"s{n}") for n in range(MOST_EXAMPLES + 20)]
    drifted = child("model.call", {"gen_ai.system": "openai", "gen_ai.new.thing": 1}, at=5)
    site = tmp_path / "site"
    spansite.build(write_lines(tmp_path / "s.jsonl", [root(), *tools, drifted]), output=site)
    page = (site / "quality.html").read_text()
    assert page.count('"no input, no tool version"') == MOST_EXAMPLES
    assert '"no input, no model, no prompt version"' in page
    assert f"the first {MOST_EXAMPLES} of each cause" in page
    drift = page.partition('data-name="drift"')[2].partition("</table>")[0]
    assert re.search(r"(?s)gen_ai.new.thing.*unknown.*gen_ai.system.*gen_ai.provider.name", drift)
    assert not list(broken_links(site))
