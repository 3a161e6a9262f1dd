"""Objects that wait on disk between passes, in a private folder that only this build writes."""

import pickle
import tempfile
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import msgpack

from ..model.dataset import Block

T = TypeVar("T")


class Spill(Generic[T]):
    def __init__(self, kind: type[T]) -> None:
        self._encode, self._decode = msgpack.Encoder().encode, msgpack.Decoder(kind).decode

    def store(self, objects: Iterable[T], folder: Path) -> list[Block]:
        encoded = list(map(self._encoded, objects))
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.writelines(encoded)
        offsets = accumulate(map(len, encoded), initial=0)
        return [Block(file.name, at, len(data)) for at, data in zip(offsets, encoded, strict=False)]

    def fetch(self, block: Block) -> T:
        with open(block.path, "rb", buffering=0) as file:
            file.seek(block.offset)
            data = file.read(block.size)
        found: T = pickle.loads(data) if data.startswith(pickle.PROTO) else self._decode(data)
        return found

    def _encoded(self, item: T) -> bytes:
        try:
            return self._encode(item)
        except (UnicodeError, OverflowError):  # A lone surrogate, or an integer past 64 bits.
            return pickle.dumps(item)
