"""Secrets and personal data in the source, by kind and attribute. No value leaves this module."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...sensitive import Scrubber
from ...sensitive.keys import sensitive_key
from ..columns import Column
from .tally import Miss

# Texts are scanned many at once, and one by one only if that finds something.
_TEXTS_AT_ONCE = 64
_BETWEEN = "\n\0\n"
_ANCHOR = re.compile(r"(?<!\[)\^|\$|\\[Az]")


def sensitive_values(
    columns: Iterable[Column], scrubber: Scrubber, patterns: Sequence[str]
) -> Iterator[Miss]:
    """One miss for each kind in each value."""
    is_anchored = any(map(_ANCHOR.search, patterns))  # Such a pattern needs a value on its own.
    for column in columns:
        one_by_one = is_anchored or sensitive_key(column.key)
        suspects = column.distinct if one_by_one else _suspects(column, scrubber)
        found = {
            encoded: sorted(kinds)
            for encoded in suspects
            if (kinds := scrubber.kinds_in(column.key, column.distinct[encoded]))
        }
        for kind in sorted(scrubber.kinds(column.key)):
            yield from ((holder, f"{kind} in an attribute's name") for holder in column.holders)
        if found:
            place = "" if column.place in ("span", "field") else f"{column.place} "
            where = place + scrubber.scrub(column.name)
            for encoded, holder in zip(column.encoded, column.holders, strict=True):
                for kind in found.get(encoded, ()):
                    yield holder, f"{kind} in {where}"


def _suspects(column: Column, scrubber: Scrubber) -> Iterator[bytes]:
    values = column.distinct
    texts = list(values)
    if not column.is_text:
        texts = [encoded for encoded, value in values.items() if type(value) in (str, int)]
        yield from values.keys() - texts
    for at in range(0, len(texts), _TEXTS_AT_ONCE):
        some = texts[at : at + _TEXTS_AT_ONCE]
        if scrubber.kinds(_BETWEEN.join(map(str, map(values.__getitem__, some)))):
            yield from some
