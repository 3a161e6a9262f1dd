"""Helpers for tests of whole builds: write input, run a command, look at what it wrote."""

import html
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from click.testing import CliRunner

from spansite.cli import main

REPOSITORY = Path(__file__).parent.parent
DEMO_CONFIG = REPOSITORY / "fixtures" / "spansite.toml"
START = 1_790_000_000


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


def flat(trace, span, parent=None, name="agent.run", at=0, took=1, attributes=(), **more):
    """A span in the flat format. Times are seconds."""
    return {
        "trace_id": trace,
        "span_id": span,
        "parent_span_id": parent,
        "name": name,
        "start_time": round((START + at) * 1000),
        "end_time": round((START + at + took) * 1000),
        "attributes": dict(attributes),
    } | more


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def files_of(site):
    paths = sorted(path for path in site.rglob("*") if path.is_file())
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}


def text_of(site):
    """All that a visitor could read, file names included."""
    files = files_of(site).items()
    return html.unescape(
        "\n".join(f"{name}\n{data.decode(errors='replace')}" for name, data in files)
    )


def broken_links(site):
    """Links in markup and in page data that lead to no file, packed page or span."""
    files = {name: data.decode(errors="replace") for name, data in files_of(site).items()}
    for name, text in files.items():
        in_markup = re.findall(r'\s(?:href|src)="([^"]*)"', text) if name != "404.html" else []
        in_data = re.findall(
            r'[\[,:]\\?"((?:trace|case|run|compare|conversation|data)/[^"\\]+)', text
        )
        links = [(site / name, link) for link in in_markup] + [(site / "x", x) for x in in_data]
        for page, link in links:
            url = urlsplit(html.unescape(link))
            if url.scheme or not url.path:
                continue
            path = (page.parent / unquote(url.path)).resolve()
            target = files.get(path.relative_to(site.resolve()).as_posix())
            packed = parse_qs(url.query).get("page")
            if (
                target is None
                or (packed and f'data-page="{packed[0]}"' not in target)
                or (url.fragment and f'id="{unquote(url.fragment)}"' not in target)
            ):
                yield f"{name} -> {link}"


def demo_failure(run_name, case_id):
    """What the demo's harness recorded as really having gone wrong in a case."""
    failures = json.loads((REPOSITORY / "fixtures/agents/faults.json").read_text())["failures"]
    return next(each for each in failures if (each["run"], each["case_id"]) == (run_name, case_id))


def demo_trace(site, run_name, case_id):
    return f"{site.as_uri()}/trace/{demo_failure(run_name, case_id)['trace_id']}.html"
