"""Results find their traces. A join that could go two ways is reported, never guessed."""

import re
from collections.abc import Iterable, Mapping

from ..model.dataset import Entry
from ..model.problems import Problem
from ..model.results import Result
from ..model.runs import Attempt

_HEX_ID = re.compile(r"(?:0x|tr-)?([0-9a-f-]{15,36})", re.IGNORECASE)


def canonical(id_: str) -> str:
    """Tools spell one binary id in upper case, with a prefix, with dashes, or unpadded."""
    match = _HEX_ID.fullmatch(id_)
    return match[1].replace("-", "").lower().lstrip("0") if match else id_


def join(results: Iterable[Result], traces: Mapping[str, Entry]) -> list[Attempt]:
    by_execution: dict[str, list[Entry]] = {}
    for entry in traces.values():
        for execution_id in entry.executions:
            by_execution.setdefault(execution_id, []).append(entry)
    by_id = {canonical(trace_id): entry for trace_id, entry in traces.items()}

    def attempt(result: Result) -> Attempt:
        named = traces.get(result.trace_id) or by_id.get(canonical(result.trace_id))
        carriers = by_execution.get(result.execution_id, [])
        if named and (not carriers or result.execution_id in named.executions):
            return Attempt(result, named.id, result.span_id)
        if len(carriers) == 1 and not named:
            return Attempt(result, carriers[0].id, result.span_id)
        if carriers:
            return Attempt(result, unlinked="ambiguous")
        names_a_trace = result.execution_id or result.trace_id
        return Attempt(result, unlinked="unmatched" if names_a_trace else "")

    return [attempt(result) for result in results]


_UNLINKED = {
    "unmatched": (
        "A result names a trace or span that is not in the input",
        "Add the trace files, and flush the exporter before the eval exits.",
    ),
    "ambiguous": (
        "A result's ids fit more than one trace, so it is linked to none",
        "Give each execution its own id, and set it on the root span.",
    ),
}


def unlinked(attempt: Attempt) -> Problem:
    message, advice = _UNLINKED[attempt.unlinked]
    result = attempt.result
    case = "" if result.case_is_content else f"case {result.case_id}"
    return Problem(f"{attempt.unlinked}_result", message, advice, path=result.path, detail=case)
