"""Objects that wait on disk between passes, in a private folder that only this build writes."""

import pickle
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..model.dataset import Block


def spill(objects: Iterable[object], folder: Path) -> list[Block]:
    blocks, offset = [], 0
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        for each in objects:
            size = file.write(pickle.dumps(each, pickle.HIGHEST_PROTOCOL))
            blocks.append(Block(file.name, offset, size))
            offset += size
    return blocks


def recall(block: Block) -> Any:
    with open(block.path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much again)
        file.seek(block.offset)
        return pickle.loads(file.read(block.size))
