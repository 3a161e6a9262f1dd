import re

import pytest
from playwright.sync_api import expect
from sites import demo_trace

SELECTED = "[role=treeitem][aria-selected=true]"


@pytest.fixture
def page(visit, demo):
    """The seven spans whose draft was cut off."""
    page = visit(demo_trace(demo, "baseline", "aml-007"))
    page.locator(SELECTED).wait_for()
    return page


def test_it_opens_on_the_span_that_the_finding_names(page):
    expect(page.locator(SELECTED)).to_contain_text("cut off")
    expect(page.locator(".panel")).to_contain_text("1,320 × $2.50 a million")
    expect(page.locator(".panel .assistant").last.get_by_role("heading").first).to_be_visible()
    page.locator(".panel").get_by_role("button", name="Raw").last.click()
    expect(page.locator(".panel .assistant").last).to_contain_text("## Report")


def test_the_tree_keys(page):
    for key, name in [
        ("Home", "invoke_workflow"),
        ("ArrowRight", "orchestrator"),
        ("ArrowDown", "chat"),
        ("E", "retrieve_evidence"),
        ("ArrowLeft", "orchestrator"),
        ("ArrowLeft", "orchestrator"),
        ("ArrowDown", "sar-drafter"),
        ("*", "sar-drafter"),
        ("ArrowUp", "assess_typology"),
        ("End", "cut off"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(SELECTED)).to_contain_text(name)
    page.keyboard.press("Enter")
    expect(page.locator(".panel")).to_be_focused()


def test_the_selection_is_in_the_address(page, visit):
    row = page.get_by_role("treeitem").filter(has_text="assess_typology")
    row.click()
    page.wait_for_url(re.compile(row.get_attribute("id")))
    expect(visit(page.url).locator(SELECTED)).to_contain_text("assess_typology")


def test_a_collapsed_ancestor_shows_the_trouble_below_it(page):
    mark = page.get_by_role("treeitem").filter(has_text="sar-drafter").get_by_text("cut off")
    expect(mark).to_be_hidden()
    page.get_by_role("button", name="Collapse all").click()
    expect(mark).to_be_visible()
    page.get_by_role("button", name="Next error").click()
    expect(page.locator(SELECTED)).to_contain_text("chat gpt-4o")
    page.get_by_role("button", name="Expand all").click()
    expect(page.get_by_role("treeitem")).to_have_count(7)


def test_find_looks_in_collapsed_data_and_keeps_ancestors(page):
    page.get_by_role("button", name="Collapse all").click()
    page.get_by_label("Find in this trace").fill("RECALL_HIT")
    expect(page.locator("[data-matches]")).to_have_text("1 of 1")
    names = [re.compile(name) for name in ("workflow", "orchestrator", "retrieve_evidence")]
    expect(page.get_by_role("treeitem")).to_have_text(names)
    expect(page.locator(".panel mark")).to_have_text("recall_hit")


def test_zooming_to_a_span_widens_its_bar(page):
    row = page.get_by_role("treeitem").filter(has_text="assess_typology")
    row.click()
    lane = row.locator("svg").bounding_box()
    assert row.locator("rect").bounding_box()["width"] < lane["width"] / 10
    page.get_by_role("button", name="Zoom").click()
    bar = row.locator("rect").evaluate("rect => rect.getBoundingClientRect().toJSON()")
    assert bar["width"] > lane["width"] * 0.8
    assert lane["x"] <= bar["x"] < lane["x"] + lane["width"] / 10


def test_dragging_on_the_axis_zooms(page):
    axis = page.locator(".ticks").bounding_box()
    page.mouse.move(axis["x"] + axis["width"] / 2, axis["y"] + 5)
    page.mouse.down()
    page.mouse.move(axis["x"] + axis["width"] + 20, axis["y"] + 5)
    page.mouse.up()
    expect(page.locator(".ticks span").first).to_have_text(re.compile(r"^1,[78]\d\dms"))


def test_replay_adds_up_to_the_trace(page):
    page.get_by_role("button", name="Replay").click()
    spent = page.locator(".replay output")
    expect(spent).to_contain_text(" 0 tokens")
    expect(page.locator(".dimmed")).to_have_count(6)
    for _ in range(3):
        page.get_by_label("Step forward").click()
    expect(spent).to_contain_text("508 tokens")
    page.get_by_label("Position in the recorded run").fill("11")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(spent).to_contain_text("2,368 tokens · $0.0106")
    expect(page.locator(".dimmed")).to_have_count(0)


def test_the_transcript_says_each_message_once(page):
    page.get_by_role("button", name="Transcript").click()
    cards = page.locator(".transcript .item")
    expect(cards.filter(has_text="I will search")).to_have_count(1)
    expect(cards.filter(has_text="← retrieve_evidence")).to_have_count(1)


def test_twenty_spans_fit_and_the_critical_path_says_it_is_inferred(visit, demo):
    page = visit(demo_trace(demo, "refunds", "refund-02"))
    tree, row = page.get_by_role("tree"), page.get_by_role("treeitem").first
    assert tree.bounding_box()["height"] >= 20 * row.bounding_box()["height"]
    page.get_by_role("button", name="Critical path").click()
    expect(page.get_by_text("The critical path is inferred")).to_be_visible()
    expect(page.locator(".dimmed", has_text="approval.wait")).to_have_count(0)
    expect(page.locator(".breakdown")).to_contain_text("approval wait 44.5 s")


def test_a_default_build_says_what_is_withheld_and_how_to_show_it(visit, withheld_demo):
    panel = visit(demo_trace(withheld_demo, "baseline", "aml-007")).locator(".panel")
    expect(panel).to_contain_text(
        re.compile(r"gen_ai.output.messages\s*withheld, \d,\d+ characters")
    )
    expect(panel).to_contain_text("--show-content")
