"""Markdown as HTML. Raw HTML is never let through, and no image is fetched from elsewhere."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore

# Past this a message is data, not prose, and some inputs make the parser slow.
LONGEST_PARSED = 20_000
_MARKUP = re.compile(r"\*\*|\*\S.*\*|`|\]\(|^\s*(?:#{1,6} |[-*+>] |\d+[.)] |\|)", re.MULTILINE)
_MAY_OPEN_BLOCK = re.compile(r"[\s\d#>+~_|-]|```|\*[\s*]*(?:\s|$)")


def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.core.ruler.push("no_styles", _drop_styles)
    return markdown


def _drop_styles(state: "StateCore") -> None:
    """A table's alignment is a style attribute, which the content security policy refuses."""
    for token in state.tokens:
        token.attrs.pop("style", None)


@cache
def _message_parser() -> "MarkdownIt":
    markdown = parser().disable(["image", "reference", "entity"])
    markdown.options["breaks"] = True
    markdown.validateLink = lambda url: url.startswith(("https://", "http://"))  # type: ignore[method-assign]
    return markdown


def message_html(text: str) -> str:
    """Empty if the text has no markup, and so reads the same raw."""
    if len(text) > LONGEST_PARSED or not _MARKUP.search(text):
        return ""
    markdown = _message_parser()
    # Looking for blocks is most of the work, and many messages are one paragraph.
    is_paragraph = "\n" not in text and not _MAY_OPEN_BLOCK.match(text)
    html: str = f"<p>{markdown.renderInline(text)}</p>" if is_paragraph else markdown.render(text)
    return html
