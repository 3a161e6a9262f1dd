"""The page that `spansite export` writes, opened on its own."""

import json

from playwright.sync_api import expect
from sites import DEMO_CONFIG

import spansite

DEAD_LINKS = "links => links.filter(a => !document.getElementById(a.hash.slice(1))).length"


def test_it_works_from_disk_and_needs_nothing_else(visit, tmp_path):
    data, path = DEMO_CONFIG.parent / "data", tmp_path / "trace.html"
    rows = (data / "aml-candidate.results.jsonl").read_text("utf-8")
    failed = next(row for row in map(json.loads, rows.splitlines()) if not row["passed"])
    (tmp_path / "own.css").write_bytes(b"body {\r\n  margin: 3px;\r\n}\r\n")
    (config := tmp_path / "own.toml").write_text('css = "own.css"')
    spansite.export(failed["execution_id"], data, config=config, output=path, show_content=True)

    page, requests = visit(path.as_uri()), []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    expect(page.locator(".verdict")).to_contain_text(failed["case_id"])
    cause = page.locator(".finding a").first
    cause.click()
    expect(page.locator(".panel")).to_contain_text(cause.inner_text())
    assert page.evaluate("getComputedStyle(document.body).margin") == "3px"
    for row in page.get_by_role("treeitem").all():
        row.click()
        assert page.eval_on_selector_all("a", DEAD_LINKS) == 0
    assert [url.partition("#")[0] for url in requests] == [path.as_uri()]
