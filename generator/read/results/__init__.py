"""Readers of eval results, in the order to try them."""

from ..format import FileFormat, RecordFormat, RowsFormat
from . import (
    deepeval,
    inspect_archive,
    inspect_log,
    junit,
    langfuse_scores,
    native,
    promptfoo,
    promptfoo_rows,
    pydantic_evals,
    ragas,
    table,
)

RECORD_FORMATS: tuple[RecordFormat, ...] = (inspect_log, promptfoo, pydantic_evals, deepeval)
ROWS_FORMATS: tuple[RowsFormat, ...] = (promptfoo_rows, langfuse_scores, native, ragas)
FILE_FORMATS: tuple[FileFormat, ...] = (inspect_archive, junit, table)
