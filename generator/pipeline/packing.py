"""Keeps a site inside its host's file budget, by packing several pages to a file."""

from collections.abc import Iterable
from functools import partial

from ..model.dataset import Block, Dataset
from ..publish.addresses import Addresses, Folder
from ..render.renderer import INLINE_BYTES, Renderer
from ..render.shelves import USUAL_PIECE_BYTES
from .job import Progress
from .pages import PACKED, Made
from .workers import run_all

# The rest of the budget is for runs, notes, assets and the pieces of long tables.
_SHARE_FOR_PAGES = 0.9


def plan_packs(dataset: Dataset, addresses: Addresses, max_files: int) -> dict[Folder, int]:
    """How many packs each folder has. They depend on the budget alone, so addresses stay put."""
    budget = max_files * _SHARE_FOR_PAGES - 2 * len(dataset.runs) - 20
    sizes = (dataset.traces[id_].size for id_ in addresses.with_page["trace"])
    traces = sum(1 if size < INLINE_BYTES else 4 + size / USUAL_PIECE_BYTES for size in sizes)
    others = len(addresses.with_page["case"]) + len(addresses.with_page["conversation"])
    if traces + others <= budget:
        return {}
    packs: dict[Folder, int] = {"case": max_files // 20, "conversation": max_files // 50}
    if traces + min(others, sum(packs.values())) > budget:
        packs["trace"] = max_files * 2 // 5
    return packs


def write_packs(made: Iterable[Made], renderer: Renderer, progress: Progress | None) -> None:
    packs: dict[str, list[Block]] = {}
    for pack, block in (pair for each in made for pair in each.to_pack):
        packs.setdefault(pack, []).append(block)
    size = sum(block.size for blocks in packs.values() for block in blocks)
    tasks = list(packs.items())
    shares = [tasks[at : at + 50] for at in range(0, len(tasks), 50)]
    run_all(partial(_write, renderer), shares, size, "Packing pages", progress)


def _write(renderer: Renderer, packs: list[tuple[str, list[Block]]]) -> None:
    for path, blocks in packs:
        renderer.write_pack(path, sorted(map(PACKED.fetch, blocks), key=lambda page: page.path))
