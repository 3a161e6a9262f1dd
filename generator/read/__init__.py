"""Stage 1: files become raw spans and results."""

from .chunks import Chunk, read_chunk, split
from .format import Item
from .inputs import Input, find_inputs

__all__ = ["Chunk", "Input", "Item", "find_inputs", "read_chunk", "split"]
