"""Retrieved documents, from the shapes of the conventions, OpenInference and the frameworks."""

from typing import Any

from ..model.content import Document
from .parts import first, first_value, opened
from .values import SAFE_SHAPES, readable, to_number, to_object, to_text

_LISTS = ("documents", "results", "nodes", "matches", "hits", "output")
_WRAPPERS = ("document", "kwargs", "node")
_IDS = ("id", "id_", "doc_id", "document_id", "slug")
_SCORES = ("score", "relevance_score", "similarity")
_TEXTS = ("content", "page_content", "pageContent", "text")


def documents_in(value: Any, loose: bool) -> tuple[Document, ...]:
    """The documents in `value`. Unless `loose`, it is empty if any item is not plainly one."""
    if type(value) is dict:
        value = first_value(value, *_LISTS) or [value]
    items = value if type(value) is list else [value]
    documents = [_document(item, loose) for item in items]
    return tuple(filter(None, documents)) if all(documents) else ()


def holds_only_documents(value: Any) -> bool:
    """False if the documents have more in them, such as metadata."""
    if type(value) is not list:
        return False
    keys = (key for item in value if type(item) is dict for key in opened(item, *_WRAPPERS))
    return all(key in _IDS + _SCORES + _TEXTS for key in keys)


def _document(item: Any, loose: bool) -> Document | None:
    if type(item) is dict:
        item = opened(item, *_WRAPPERS)
        fields = (to_object(item.get("metadata")) or {}) | {
            key: value for key, value in item.items() if value is not None
        }
        name, text = to_text(first_value(fields, *_IDS)) or "", first(fields, *_TEXTS)
        score = to_number(first_value(fields, *_SCORES))
        if text or (name and (loose or score is not None)):
            return Document(name, score, text)
    if not loose:
        return None
    text = readable(item)
    return Document(id=text) if SAFE_SHAPES["token"].fullmatch(text) else Document(text=text)
