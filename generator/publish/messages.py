"""Conversations and documents, as the span panel and the transcript show them."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from msgspec import Struct

from ..model.content import Document, Message, Part
from . import formats
from .markdown import message_html
from .screen import Screen, Text

_LONGEST_REMEMBERED = 10_000


class PartView(Struct, omit_defaults=True, gc=False):
    type: str
    text: Text = ""
    name: str = ""
    call: str = ""
    image: str = ""
    html: str = ""  # The text as Markdown, where that differs.


class MessageView(Struct, gc=False):
    role: str
    parts: list[PartView]
    source: int  # The row, or the turn, where it first appears.


class DocumentView(Struct, omit_defaults=True, gc=False):
    id: Text
    score: str = ""
    text: Text = ""
    is_expected: bool = False


def message_views(
    messages: Sequence[Message], sources: Sequence[int], screen: Screen
) -> list[MessageView]:
    """A tool's result is given the name of the call that it answers."""
    parts = (part for message in messages for part in message.parts)
    tools = {part.call_id: part.name for part in parts if part.call_id and part.name}

    def view(part: Part) -> PartView:
        draw = _resent_part if len(part.text) <= _LONGEST_REMEMBERED else _part
        return draw(part, part.name or tools.get(part.call_id, ""), screen)

    return [
        MessageView(message.role, list(map(view, message.parts)), source)
        for message, source in zip(messages, sources, strict=True)
    ]


def _part(part: Part, name: str, screen: Screen) -> PartView:
    if part.type in ("text", "reasoning"):
        text = screen.content(part.text)
        return PartView(part.type, text, html=message_html(text) if isinstance(text, str) else "")
    if part.type != "image":
        return PartView(
            part.type, screen.payload(part.text), screen.name(name), screen.name(part.call_id)
        )
    if image := screen.image(part.text):
        return PartView("image", image=image)
    is_inline = part.text.startswith("data:")
    return PartView(
        "image", formats.size(len(part.text)) if is_inline else screen.content(part.text)
    )


# System prompts and history come back in trace after trace.
_resent_part = lru_cache(maxsize=4096)(_part)


def document_views(
    documents: Sequence[Document], expected: Collection[str], screen: Screen
) -> list[DocumentView]:
    return [
        DocumentView(
            screen.document_id(document.id),
            "" if document.score is None else formats.number(document.score),
            screen.content(document.text),
            document.id in expected,
        )
        for document in documents
    ]
