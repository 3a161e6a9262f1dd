"""Langfuse's scores, apart from their traces: from its API or its exports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from ...model.problems import Problem
from ...model.results import Result
from ..format import Item, Origin, Record
from ..traces.fields import camel_case, free_id
from ..traces.langfuse import Score, score_of
from .cells import verdict_of
from .names import run_name
from .rows import Row, each_row

NAME = "Langfuse scores"

_DATA_TYPES = ("NUMERIC", "BOOLEAN", "CATEGORICAL", "TEXT", "CORRECTION")

NO_TRACE = Problem(
    "score_without_trace",
    "Langfuse scores that name no trace are left out",
    "Scores of sessions and experiments are not read. From the API, ask for fields=subject.",
)


def recognises(record: Record) -> bool:
    data_type = record.get("dataType") or record.get("data_type")
    return data_type in _DATA_TYPES and {"id", "name", "timestamp"} <= record.keys()


def read(rows: Iterable[Row], origin: Origin) -> Iterator[Item]:
    judged: defaultdict[tuple[str, str], list[Score]] = defaultdict(list)
    for item in each_row(rows, lambda row: (_subject(camel_case(row)), score_of(row))):
        if isinstance(item, Problem):
            yield item
            continue
        (trace_id, span_id), score = item
        if trace_id:
            judged[trace_id, span_id].append(score)
        else:
            yield NO_TRACE
    for (trace_id, span_id), scores in judged.items():
        yield _result(trace_id, span_id, scores, origin)


def _subject(score: Record) -> tuple[str, str]:
    """The trace and the observation that were judged. Version 3 of the API nests them."""
    subject = camel_case(score.get("subject") or {})
    if subject.get("kind") == "trace":
        return free_id(subject["id"]), ""
    if subject.get("kind") == "observation":
        return free_id(subject.get("traceId")), free_id(subject["id"])
    return free_id(score.get("traceId")), free_id(score.get("observationId"))


def _result(trace_id: str, span_id: str, scores: list[Score], origin: Origin) -> Result:
    numbers: defaultdict[str, list[float]] = defaultdict(list)
    for score in scores:
        if isinstance(score.value, int | float):
            numbers[score.name].append(score.value)
    flags = [score.value for score in scores if isinstance(score.value, bool)]
    return Result(
        run=run_name(origin),
        case_id=trace_id,
        verdict=verdict_of(all(flags) if flags else None),
        scores={name: fmean(values) for name, values in numbers.items()},
        tags={score.name: score.value for score in scores if isinstance(score.value, str)},
        trace_id=trace_id,
        span_id=span_id,
        reason="\n".join(f"{score.name}: {score.remarks}" for score in scores if score.remarks),
        tool=NAME,
        path=origin.path,
    )
