import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from chromium import launch
from playwright.sync_api import sync_playwright

DESKTOP = {"width": 1440, "height": 900}
SUB_PATH = "/reports/pr-7"


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Opens an address. Any console error, failed request or outside request fails the test."""
    faults, contexts = [], []

    def open_(url, **options):
        context = browser.new_context(**{"viewport": DESKTOP} | options)
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(15_000)
        origin = "file://" if url.startswith("file:") else "/".join(url.split("/")[:3])

        def check(request):
            if not request.url.startswith((origin, "data:", "blob:")):
                faults.append(f"outside request: {request.url}")

        page.on("request", check)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not faults


class UnderSubPath(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        is_inside = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH) if is_inside else "/absent")

    def log_message(self, *_):
        pass


@pytest.fixture(params=["from disk", "over HTTP under a sub-path"])
def demo_url(request, demo):
    if request.param == "from disk":
        yield demo.as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(UnderSubPath, directory=demo)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        server.shutdown()
