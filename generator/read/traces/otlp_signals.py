"""OTLP logs and metrics, which a Collector may write among traces. They are no error."""

from collections.abc import Iterator

from ...model.problems import Problem
from ..format import Item, Origin, Record

NAME = "OTLP logs and metrics"

LOGS = Problem(
    "logs_not_read",
    "OTLP log records are not read",
    "Record messages and scores on spans, or give the scores as a results file.",
)
METRICS = Problem("metrics_not_read", "OTLP metrics are not read", "Record token counts on spans.")
NOT_READ = {
    "resourceLogs": LOGS,
    "resource_logs": LOGS,
    "resourceMetrics": METRICS,
    "resource_metrics": METRICS,
}


def recognises(record: Record) -> bool:
    return not record.keys().isdisjoint(NOT_READ)


def read(record: Record, origin: Origin) -> Iterator[Item]:
    return (problem for key, problem in NOT_READ.items() if key in record)
