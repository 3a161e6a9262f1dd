"""Pages in Chromium, against a bare HTML file of twenty rows from the same server."""

import gzip
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from tests.chromium import launch

from .builds import Row
from .measure import Bench

OPENINGS = 31
_HOSTS = count()
BARE = (
    "<!doctype html><title>bare</title><link rel=icon href=data:,>"
    + "<div>A row of text</div>" * 20
)

# The rows are in the HTML, so the first paint with content has them.
PAINTED = """() => new Promise(done => new PerformanceObserver(seen => {
  for (const paint of seen.getEntriesByName("first-contentful-paint")) done(paint.startTime);
}).observe({type: "paint", buffered: true}))"""
TRANSFERRED = """() => ["navigation", "resource"]
  .flatMap(type => performance.getEntriesByType(type))
  .reduce((sum, each) => sum + each.encodedBodySize, 0)"""


class Gzipped(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = self.translate_path(self.path)
        body = _gzipped(path)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab that closes does not say goodbye.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


@cache
def _gzipped(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), 6)


def pages(bench: Bench) -> Iterator[Row]:
    (bench.folder / "bare.html").write_text(BARE)
    sites = {
        spans: bench.site(bench.workload(1000 if spans == 20 else 1, spans))
        for spans in (20, 5000, 50_000)
    }
    table = bench.site(bench.workload(50_000)) / "traces.html"
    with _browsing(bench.folder) as (browser, url):
        traces = {spans: url(min(site.glob("trace/*"))) for spans, site in sites.items()}
        targets = {f"a trace of {spans:,} spans": address for spans, address in traces.items()}
        targets["the table of 50,000 traces"] = url(table)
        targets["the overview of 50,000 traces"] = url(table.with_name("index.html"))
        for name, address in targets.items():
            yield f"Cold open of {name}", _cold(browser, address, url(bench.folder / "bare.html"))
        yield from _in_a_trace(browser, traces[50_000])
        yield from _in_a_table(browser, url(table))


def features(bench: Bench) -> Iterator[Row]:
    """Each control once it has its data, on a trace of 5,000 spans and a site of 10,000 traces."""
    large, many = bench.workload(2, 5000), bench.workload(10_000)
    bench.build(large, "--show-content")
    trace, site = min(large.glob("site/trace/*")), bench.site(many)
    toggles = {
        name: [_click(f"[data-do={control}]")] * 4
        for name, control in {
            "Next error": "trouble",
            "Critical path": "critical",
            "Zoom": "zoom",
            "Transcript": "transcript",
            "Start replay": "replay",
        }.items()
    }
    steps = [_click("[data-do=replay]"), *[_click("[data-step='1']")] * 5]
    searches = [_type(".search input", word) for word in ("case-01", "timeout", "nothing")]
    filters = [_type("[name=q]", word) for word in ("case-01", "failed", "")]
    downloads = [_click(".grid [data-csv]")] * 3
    rates = [_type("#rate", step) for step in "135"]
    with _browsing(bench.folder) as (browser, url):
        for path, inputs, actions in (
            (trace, "[data-find]", toggles | {"Step through a replay": steps}),
            (site / "index.html", ".search input", {"Search the site": searches}),
            (site / "run/candidate.html", "[name=q]", {"Filter a run's cases": filters}),
            (site / "traces.html", "[name=q]", {"Download all traces as CSV": downloads}),
            (site / "sampling.html", "#rate", {"Move the sampling rate": rates}),
        ):
            with _fresh(browser, url(path)) as page:
                page.locator(inputs).first.focus()
                page.wait_for_timeout(3000)
                yield from _work(page, actions)


@contextmanager
def _browsing(folder: Path) -> Iterator[tuple[Browser, Callable[[Path], str]]]:
    """A browser, and the address at which it finds each file of the folder."""
    handler = partial(Gzipped, directory=str(folder))
    with sync_playwright() as playwright, ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        yield launch(playwright), lambda path: f"{origin}/{path.relative_to(folder)}"
        server.shutdown()


def _click(selector: str) -> str:
    return f"document.querySelector({selector!r}).click()"


def _type(selector: str, text: str) -> str:
    typed = f"Object.assign(document.querySelector({selector!r}), {{value: {text!r}}})"
    return f"void {typed}.dispatchEvent(new Event('input', {{bubbles: true}}))"


@contextmanager
def _fresh(browser: Browser, address: str) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.goto(address, wait_until="commit")
        yield page


def _cold(browser: Browser, address: str, bare: str) -> str:
    with _fresh(browser, address) as page:
        page.wait_for_load_state("networkidle")
        size = page.evaluate(TRANSFERRED)

        def painted(target: str) -> float:
            """A host name that is new to the browser has no cache, connection or process."""
            page.goto("about:blank")
            page.wait_for_timeout(500)
            host = f"site{next(_HOSTS)}.localhost"
            page.goto(target.replace("127.0.0.1", host), wait_until="commit")
            page.wait_for_timeout(300)  # Asking sooner would compete with the page.
            return float(page.evaluate(PAINTED))

        pairs = [(painted(bare), painted(address)) for _ in range(OPENINGS)]
    plain, took = (median(times) for times in zip(*pairs, strict=True))
    ratio = f"{took / plain:.1f} × bare ({took:.0f} ms; bare {plain:.0f} ms)"
    return f"{ratio}; {size / 1000:,.0f} KB in all"


def _work(page: Page, actions: dict[str, list[str]]) -> Iterator[Row]:
    """The main thread's CPU time for each of several scripts, to the end of the next frames."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(float(m["value"]) for m in metrics if m["name"] == "TaskDuration")

    for name, scripts in actions.items():
        times = []
        for script in scripts:
            before = busy()
            page.evaluate(script)
            page.wait_for_timeout(300)
            times.append((busy() - before) * 1000)
        yield name, f"{median(times):.0f} ms, at worst {max(times):.0f} ms"


def _in_a_trace(browser: Browser, address: str) -> Iterator[Row]:
    def press(key: str) -> str:
        event = f"new KeyboardEvent('keydown', {{key: '{key}', bubbles: true, cancelable: true}})"
        return f"void document.querySelector('[role=tree]').dispatchEvent({event})"

    with _fresh(browser, address) as page:
        page.locator(".panel h2").wait_for(timeout=60_000)
        page.get_by_label("Find in this trace").fill("planner")
        page.locator("[data-matches]", has_text="of").wait_for(timeout=60_000)
        page.get_by_label("Find in this trace").fill("")
        page.wait_for_timeout(1000)
        words = ["timeout", "refund", "gpt-4o-mini", "writer", "nothing", ""]
        yield from _work(
            page,
            {
                "Collapse and expand all of 50,000 spans": [press(key) for key in "-+-+-+"],
                "Select in 50,000 spans": [press(key) for key in ("End", "ArrowUp", "Home") * 2],
                "Find in 50,000 spans": [_type("[data-find]", word) for word in words],
            },
        )


def _in_a_table(browser: Browser, address: str) -> Iterator[Row]:
    with _fresh(browser, f"{address}?q=invoke") as page:
        page.locator("tbody tr").first.wait_for(timeout=60_000)
        page.wait_for_timeout(2000)
        keys = ["cost", "time", "case", "tokens", "status", "cost"]
        words = ["case-01", "timeout", "writer", "nothing", ""]
        yield from _work(
            page,
            {
                "Sort 50,000 traces": [_click(f"[data-key={key}]") for key in keys],
                "Filter 50,000 traces": [_type("[name=q]", word) for word in words],
            },
        )
