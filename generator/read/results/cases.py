"""What can be settled only once all of a run's cases are read: their ids and their tags."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...model.problems import Problem
from ...model.results import Result
from ...model.spans import RawSpan
from ..faults import FAULTS, bad_record
from ..format import Item
from ..traces.fields import free_id
from .cells import as_name, as_text
from .names import is_code, is_name

T = TypeVar("T")

_LONGEST_TAG = 64


@dataclass(slots=True)
class Draft:
    """A result whose `case_id` is the tool's name for the case, or empty if it has none.

    `identity` is the content that tells it from cases of the same name, most telling first.
    """

    result: Result
    identity: tuple[str, ...] = ()
    metadata: Any = field(default_factory=dict)


def read_cases(
    cases: Iterable[T], read: Callable[[T], Iterable[RawSpan | Problem | Draft]]
) -> Iterator[Item]:
    """Read one run: spans as they come, then the results. A bad case costs only itself."""
    drafts = []
    for number, case in enumerate(cases, 1):
        try:
            for item in read(case):
                if isinstance(item, Draft):
                    drafts.append(item)
                else:
                    yield item
        except FAULTS as fault:
            yield bad_record(fault, f"case {number}")
    ids = case_ids([(draft.result.case_id, *draft.identity) for draft in drafts])
    for draft, case_id in zip(drafts, ids, strict=True):
        result = draft.result
        result.case_is_content = case_id != result.case_id or not is_name(case_id, result.input)
        result.case_id = case_id or "unnamed"
    _spread_metadata(drafts)
    yield from (draft.result for draft in drafts)


def case_ids(cases: list[tuple[str, ...]]) -> list[str]:
    """For each case, as few of its leading parts as tell it from the others.

    Unlike a position, this pairs across runs whatever their order. Equal cases are repeats.
    """
    sharing: defaultdict[tuple[str, ...], int] = defaultdict(int)
    for parts in set(cases):
        for count in range(1, len(parts) + 1):
            sharing[parts[:count]] += 1

    def shortest(parts: tuple[str, ...]) -> tuple[str, ...]:
        starts = (parts[:count] for count in range(1, len(parts)))
        return next((start for start in starts if any(start) and sharing[start] == 1), parts)

    return [": ".join(filter(None, shortest(parts))) for parts in cases]


def _spread_metadata(drafts: list[Draft]) -> None:
    """Metadata may name the case's trace or put it in a group. The rest of it is content."""
    tag_keys = _grouping_keys(drafts)
    for draft in drafts:
        result, rest = draft.result, draft.metadata
        if isinstance(rest, dict):
            rest = dict(rest)
            if not result.trace_id:
                result.execution_id = as_name(rest.pop("execution_id", None))
                result.trace_id = free_id(as_name(rest.pop("trace_id", None)))
            tags = {key: as_name(rest.pop(key)) for key in draft.metadata if key in tag_keys}
            result.tags |= {key: value for key, value in tags.items() if value}
        if rest:
            result.extra["metadata"] = as_text(rest)


def _grouping_keys(drafts: list[Draft]) -> set[str]:
    """Keys whose short values several cases share. One case's own details are not tags."""
    values: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for draft in drafts:
        for key, value in draft.metadata.items() if isinstance(draft.metadata, dict) else ():
            values[key][draft.result.case_id] = as_name(value)
    return {
        key
        for key, by_case in values.items()
        if is_code(key)
        and key not in ("execution_id", "trace_id")
        and 2 * len(set(by_case.values())) <= len(by_case)
        and all(len(value) <= _LONGEST_TAG for value in by_case.values())
    }


def filled(**content: Any) -> dict[str, str]:
    """The given values as text, without the empty ones."""
    return {name: as_text(value) for name, value in content.items() if value}
