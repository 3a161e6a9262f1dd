"""Whatever goes wrong in a reader becomes a problem here, so that readers need no guards."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ..model.problems import Problem
from .format import Unreadable
from .limits import too_deep

T = TypeVar("T")

FAULTS = (
    Unreadable,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    MemoryError,
)
"""What reading a record of the wrong shape can raise."""

LONGEST_DETAIL = 200


def bad_record(fault: Exception, where: str = "") -> Problem:
    """Describe a fault. `where` places it within its record; the caller adds file and line."""
    reason = _explain(fault)
    detail = reason.detail[:LONGEST_DETAIL]
    return Problem(
        name="bad_record",
        severity="error",
        message=reason.message,
        detail=f"{detail} ({where})".lstrip() if where else detail,
        advice=reason.advice or "Fix it, or skip it with --keep-going.",
        line=reason.line,
    )


def _explain(fault: Exception) -> Unreadable:
    if isinstance(fault, Unreadable):
        return fault
    if isinstance(fault, RecursionError):
        return too_deep()
    if isinstance(fault, MemoryError):
        return Unreadable("A record does not fit in memory", advice="Write it as JSON Lines.")
    if isinstance(fault, KeyError):
        return Unreadable("A required field is missing", str(fault))
    return Unreadable("A field holds the wrong kind of value", str(fault))


def each_span(
    entries: Iterable[Any], read: Callable[..., T], *context: object
) -> Iterator[T | Problem]:
    """Call `read(entry, *context)` for each span of a batch. A bad one costs only itself."""
    if isinstance(entries, str | dict):
        raise Unreadable("The spans are not in a list")
    for number, entry in enumerate(entries, 1):
        try:
            yield read(entry, *context)
        except FAULTS as fault:
            yield bad_record(fault, f"span {number} of its batch")
