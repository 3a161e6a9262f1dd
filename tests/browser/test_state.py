"""The address and the page say the same thing, however the reader got there."""

import re

import pytest
from playwright.sync_api import expect
from sites import demo_trace, flat, write_lines

import spansite

SELECTED = "[role=treeitem][aria-selected=true]"


@pytest.fixture
def trace(demo):
    return demo_trace(demo, "baseline", "aml-007")


@pytest.fixture
def build(tmp_path):
    def build(*records):
        for n, each in enumerate(records):
            write_lines(tmp_path / f"in/{n}.jsonl", each)
        spansite.build(tmp_path / "in", output=tmp_path / "site")
        return (tmp_path / "site").as_uri()

    return build


def test_back_undoes_a_filter_set_after_a_jump_within_the_page(visit, demo):
    page = visit(f"{demo.as_uri()}/run/candidate.html")
    page.get_by_role("link", name="All cases").click()
    page.get_by_label("Filter by verdict").select_option("failed")
    page.wait_for_url(re.compile("verdict=failed"))
    page.go_back()
    expect(page.locator("#cases output")).to_have_text("1–25 of 66 rows")
    page.go_forward()
    expect(page.get_by_label("Filter by verdict")).to_have_value("failed")


def test_back_returns_to_the_span_that_the_page_opened_on(visit, trace):
    page = visit(trace)
    opened_on = page.locator(SELECTED).get_attribute("id")
    page.goto(f"{trace}#{page.get_by_role('treeitem').first.get_attribute('id')}")
    expect(page.locator(SELECTED)).to_contain_text("invoke_workflow")
    page.go_back()
    expect(page.locator(SELECTED)).to_have_id(opened_on)


@pytest.mark.parametrize("view", ["find=recall_hit", "replay=1"])
def test_a_copied_link_keeps_its_span(visit, trace, view):
    span = visit(trace).get_by_role("treeitem").filter(has_text="orchestrator").get_attribute("id")
    page = visit(f"{trace}?{view}#{span}")
    expect(page.locator(".toolbar output:not(:empty)")).to_have_count(1)
    expect(page.locator(SELECTED)).to_have_id(span)


def test_a_zoom_outside_the_trace_is_passed_over(visit, trace):
    page = visit(f"{trace}?zoom=90000000-99000000")
    page.locator(SELECTED).wait_for()
    expect(page.get_by_role("button", name="Zoom")).to_have_attribute("aria-pressed", "false")


def test_find_looks_only_at_words_that_are_shown(visit, trace):
    expect(visit(f"{trace}?find=warn").locator("[data-matches]")).to_have_text("0 found")


def test_enter_that_picks_a_chinese_word_does_not_leave_the_page(visit, demo):
    page = visit(f"{demo.as_uri()}/usage.html")
    box = page.get_by_role("search").get_by_role("searchbox")
    box.fill("aml-017")
    hit = page.locator(".hits a").first.element_handle()
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    assert hit.evaluate("hit => hit.isConnected")


def test_replay_does_not_show_an_unknown_cost_as_zero(visit, build):
    usage = {"gen_ai.request.model": "in-house", "gen_ai.usage.input_tokens": 7}
    site = build([flat("t", "s", name="model.call", attributes=usage)])
    page = visit(f"{site}/trace/t.html?replay=1")
    page.get_by_label("Step forward").click()
    expect(page.locator(".replay output")).to_have_text("1,000ms · 7 tokens")


def test_replay_marks_a_total_that_lacks_a_price(visit, build):
    def call(id_, parent, model):
        usage = {"gen_ai.request.model": model, "gen_ai.usage.input_tokens": 1000}
        return flat("t", id_, parent, name="model.call", attributes=usage)

    site = build([flat("t", "r"), call("a", "r", "gpt-4o"), call("b", "r", "in-house")])
    page = visit(f"{site}/trace/t.html?replay=1")
    page.get_by_label("Position in the recorded run").press("End")
    expect(page.locator(".replay output")).to_contain_text("2,000 tokens · ≥ $0.0025")


def test_a_count_of_no_errors_does_not_lead_to_every_trace(visit, build):
    page = visit(f"{build([flat('t', 's')])}/index.html")
    errors = page.locator(".stats li", has_text="Traces with an error")
    expect(errors.locator("b")).to_have_text("0")
    expect(errors.get_by_role("link")).to_have_count(0)


def test_a_score_named_as_another_column_sorts_apart_from_it(visit, build):
    spans = [flat(f"t{n}", "s", took=n + 1) for n in range(2)]
    results = [
        {"run": "r", "case_id": f"c{n}", "trace_id": f"t{n}", "scores": {"time": 1 - n}}
        for n in range(2)
    ]
    page = visit(f"{build(spans, results)}/run/r.html?sort=-time")
    expect(page.locator("#cases td.id")).to_have_text(["c1", "c0"])
    page.get_by_role("button", name="time", exact=True).click()
    expect(page.locator("#cases td.id")).to_have_text(["c0", "c1"])


def test_cases_by_run_are_found_by_their_verdicts(visit, build):
    results = [
        {"run": run, "case_id": f"c{n}", "passed": bool(n)} for run in "ab" for n in range(2)
    ]
    page = visit(f"{build(results)}/runs.html?q=failed")
    expect(page.locator("#grid td.id")).to_have_text(["c0"])
