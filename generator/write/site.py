"""A site is written beside its folder and swapped in whole, or not at all."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..model.problems import SpansiteError

MANIFEST = ".spansite-files"


class Stage:
    """The folder that a build writes into. Workers are given copies."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._made: set[str] = set()

    def put(self, path: str, content: bytes) -> None:
        parent = path.rpartition("/")[0]
        if parent not in self._made:
            (self.folder / parent).mkdir(exist_ok=True)
            self._made.add(parent)
        with open(f"{self.folder}/{path}", "wb") as file:
            file.write(content)

    def files(self) -> list[str]:
        return sorted(_files_in(self.folder))


@contextlib.contextmanager
def staged(output: Path) -> Iterator[Stage]:
    """Yields an empty stage, which replaces the site in `output` if the block ends well."""
    output = _writable(output)
    _refuse_strangers(output)
    home, prefix = _workplace(output), f".{output.name}.spansite-"
    for abandoned in home.iterdir():  # By a build that was killed.
        if abandoned.name.startswith(prefix):
            shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=home) as scratch:
        stage, retired = Stage(Path(scratch, "new")), Path(scratch, "old")
        stage.folder.mkdir()
        retired.mkdir()
        yield stage
        stage.put(MANIFEST, "\n".join([*stage.files(), ""]).encode())
        _swap(stage.folder, output, retired)
        try:
            shutil.rmtree(retired, ignore_errors=True)  # For a large site, this takes a while.
        except KeyboardInterrupt:
            raise KeyboardInterrupt("The new site was already in place.") from None


def _writable(output: Path) -> Path:
    """The real path. What would stop the swap is found now, not after the whole build."""
    with contextlib.suppress(FileNotFoundError):
        output.stat()  # It raises for a loop of links, or a file on the way.
    output = output.resolve()
    nearest = next(path for path in (output, *output.parents) if path.exists())
    if not os.access(nearest, os.W_OK):
        raise SpansiteError(f"{nearest} is read-only. Choose another folder with -o.")
    return output


def _workplace(output: Path) -> Path:
    """On the output's own file system, so that a rename is instant, and outside it if possible."""
    if output.is_dir() and (output.is_mount() or not os.access(output.parent, os.W_OK)):
        return output
    return next(folder for folder in output.parents if folder.is_dir())


def _refuse_strangers(output: Path) -> set[str]:
    """Returns the files that spansite wrote there."""
    if output.exists() and not output.is_dir():
        raise SpansiteError(f"{output} is a file. Give a folder for the site with -o.")
    manifest = output / MANIFEST
    ours = set(manifest.read_text("utf-8").splitlines()) if manifest.is_file() else set()
    visible = _files_in(output, with_hidden=False) if output.is_dir() else ()
    if stranger := next((path for path in visible if path not in ours), None):
        raise SpansiteError(
            f"{output} holds {stranger}, which spansite did not write. "
            "Move it away, or choose an empty folder with -o."
        )
    return ours


def _swap(new: Path, output: Path, retired: Path) -> None:
    """A handful of renames, undone if one fails. Hidden files, such as `.git`, stay."""
    ours = _refuse_strangers(output)  # Again, since a build takes time.
    output.mkdir(parents=True, exist_ok=True)
    names = sorted({path.partition("/")[0] for path in ours} | {MANIFEST})
    old = [entry for entry in output.iterdir() if entry.name in names]
    kept = [
        f"{folder.name}/{path}"
        for folder in old
        if folder.is_dir()
        for path in _files_in(folder)
        if f"{folder.name}/{path}" not in ours
    ]
    moves = [(entry, retired / entry.name) for entry in old]
    moves += [(retired / path, new / path) for path in kept]
    for path in kept:
        (new / path).parent.mkdir(parents=True, exist_ok=True)
    moves += [(entry, output / entry.name) for entry in new.iterdir()]
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


def _files_in(folder: Path, *, with_hidden: bool = True) -> Iterator[str]:
    pending = [""]
    while pending:
        inside = pending.pop()
        with os.scandir(folder / inside) as entries:
            for entry in entries:
                if not with_hidden and entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{inside}{entry.name}/")
                else:
                    yield inside + entry.name
