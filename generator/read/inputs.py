"""The files behind the paths that the user gave, each once and in a fixed order."""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ..model.problems import SpansiteError

STDIN = Path("-")


@dataclass(frozen=True, slots=True)
class Input:
    path: Path  # To open.
    label: str  # As the user named it.
    named: bool  # False for a file met in a folder.
    size: int


def find_inputs(paths: Sequence[Path], scratch: Path, skip: Collection[Path] = ()) -> list[Input]:
    """Expand folders, less what is in `skip`, and copy pipes and `-` into `scratch`."""
    seen = {path.resolve() for path in (*skip, scratch)}
    found: list[Input] = []
    for path in dict.fromkeys(paths):
        try:
            found += _expand(path, scratch, seen)
        except (FileNotFoundError, NotADirectoryError):
            raise SpansiteError(f"{path} does not exist.{_suggestion(path)}") from None
        except OSError as error:
            raise SpansiteError(
                f"Cannot read {error.filename or path}: {error.strerror}."
            ) from None
    return _each_once(found)


def _expand(path: Path, scratch: Path, seen: set[Path]) -> Iterator[Input]:
    if path == STDIN:
        yield _spool(sys.stdin.buffer, "stdin", scratch)
    elif path.is_dir():
        yield from _walk(path, seen)
    elif path.is_file():
        yield Input(path.resolve(), str(path), named=True, size=path.stat().st_size)
    else:
        with path.open("rb") as pipe:
            yield _spool(pipe, str(path), scratch)


def _spool(pipe: IO[bytes], label: str, scratch: Path) -> Input:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        shutil.copyfileobj(pipe, copy)
        return Input(Path(copy.name), label, named=True, size=copy.tell())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Input]:
    """Links are followed, but nothing is visited twice, so a loop of them ends."""
    stack = [folder]
    while stack:
        path = stack.pop()
        real = Path(os.path.realpath(path))  # Unlike `resolve`, it bears a link to itself.
        if real in seen and path is not folder:
            continue
        seen.add(real)
        if real.is_dir():
            visible = (entry for entry in path.iterdir() if not entry.name.startswith("."))
            stack += sorted(visible, key=lambda entry: entry.name, reverse=True)
        elif real.is_file():
            yield Input(real, str(path), named=False, size=real.stat().st_size)


def _each_once(inputs: list[Input]) -> list[Input]:
    """Drop a second path to one file."""
    firsts: dict[object, Input] = {}
    for each in inputs:
        key = _identity(each.path)
        first = firsts.setdefault(key, each)
        if each.named and not first.named:
            firsts[key] = replace(first, named=True)
    return list(firsts.values())


def _identity(path: Path) -> object:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _suggestion(missing: Path) -> str:
    """The nearest path that does exist: a like name, or else the last folder on the way."""
    from rapidfuzz import fuzz, process

    absent = next((path for path in (missing, *missing.parents) if path.parent.is_dir()), missing)
    folder = absent.parent
    names = sorted(entry.name for entry in folder.glob("*"))
    if match := process.extractOne(
        absent.name, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=60
    ):
        return f" Did you mean {folder / match[0]}?"
    return f" The nearest folder that does is {folder.resolve()}."
