"""Readers of eval results, in the order to try them."""

from ..format import FileFormat, RecordFormat, RowsFormat
from . import native, table

RECORD_FORMATS: tuple[RecordFormat, ...] = ()
ROWS_FORMATS: tuple[RowsFormat, ...] = (native,)
FILE_FORMATS: tuple[FileFormat, ...] = (table,)
