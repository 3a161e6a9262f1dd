"""Readers of traces, in the order to try them. The flat format asks least, so it comes last."""

from ..format import FileFormat, RecordFormat, RowsFormat
from . import (
    flat,
    go_sdk,
    jaeger,
    langfuse,
    langsmith,
    langsmith_ingest,
    mlflow,
    node_sdk,
    otlp,
    otlp_protobuf,
    otlp_signals,
    phoenix,
    python_sdk,
    zipkin,
)

RECORD_FORMATS: tuple[RecordFormat, ...] = (
    otlp,
    otlp_signals,
    jaeger,
    zipkin,
    mlflow,
    langfuse,
    langsmith,
    phoenix,
    python_sdk,
    node_sdk,
    go_sdk,
    flat,
)
ROWS_FORMATS: tuple[RowsFormat, ...] = (langsmith_ingest,)
FILE_FORMATS: tuple[FileFormat, ...] = (otlp_protobuf,)
