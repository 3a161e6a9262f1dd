"""The answer of `check` as Markdown, short enough for a pull request's comment."""

import re
from urllib.parse import quote

import jinja2

from ..publish.gate import Checked
from ..publish.views import Link

# With these, the summary stays below the 65,536 characters that GitHub takes.
MOST = {"runs": 10, "gates": 30, "cases": 20}
_LONGEST_NAME = 60
_LONGEST_URL = 400


def markdown_of(checked: Checked, base_url: str) -> str:
    home = quote(base_url.rstrip("/"), safe=":/%") + "/"

    def url(href: str) -> str:
        return home + href if base_url and href and len(home + href) <= _LONGEST_URL else ""

    def link(to: Link) -> str:
        return f"[{_cell(to.text)}]({url(to.href)})" if url(to.href) else _cell(to.text)

    loader = jinja2.PackageLoader("spansite.templates", "")
    environment = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"code": _code, "cell": _cell, "link": link, "url": url}
    return environment.get_template("check.md.jinja").render(checked=checked, most=MOST)


def _code(text: str) -> str:
    """Only in a code span does GitHub leave mentions, addresses and issue numbers as text."""
    text = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def _cell(text: str) -> str:
    return _code(text).replace("|", r"\|")
