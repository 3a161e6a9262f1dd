"""Readers of traces, in the order to try them."""

from ..format import FileFormat, RecordFormat, RowsFormat
from . import flat, otlp, otlp_protobuf

RECORD_FORMATS: tuple[RecordFormat, ...] = (otlp, flat)
ROWS_FORMATS: tuple[RowsFormat, ...] = ()
FILE_FORMATS: tuple[FileFormat, ...] = (otlp_protobuf,)
