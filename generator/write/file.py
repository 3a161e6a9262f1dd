"""A single file is written whole, or not at all."""

import tempfile
from pathlib import Path

from ..model.problems import SpansiteError


def write_file(path: Path, content: bytes, *, replace: bool) -> None:
    """Unless `replace`, a file that is already there must hold the same bytes."""
    if path.is_dir():
        raise SpansiteError(f"{path} is a folder. Name a file.")
    if path.exists() and not path.is_file():  # A pipe or a terminal, which a rename would remove.
        path.write_bytes(content)
        return
    if not replace and path.exists():
        if path.read_bytes() == content:
            return
        raise SpansiteError(f"{path} exists and differs, so it is left alone. Choose another name.")
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".spansite-", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        draft.replace(target)
