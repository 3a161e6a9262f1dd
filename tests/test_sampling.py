import html
import json
import re

import pytest
from sites import DEMO_CONFIG, broken_links, files_of, flat, run, text_of, write_lines
from spans import span, trace

import spansite
from spansite.analyse.cardinality import MOST_ATTRIBUTES, Cardinality
from spansite.analyse.columns import columns_of
from spansite.analyse.sampling import draw_of, fnv1a
from spansite.normalise import Vocabulary

HEX_ID = "5b8efff798038103d269b633813fc60c"


def build(folder, spans, results=(), settings="", sample=False):
    inputs = [write_lines(folder / "spans.jsonl", spans)]
    if results:
        inputs.append(write_lines(folder / "results.jsonl", results))
    (folder / "s.toml").write_text(settings)
    spansite.build(*inputs, output=folder / "site", config=folder / "s.toml", sample=sample)
    return folder / "site"


def rows_of(site):
    """The decisions' tags and cells, by the trace's public id."""
    page = (site / "sampling.html").read_text()
    data = json.loads(re.search(r'<script type="application/json">(.*?)</script>', page)[1])
    return {
        words: (tags, [cell[0] for cell in cells]) for cells, tags, words in data["rows"]["items"]
    }


def pages_of(site):
    return {path.stem for path in site.glob("trace/*.html")}


def test_a_binary_id_is_hashed_as_the_collector_does():
    assert fnv1a(b"default-hash-seed" + bytes.fromhex(HEX_ID)) == 0x95F176D291B1D3F7
    assert draw_of(HEX_ID) == pytest.approx(0x95F176D291B1D3F7 / 2**64)


def test_numbered_ids_are_picked_at_the_rate():
    assert sum(draw_of(f"t-{n}") <= 0.05 for n in range(4000)) == pytest.approx(200, abs=40)


def test_each_rule_keeps_its_trace_and_no_other(tmp_path):
    spans = [
        flat("plain", "r", took=30, attributes={"cost.usd": 0.1, "tool.risk": "low"}),
        flat("error", "r", status="error"),
        flat("failed-eval", "r"),
        flat("truncated", "r", name="model.call", attributes={"finish_reason": "length"}),
        flat("slow", "r", took=31),
        flat("costly", "r", attributes={"cost.usd": 0.11}),
        flat("denied", "r", name="policy.check", attributes={"decision": "deny"}),
        flat("guardrail", "r", events=[{"name": "security.prompt_injection"}]),
        flat("high-risk-tool", "r", name="tool.pay", attributes={"tool.risk": "Payment"}),
    ]
    results = [
        {"case_id": "a", "trace_id": "failed-eval", "passed": False},
        {"case_id": "b", "trace_id": "plain", "passed": True},
    ]
    site = build(tmp_path, spans, results, "sampling.rate = 0", sample=True)
    reasons = {id_: cells[2].replace(" ", "-") for id_, (_, cells) in rows_of(site).items()}
    assert reasons.pop("plain") == "unremarkable"
    assert reasons == {each["trace_id"]: each["trace_id"] for each in spans[1:]}
    assert pages_of(site) == set(reasons)


def test_the_page_agrees_with_what_is_kept_and_what_head_sampling_loses(tmp_path):
    ids = [f"t{n}" for n in range(60)]
    spans = [flat(id_, "r", status="error" if n < 10 else "ok") for n, id_ in enumerate(ids)]
    site = build(tmp_path, spans, settings="sampling.rate = 0.25", sample=True)
    kept = {*ids[:10], *(id_ for id_ in ids if draw_of(id_) <= 0.25)}
    lost = {id_ for id_ in ids[:10] if draw_of(id_) > len(kept) / 60}
    rows = rows_of(site)
    assert pages_of(site) == kept == {i for i, (tags, _) in rows.items() if "decision=kept" in tags}
    assert lost == {id_ for id_, (tags, _) in rows.items() if "head-loses=25%" in tags}
    for id_ in ids[10:]:
        assert (float(rows[id_][1][3].rstrip("%")) <= 25) == (id_ in kept)
    shown = (site / "sampling.html").read_text().partition('data-percent="25">')[2]
    traces, spans_kept, _, failures = re.findall(r">([^<]+)</[ab]>", shown)[:4]
    assert (traces, spans_kept, failures) == (str(len(kept)), str(len(kept)), str(len(lost)))


def test_nothing_published_depends_on_the_scrubbed_part_of_an_id(tmp_path):
    sites = [
        files_of(build(tmp_path / name, [flat(f"chat {name}@example.com", "r")]))
        for name in ("ann", "bob")
    ]
    assert sites[0] == sites[1]


def test_a_sampled_site_keeps_its_totals_and_links(tmp_path, withheld_demo):
    site = tmp_path / "site"
    printed = run("build", "--config", DEMO_CONFIG, "--sample", "-o", site).stdout
    dropped = len(pages_of(withheld_demo) - pages_of(site))
    assert 0 < dropped < len(pages_of(withheld_demo))
    assert f"Sampled out {dropped} traces" in printed
    assert (site / "summary.json").read_bytes() == (withheld_demo / "summary.json").read_bytes()
    assert not list(broken_links(site))
    assert "Nothing was dropped" in (withheld_demo / "sampling.html").read_text()
    assert "sampled at 5%" in (site / "sampling.html").read_text()


def test_a_result_whose_trace_was_sampled_out_says_so(tmp_path):
    results = [{"case_id": "a", "trace_id": "t", "passed": True}]
    site = build(tmp_path, [flat("t", "r")], results, "sampling.rate = 0", sample=True)
    assert not pages_of(site)
    assert "sampled out" in (site / "case/a.html").read_text()
    assert not list(broken_links(site))


def test_the_collector_config_follows_the_settings_and_the_input(tmp_path):
    odd = 'a"\n- <b>${env:HOME}'
    settings = f"[sampling]\nrate = 0.07\nslow_seconds = 2\nhigh_risk = [{json.dumps(odd)}]"
    spans = [flat("t", "r", name="tool.a", took=95, attributes={"tool_risk_level": "low"})]
    site = build(tmp_path, spans, settings=settings)
    page = (site / "sampling.html").read_text()
    lines = [line.strip() for line in html.unescape(page).splitlines()]
    assert {
        "decision_wait: 110s",
        "threshold_ms: 2000",
        'key: "tool_risk_level"',
        r'values: ["a\" - <b>$${env:HOME}"]',
    } <= set(lines)
    assert "sampling_percentage: 7.0<" in page
    assert "<b>$" not in page
    assert "Failed evals" in text_of(site)


def measured(*batches):
    """Each batch is a list of spans' attributes."""
    whole, vocabulary = Cardinality(), Vocabulary({})
    for batch in batches:
        spans = [span(f"s{n}", attributes=each) for n, each in enumerate(batch)]
        part = Cardinality()
        part.count(columns_of([trace(*spans)], []), vocabulary)
        whole.absorb(part)
    return whole


def test_few_values_are_counted_and_many_estimated():
    batches = [
        [{"few": n % 7, "many": f"id-{at + n}"} for n in range(4000)] for at in (0, 2000, 4000)
    ]
    few, many = (measured(*batches).attributes["span", key] for key in ("few", "many"))
    assert (few.distinct, few.is_estimate, few.uses, few.size) == (7, False, 12_000, 5 * 12_000)
    assert many.is_estimate
    assert many.distinct == pytest.approx(8000, rel=0.1)


def test_advice_fits_the_attribute():
    spans = [
        {"user.id": "u", "llm.input_messages.0.message.content": "hi", "blob": "x" * 300}
        | {"score": n / 7, "order": f"o{n}", "session.id": f"s{n}", "region": "eu"}
        for n in range(100)
    ]
    assert {name: a.advice for (_, name), a in measured(spans).attributes.items()} == {
        "span name": "rename",
        "user.id": "hash",
        "llm.input_messages.N.message.content": "drop",
        "blob": "drop",
        "score": "bucket",
        "order": "hash",
        "session.id": "no_label",
        "region": "",
    }


def test_names_past_the_limit_are_left_out_and_that_is_known():
    found = measured([{f"key{n}": 1 for n in range(MOST_ATTRIBUTES + 1)}])
    assert (len(found.attributes), found.is_cut_short) == (MOST_ATTRIBUTES, True)
