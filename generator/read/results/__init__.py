"""Readers of eval results."""

from ..format import FileFormat, RecordFormat, RowsFormat

RECORD_FORMATS: tuple[RecordFormat, ...] = ()
ROWS_FORMATS: tuple[RowsFormat, ...] = ()
FILE_FORMATS: tuple[FileFormat, ...] = ()
