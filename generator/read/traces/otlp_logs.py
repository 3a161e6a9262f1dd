"""OTLP log records, which are often saved beside traces. They are no error, but are not read."""

from collections.abc import Iterator

from ...model.problems import Problem
from ..format import Item, Origin, Record

NAME = "OTLP logs"

NOT_READ = Problem(
    "logs_not_read",
    "OTLP log records are not read",
    "Record messages and scores on spans, or give the scores as a results file.",
)


def recognises(record: Record) -> bool:
    return "resourceLogs" in record or "resource_logs" in record


def read(record: Record, origin: Origin) -> Iterator[Item]:
    yield NOT_READ
