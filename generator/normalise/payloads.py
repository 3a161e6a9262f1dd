"""A span's content fields as values: decoded, unflattened, and read in part if they are torn."""

from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ..model.spans import Attributes, Event, RawSpan
from .index import Source
from .meanings import DETAIL_EVENTS, REDACTED
from .values import decoded, encoded

_DEEPEST_KEY = 16


def attributes_of(span: RawSpan) -> Attributes:
    """The span's attributes, with those that the conventions let it put on an event."""
    if span.events and (details := [e for e in span.events if e.name in DETAIL_EVENTS]):
        return {k: v for event in details for k, v in event.attributes.items()} | span.attributes
    return span.attributes


def unparsed(
    attributes: Attributes, keys: tuple[str, ...], events: Sequence[Event], named: Container[str]
) -> str:
    """These attributes and the named events, as one text."""
    if len(keys) == 1 and not events and type(text := attributes[keys[0]]) is str:
        return "" if text == REDACTED else text
    values = [*map(attributes.get, keys), *(e.attributes for e in events if e.name in named)]
    return "\n".join([encoded(value) for value in values if value not in (None, "", REDACTED)])


def value_of(attributes: Attributes, source: Source) -> Any:
    keys, depth = source
    return unflattened(attributes, keys, depth) if depth else decoded(attributes[keys[0]])


def whole_part(value: Any) -> Any:
    """What can be read of JSON that an attribute length limit has cut short; else None."""
    if type(value) is str and value[:2] in ("[{", '{"', "[["):
        with suppress(ValueError, TypeError):
            return from_json(value, allow_partial="trailing-strings")
    return None


def unflattened(attributes: Attributes, keys: tuple[str, ...], depth: int) -> Any:
    """The value that dotted keys spell, less their first `depth` steps. Indexes make lists."""
    root = _Branch()
    top: dict[str, Any] = {"": root}
    branches = [(top, "")]
    for key in keys:
        *path, leaf = key.split(".", _DEEPEST_KEY)[depth:]
        node = root
        for step in path:
            if type(node.get(step)) is not _Branch:
                node[step] = _Branch()
                branches.append((node, step))
            node = node[step]
        node.setdefault(leaf, attributes[key])
    for parent, step in reversed(branches):
        branch = parent[step]
        if all(map(str.isdecimal, branch)):
            # Shorter indexes first, which is numeric order without converting them.
            parent[step] = [branch[index] for index in sorted(sorted(branch), key=len)]
        else:
            parent[step] = dict(branch)
    return top[""]


class _Branch(dict[str, Any]):
    """Tells a level that keys made from an attribute's own object, which must not be changed."""
