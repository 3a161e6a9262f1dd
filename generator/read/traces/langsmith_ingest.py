"""What the LangSmith SDK sends: a run is posted when it starts, and patched when it ends."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..faults import FAULTS, bad_record
from ..format import Item, Origin, Record
from .langsmith import span_of
from .stores import present

NAME = "LangSmith operations"

OPERATIONS = ("post", "patch")


def recognises(record: Record) -> bool:
    """One operation, or the body of a batch request."""
    if record.get("operation") in OPERATIONS:
        return "id" in record
    batches = [record[key] for key in OPERATIONS if isinstance(record.get(key), list)]
    return any("dotted_order" in run or "run_type" in run for runs in batches for run in runs[:1])


def read(rows: Iterable[tuple[int, Record]], origin: Origin) -> Iterator[Item]:
    runs: dict[str, tuple[int, Record]] = {}
    for line, row in rows:
        try:
            for operation, update in _operations(row):
                first_line, run = runs.get(update["id"], (line, {}))
                merged = _merge(run, update) if operation == "patch" else _merge(update, run)
                runs[update["id"]] = first_line, merged
        except FAULTS as fault:
            yield replace(bad_record(fault), line=line)
    for line, run in runs.values():
        try:
            yield span_of(run)
        except FAULTS as fault:
            yield replace(bad_record(fault), line=line)


def _operations(row: Record) -> list[tuple[str, Record]]:
    if "operation" in row:
        return [(row["operation"], {key: row[key] for key in row if key != "operation"})]
    return [(operation, run) for operation in OPERATIONS for run in row.get(operation) or ()]


def _merge(post: Record, patch: Record) -> Record:
    before, after = post.get("extra") or {}, patch.get("extra") or {}
    metadata = (before.get("metadata") or {}) | (after.get("metadata") or {})
    return post | present(patch) | {"extra": before | after | {"metadata": metadata}}
