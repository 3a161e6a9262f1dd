"""Lines up two sequences, of spans or of words."""

from collections.abc import Hashable, Iterator, Sequence


def stretches(
    before: Sequence[Hashable], after: Sequence[Hashable]
) -> Iterator[tuple[bool, slice, slice]]:
    """Runs of equal items, and the gaps between them. Unlike difflib, it is quick on repeats."""
    if before == after:
        yield True, slice(None), slice(None)
        return
    if set(before).isdisjoint(after):
        yield False, slice(None), slice(None)
        return
    from rapidfuzz.distance import Indel

    old = new = 0
    for tag, old_start, old_stop, new_start, new_stop in Indel.opcodes(before, after).as_list():
        if tag == "equal":
            if (old, new) != (old_start, new_start):
                yield False, slice(old, old_start), slice(new, new_start)
            yield True, slice(old_start, old_stop), slice(new_start, new_stop)
            old, new = old_stop, new_stop
    if (old, new) != (len(before), len(after)):
        yield False, slice(old, None), slice(new, None)
