"""Takes the README's picture from the demo in site_out. Run it with `make screenshot`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.chromium import launch

DOCS = Path(__file__).resolve().parent

with sync_playwright() as playwright:
    browser = launch(playwright)
    page = browser.new_page(viewport={"width": 1280, "height": 560}, device_scale_factor=1.5)
    page.goto((DOCS.parent / "site_out" / "index.html").as_uri())
    page.get_by_role("link", name="Recall fell to zero").click()
    page.locator(".panel").get_by_text("c17-").first.wait_for()
    page.mouse.move(0, 0)
    page.screenshot(path=DOCS / "screenshot.png")
    browser.close()
