"""What was said and found in a span, in one shape for every dialect."""

from typing import Literal

from msgspec import Struct


class Part(Struct, frozen=True):
    """`text` is prose, a call's arguments, its result, or an image's URL or `data:` URI."""

    type: Literal["text", "reasoning", "tool_call", "tool_result", "image", "other"]
    text: str = ""
    name: str = ""
    call_id: str = ""


class Message(Struct, frozen=True):
    """Hashable, so that history which is sent again on each call is stored once."""

    role: Literal["system", "user", "assistant", "tool"]
    parts: tuple[Part, ...]


class Document(Struct, frozen=True):
    id: str = ""
    score: float | None = None
    text: str = ""


class Content(Struct, frozen=True):
    """`input` and `output` hold what is no conversation: a tool's arguments and result, a query.

    Structured values are JSON text. `keys` names the attributes that all this was read from.
    """

    input_messages: tuple[Message, ...] = ()
    output_messages: tuple[Message, ...] = ()
    input: str = ""
    output: str = ""
    input_documents: tuple[Document, ...] = ()
    documents: tuple[Document, ...] = ()
    keys: frozenset[str] = frozenset()
