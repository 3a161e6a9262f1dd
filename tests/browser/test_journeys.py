"""The ways that a visitor goes through the demo."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect
from sites import demo_failure, demo_trace

SELECTED = "[role=treeitem][aria-selected=true]"


def test_from_a_failed_case_to_its_span_and_back(visit, demo_url):
    page = visit(f"{demo_url}/run/candidate.html?verdict=failed")
    page.locator("#cases tr", has_text="aml-017").get_by_role("link", name="0.00").click()
    span_id = demo_failure("candidate", "aml-017")["span_id"]
    expect(page.locator(SELECTED)).to_have_id(f"span-{span_id}")
    expect(page.locator(".verdict")).to_contain_text("0 of 2 expected documents returned")
    expect(page.locator(".panel")).to_contain_text("2 expected documents not returned here")

    rows = page.get_by_role("treeitem")
    orchestrator = rows.filter(has_text="orchestrator")
    orchestrator.click(position={"x": 38, "y": 13})
    expect(rows).to_have_count(4)
    expect(orchestrator).to_have_attribute("aria-expanded", "false")
    page.keyboard.press("ArrowRight")
    expect(rows).to_have_count(7)
    page.keyboard.press("ArrowLeft")
    expect(rows).to_have_count(4)
    orchestrator.click(position={"x": 38, "y": 13})
    expect(rows).to_have_count(7)

    page.locator(".verdict").get_by_role("link", name="aml-017").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Case aml-017")
    expect(page.locator(".diff .first")).to_contain_text("retrieve_evidence")
    page.get_by_role("link", name="candidate").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Run candidate")


@pytest.mark.parametrize("case", ["aml-017", "aml-037", "aml-046"])
def test_the_span_behind_a_regression_is_one_click_from_the_overview(visit, demo, case):
    page = visit(f"{demo.as_uri()}/index.html")
    page.locator("tr", has_text=re.compile(f"regressed\\s+{case}")).locator("a").last.click()
    expect(page.locator(SELECTED)).to_have_id(f"span-{demo_failure('candidate', case)['span_id']}")


def test_a_truncated_case_links_to_the_call_that_was_cut_off_even_if_it_passed(visit, demo):
    page = visit(f"{demo.as_uri()}/run/candidate.html?verdict=passed&signal=cut+off")
    page.locator("#cases").get_by_role("link", name="chat gpt-4o").first.click()
    expect(page.locator(SELECTED)).to_contain_text("cut off")
    expect(page.locator(".panel")).to_contain_text("Cut off at 540 tokens")


def test_go_opens_a_trace_at_a_span(visit, demo_url):
    failure = demo_failure("refunds", "refund-02")
    page = visit(f"{demo_url}/go.html#{failure['trace_id'].upper()}/{failure['span_id']}")
    expect(page.locator(SELECTED)).to_contain_text("denied")
    page.goto(f"{demo_url}/go.html#nothing")
    expect(page.get_by_role("status")).to_contain_text("no one trace with the id “nothing”")


def test_previous_and_next_walk_the_run(visit, demo):
    page = visit(demo_trace(demo, "candidate", "aml-017"))
    page.get_by_role("link", name="Next case").click()
    expect(page.locator(".verdict")).to_contain_text("aml-018 in candidate")
    page.locator(SELECTED).wait_for()
    page.keyboard.press("[")
    expect(page.locator(".verdict")).to_contain_text("aml-017 in candidate")


def test_without_javascript_the_tree_and_summaries_read(visit, demo):
    page = visit(demo_trace(demo, "baseline", "aml-007"), java_script_enabled=False)
    expect(page.get_by_role("treeitem")).to_have_count(7)
    last = page.get_by_role("treeitem").last
    expect(last).to_be_visible()
    expect(last).to_have_text(re.compile(r"chat gpt-4o\s*cut off.*1,860\s*\$0\.0087", re.DOTALL))
    expect(page.get_by_role("button", name="Collapse all")).to_be_hidden()
    page.get_by_role("link", name="baseline").click()
    expect(page.locator(".stats")).to_contain_text("68.2%")


def test_the_table_keeps_its_state_in_the_address(visit, demo_url):
    page = visit(f"{demo_url}/traces.html")
    page.get_by_label("Filter by truncated").select_option("yes")
    page.get_by_label("Filter by verdict").select_option("failed")
    page.get_by_label("Filter by model").select_option("gpt-4o")
    page.get_by_label("Filter by text").fill("candidate")
    page.get_by_role("button", name="Tokens").click()
    page.wait_for_url(re.compile("sort=-tokens"))
    expect(page.locator("tbody tr")).to_have_count(5)
    shown = page.locator("tbody").inner_text()
    tokens = page.locator("tbody td:nth-last-child(2)").all_inner_texts()
    assert tokens == sorted(tokens, reverse=True)
    expect(visit(page.url).locator("tbody")).to_have_text(shown, use_inner_text=True)


def test_every_count_on_a_run_page_leads_to_that_many_cases(visit, demo):
    page = visit(f"{demo.as_uri()}/run/candidate.html")
    counted = page.locator("td.number a[href*='#cases'], .legend a").evaluate_all(
        "links => links.map(a => [a.href, Number(a.textContent.match(/\\d+/))])"
    )
    counted += page.locator(".histogram a").evaluate_all(
        "links => links.map(a => "
        "[new URL(a.href.baseVal, location).href, Number(a.ariaLabel.split(': ')[1])])"
    )
    assert len(counted) > 25
    for href, count in counted:
        page.goto(href)
        expect(page.locator("#cases tbody tr")).to_have_count(min(count, 25))
        expect(page.locator("#cases output")).to_contain_text(f"{count} matching")


def test_search_finds_cases_ids_span_names_and_errors(visit, demo_url):
    page = visit(f"{demo_url}/usage.html")
    page.locator(".hits").wait_for(state="attached")
    page.keyboard.press("/")
    box, hits = page.get_by_role("search").get_by_role("searchbox"), page.locator(".hits a")
    expect(box).to_be_focused()
    trace_id = demo_failure("candidate", "aml-017")["trace_id"]
    for sought, found in [(trace_id, "aml-017"), ("approval.wait", "POST"), ("timeout", "in ")]:
        box.fill(sought)
        expect(hits.first).to_contain_text(found)
    box.fill("aml-017")
    box.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Case aml-017")


def test_a_conversation_says_each_message_once(visit, demo):
    page = visit(f"{demo.as_uri()}/conversations.html")
    page.locator("tbody a").first.click()
    page.locator(".item.user").first.wait_for()
    said = page.locator(".item.user").all_inner_texts()
    assert len(said) == len(set(said)) == page.locator(".turn").count() > 1


def test_a_link_between_traces_is_followed_both_ways(visit, demo):
    page = visit(f"{demo.as_uri()}/traces.html?q=webhooks")
    page.locator("tbody a").first.click()
    page.get_by_role("link", name="Links to").click()
    page.locator(".panel").get_by_role("link", name="From trace").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("webhooks")


def test_a_table_downloads_what_its_filter_leaves(visit, demo):
    page = visit(f"{demo.as_uri()}/run/candidate.html?stage=retrieval")
    with page.expect_download() as download:
        page.get_by_label("Download cases as CSV").click()
    head, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert head[:3] == ["Case", "Verdict", "recall"]
    assert [row[1] for row in rows] == ["failed"] * 8
    time, cost = (float(rows[0][head.index(name)]) for name in ("Time (ms)", "Cost (USD)"))
    expect(page.locator("#cases tbody tr").first).to_contain_text(f"{time / 1000:.1f} s${cost:.4f}")


def test_a_short_table_downloads_figures_that_add_up(visit, demo):
    page = visit(f"{demo.as_uri()}/usage.html")
    with page.expect_download() as download:
        page.get_by_label("Download model as CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    figures = json.loads((demo / "summary.json").read_text())
    assert sum(int(row["Calls"]) for row in rows) == figures["model_calls"]
    assert (
        sum(int(row["Tokens"]) for row in rows)
        == figures["input_tokens"] + figures["output_tokens"]
    )
    assert any(row["Cost (USD)"].startswith("≥ $") for row in rows)  # One call has no price.


def test_question_mark_lists_the_keys(visit, demo):
    page = visit(demo_trace(demo, "candidate", "aml-017"))
    page.locator(SELECTED).wait_for()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Critical path")


def test_the_sampling_rate_moves_the_figures_and_is_in_the_address(visit, demo):
    page = visit(f"{demo.as_uri()}/sampling.html")
    page.locator("#decisions tbody tr").first.wait_for()
    page.get_by_role("slider").press("End")
    expect(page.locator(".stats:visible")).to_contain_text("100% of 152")
    page.wait_for_url(re.compile("rate=100"))
    expect(visit(page.url).locator(".stats:visible")).to_contain_text("100% of 152")
