"""Sites that are large, packed or full of text that looks like code."""

import json
import re

from playwright.sync_api import expect
from sites import flat, write_lines

import spansite

SELECTED = "[role=treeitem][aria-selected=true]"


def build(tmp_path, spans, results=(), settings=""):
    write_lines(tmp_path / "in/spans.jsonl", spans)
    if results:
        write_lines(tmp_path / "in/results.jsonl", results)
    (tmp_path / "spansite.toml").write_text(settings)
    site = tmp_path / "site"
    spansite.build(
        tmp_path / "in", output=site, show_content=True, config=tmp_path / "spansite.toml"
    )
    return site.as_uri()


def test_a_large_trace_draws_a_window_and_reaches_every_span(visit, tmp_path):
    spans = [flat("big", "root", took=3000)]
    for n in range(3000):
        parent = f"s{n - n % 10}" if n % 10 else "root"
        attributes = {"note": f"needle-{n}-{'hay ' * 100}"}
        spans.append(flat("big", f"s{n}", parent, f"step {n}", at=n, attributes=attributes))
    page = visit(f"{build(tmp_path, spans)}/go.html#big/s2345")
    expect(page.locator(SELECTED)).to_be_in_viewport()
    expect(page.locator(".panel")).to_contain_text("needle-2345-")
    assert page.get_by_role("treeitem").count() < 100
    page.keyboard.press("End")
    expect(page.locator(SELECTED)).to_contain_text("step 2999")
    page.get_by_role("tree").evaluate("tree => tree.scrollTop = 26 * 1001")
    expect(page.locator("#span-s1000")).to_be_in_viewport()
    page.get_by_label("Find in this trace").fill("needle-77-")
    expect(page.get_by_role("treeitem")).to_have_count(3)


def test_packed_pages_work_like_any_other(visit, tmp_path):
    spans = [flat(f"t{n}", "s", at=n, attributes={"execution_id": f"e/{n}"}) for n in range(200)]
    results = [
        {"run": f"r{n % 2}", "case_id": f"c{n // 2}", "execution_id": f"e/{n}", "passed": True}
        for n in range(200)
    ]
    page = visit(f"{build(tmp_path, spans, results, 'max_files = 100')}/go.html#e/41/s")
    expect(page.locator(SELECTED)).to_have_id("span-s")
    expect(page).to_have_title("c20 passed in r1 · spansite")
    assert "pack~" in page.url
    page.get_by_role("link", name="Next case").click()
    page.get_by_role("link", name="c21").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Case c21")


def test_a_long_table_loads_the_rest_when_asked(visit, tmp_path):
    spans = [flat(f"t{n}", "s", name=f"job {n}", at=n, took=1 + n % 977) for n in range(1500)]
    page = visit(f"{build(tmp_path, spans, settings='max_files = 100')}/traces.html")
    expect(page.locator("tbody tr").first).to_contain_text("job 1499")
    page.get_by_role("button", name="Time").click()
    expect(page.locator("tbody tr").first).to_contain_text("job 976")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("output")).to_have_text("26–50 of 1,500 rows")


def test_the_verdict_follows_the_selection_where_cases_share_a_trace(visit, tmp_path):
    spans = [flat("t", "run", took=9)]
    found = {"tool.name": "search", "output.value": "It takes 30 days."}
    for n in range(2):
        spans.append(flat("t", f"c{n}", "run", f"case {n}", at=n))
        spans.append(flat("t", f"tool{n}", f"c{n}", "tool.search", at=n, attributes=found))
    results = [
        {"case_id": f"q{n}", "trace_id": "t", "span_id": f"c{n}", "passed": False, "expected": text}
        for n, text in enumerate(["30 days", "a week"])
    ]
    page = visit(f"{build(tmp_path, spans, results)}/go.html#t/tool0")
    expect(page.locator(".verdict")).to_contain_text(re.compile("q0.*Generation", re.DOTALL))
    expect(page.locator(".panel mark")).to_have_text("30 days")
    page.keyboard.press("End")
    expect(page.locator(".verdict")).to_contain_text(re.compile("q1.*Retrieval", re.DOTALL))


def test_text_stays_text(visit, tmp_path):
    markup = "</script></template></div><img src=x onerror=alert(1)>{{ 7*7 }}\"'"
    markdown = f"**bold** ![a](https://example.com/a.png) [b](javascript:alert(1)) {markup}"
    messages = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": markdown}]}])
    attributes = {markup: markup, "gen_ai.output.messages": messages, "model": "=1+1"}
    spans = [flat(f"t{n}", markup, None, markup, attributes={"tool.version": n}) for n in range(2)]
    spans += [flat(f"t{n}", "m", markup, "model.call", attributes=attributes) for n in range(2)]
    results = [
        {"run": f"{n}{markup}", "case_id": "=cmd()", "trace_id": f"t{n}", "passed": False}
        for n in range(2)
    ]
    site = build(tmp_path, spans, results)
    page = visit(f"{site}/go.html#t0/m")
    expect(page.locator(".panel strong")).to_have_text("bold")
    expect(page.get_by_role("treeitem").first).to_contain_text(markup)
    expect(page.locator(".panel a:not([href^=https]), main img")).to_have_count(0)
    for path in (tmp_path / "site").rglob("*.html"):
        page.goto(path.as_uri())
        expect(page.locator("main img")).to_have_count(0)

    page.goto(f"{site}/runs.html")
    with page.expect_download() as download:
        page.get_by_label("Download grid as CSV").click()
    assert '"\'=cmd()"' in download.value.path().read_text("utf-8-sig")


def test_the_keys_work_under_a_footer_of_ones_own(visit, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/_colophon.html.jinja").write_text('<footer class="colophon">Ours</footer>')
    site = build(tmp_path, [flat("t", "s")], settings='templates = "own"')
    page = visit(f"{site}/trace/t.html")
    page.keyboard.press("c")
    expect(page.get_by_role("button", name="Critical path", pressed=True)).to_be_visible()
