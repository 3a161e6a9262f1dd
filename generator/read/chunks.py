"""Split an input into chunks that can be read apart, in any process, and read one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..model.problems import Problem
from .dispatch import FILE_FORMATS, Unrecognised, holds_lone_spans, read_values, run
from .faults import FAULTS, bad_record
from .format import FileFormat, Item, Origin, Unreadable
from .inputs import Input
from .limits import check_size
from .pieces import Piece, cut_between_values, cut_within_value, group, starts_as_json
from .text import decode_text
from .traces import otlp_protobuf
from .unpack import TornBatch, head_of, unpack
from .values import TORN, Value, values_in

SUFFIXES = re.compile(r"(?<=.)(\.[a-z]+)?(\.(gz|zst|zstd))?$", re.IGNORECASE)
FORMATS_ADVICE = (
    "spansite reads traces (OTLP, Jaeger, Zipkin, Phoenix, Langfuse, LangSmith, MLflow, or flat "
    "spans with a trace_id and a span_id) and eval results (an eval tool's log, or rows with a "
    "case_id)."
)


@dataclass(frozen=True, slots=True)
class Chunk:
    input: Input
    path: Path  # The input's file, or a copy of it with its wrappings off.
    pieces: Sequence[Piece] = ()
    file_format: str = ""  # A FileFormat's name; none for JSON.
    whole: bool = True  # It is all of its file.
    ends_file: bool = True
    problem: Problem | None = None  # Found while splitting, and reported in its turn.

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)


def split(input: Input, scratch: Path) -> list[Chunk]:
    """The chunks of an input, in order. Raises only if `scratch` cannot be written."""
    empty = Chunk(input, input.path)
    try:
        head_of(input.path)
    except OSError as error:
        return [replace(empty, problem=_cannot_open(error))]
    try:
        path, cut = unpack(input.path, scratch)
        chunks = _split_plain(replace(empty, path=path))
    except FAULTS as fault:
        return [replace(empty, problem=bad_record(fault))]
    if isinstance(cut, TornBatch):
        return [*chunks, replace(empty, problem=TORN)]
    return [replace(empty, problem=bad_record(cut)), *chunks] if cut else chunks


def _split_plain(chunk: Chunk) -> list[Chunk]:
    head = head_of(chunk.path)
    if not starts_as_json(head):
        if reader := next((each for each in FILE_FORMATS if _recognises(each, head)), None):
            return _split_file(replace(chunk, file_format=reader.NAME))
        # A file that the user chose may be JSON after all, below a few lines of other output.
        if not chunk.input.named or not re.search(rb"\n[{\[]", head):
            return [replace(chunk, problem=_unrecognised(chunk.input, _describe(head)))]
    pieces = cut_between_values(chunk.path)
    parts = [part for piece in pieces for part in cut_within_value(chunk.path, piece)]
    if len(parts) > 1 and holds_lone_spans(_values(replace(chunk, pieces=parts))):
        return [
            replace(chunk, pieces=[part], whole=False, ends_file=part is parts[-1])
            for part in parts
        ]
    return [replace(chunk, pieces=pieces)]


def _recognises(reader: FileFormat, head: bytes) -> bool:
    try:
        return bool(head) and reader.recognises(head)
    except FAULTS:
        return False


def _split_file(chunk: Chunk) -> list[Chunk]:
    ranges = [(0, chunk.path.stat().st_size)]
    if chunk.file_format == otlp_protobuf.NAME:
        ranges = group(otlp_protobuf.batch_ranges(chunk.path))
    return [replace(chunk, pieces=[Piece(start, stop)]) for start, stop in ranges]


def read_chunk(chunk: Chunk, score_columns: tuple[str, ...] = ()) -> Iterator[Item]:
    """The chunk's spans and results. Bad input never raises: it yields problems."""
    label = chunk.input.label
    origin = Origin(label, SUFFIXES.sub("", Path(label).name, count=1), score_columns)
    warned = set()
    for item in _read(chunk, origin):
        if not isinstance(item, Problem):
            yield item
        elif item.severity == "error" or (item.message, item.detail) not in warned:
            warned.add((item.message, item.detail))
            yield replace(item, path=label)


def _read(chunk: Chunk, origin: Origin) -> Iterator[Item]:
    try:
        if chunk.problem:
            yield chunk.problem
        elif chunk.file_format:
            reader = next(each for each in FILE_FORMATS if chunk.file_format == each.NAME)
            check_size(chunk.size)
            yield from run(reader.read, chunk.pieces[0].read(chunk.path), origin, None)
        else:
            yield from read_values(_values(chunk), origin, chunk.whole)
    except Unrecognised as error:
        yield _no_known_record(chunk, error.first)
    except OSError as error:
        yield _cannot_open(error)
    except FAULTS as fault:
        yield bad_record(fault)


def _values(chunk: Chunk) -> Iterator[Value]:
    for piece in chunk.pieces:
        try:
            check_size(piece.size)
        except Unreadable as fault:
            yield piece.line, bad_record(fault)
        else:
            ends_file = chunk.ends_file and piece is chunk.pieces[-1]
            yield from values_in(piece.read(chunk.path), piece.line, ends_file)


def _no_known_record(chunk: Chunk, first: Problem | None) -> Problem:
    if first is None:
        return _unrecognised(chunk.input, "it holds no records")
    if first.name == "unknown_record":
        return _unrecognised(chunk.input, first.detail)
    # Broken JSON may well be a trace file, and passing over it would lose data.
    return first if starts_as_json(head_of(chunk.path)) else _unrecognised(chunk.input, "")


def _describe(head: bytes) -> str:
    if not head.strip():
        return "it is empty"
    if head.lstrip().startswith(b"{"):
        return "it starts with a brace, but is not JSON"
    if b"\0" not in head:
        try:
            decode_text(head[: head.rfind(b"\n")])
        except Unreadable:
            return "it is not UTF-8 text"
    return ""


def _unrecognised(input: Input, detail: str) -> Problem:
    message = "The file is in no format that spansite reads"
    problem = Problem("unrecognised_file", message, FORMATS_ADVICE, detail=detail)
    return replace(problem, severity="error") if input.named else problem


def _cannot_open(error: OSError) -> Problem:
    message = "The file cannot be opened"
    return Problem("unreadable_file", message, severity="error", detail=error.strerror or "")
