"""The difference between two published texts, word by word."""

import re
from typing import Literal

from ..analyse.alignment import stretches

Edit = tuple[Literal["same", "del", "ins"], str]

LONGEST_COMPARED = 8000
_CONTEXT_WORDS = 10
# Two texts that differ still share the odd "the". Keeping it would shred both into confetti.
_COINCIDENCE_CHARACTERS = 12
_WORDS = re.compile(r"\n|[^\W\u3000-\u9fff]+ ?|. ?")
_BLANK_LINES = re.compile(r"\n\s*\n")


def word_edits(before: str, after: str) -> list[Edit]:
    old, new = (
        _WORDS.findall(_BLANK_LINES.sub("\n", text[:LONGEST_COMPARED])) for text in (before, after)
    )
    edits: list[Edit] = []
    removed = added = ""
    found = list(stretches(old, new))
    for at, (is_same, olds, news) in enumerate(found):
        text = "".join(old[olds])
        is_inside = 0 < at < len(found) - 1 and len(text) < _COINCIDENCE_CHARACTERS
        if is_same and not is_inside:
            edits += [("del", removed), ("ins", added), ("same", _shortened(old[olds]))]
            removed = added = ""
        else:
            removed, added = removed + text, added + "".join(new[news])
    edits += [("del", removed), ("ins", added)]
    if max(len(before), len(after)) > LONGEST_COMPARED:
        edits.append(("same", " … (only the start is compared)"))
    return [edit for edit in edits if edit[1]]


def _shortened(words: list[str]) -> str:
    if len(words) > 3 * _CONTEXT_WORDS:
        words[_CONTEXT_WORDS:-_CONTEXT_WORDS] = [" … "]
    return "".join(words)
