"""Every kind of page, held to axe-core in both themes and to a phone's width."""

import pytest
from playwright.sync_api import expect
from sites import REPOSITORY

AXE = REPOSITORY / "node_modules/axe-core/axe.min.js"
PHONE = {"width": 390, "height": 844}


def one_of_each(site):
    """The pages at the root, and the largest page of each folder."""
    folders = sorted({path.parent for path in site.glob("*/*.html")})
    largest = [max(f.glob("*.html"), key=lambda p: (p.stat().st_size, p)) for f in folders]
    assert {"trace", "case", "run", "compare", "conversation", "note"} == {f.name for f in folders}
    return [path.as_uri() for path in (*sorted(site.glob("*.html")), *largest)]


def violations(page):
    page.wait_for_timeout(50)
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({preload: false})")["violations"]
    return [(page.url.split("/site/")[1], v["id"], v["nodes"][0]["html"][:160]) for v in found]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_violation(visit, demo, theme):
    page, found = visit(demo.as_uri() + "/index.html", color_scheme=theme), []
    for url in one_of_each(demo):
        page.goto(url)
        found += violations(page)
    assert not found


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_violation_with_everything_open(visit, withheld_demo, demo, theme):
    for site in (demo, withheld_demo):
        url = next(url for url in one_of_each(site) if "/trace/" in url)
        page = visit(f"{url}?critical=1&replay=1&find=tool", color_scheme=theme)
        page.locator(".panel h2").wait_for()
        page.get_by_role("search").get_by_role("searchbox").fill("aml")
        page.locator(".hits a").first.wait_for()
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert not violations(page)
        page.goto(f"{url}?transcript=1")
        assert not violations(page)


def test_each_page_fits_a_phone_and_says_what_is_planned(visit, demo):
    page = visit(demo.as_uri() + "/index.html", viewport=PHONE)
    for url in one_of_each(demo):
        page.goto(url)
        expect(page.locator("body > footer")).to_contain_text("collector is planned, not live")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], url
        if not url.endswith("404.html"):
            expect(page.locator(".masthead")).to_contain_text("Synthetic data")
