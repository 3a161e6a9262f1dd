"""Agent traces and eval results become a static site that says why each case failed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import Checked, Digest, Exported, Figures, SpansiteError, build, check, export, stats

__all__ = [
    "Checked",
    "Digest",
    "Exported",
    "Figures",
    "SpansiteError",
    "build",
    "check",
    "export",
    "stats",
]


def __getattr__(name: str) -> object:
    """The API is loaded when first used, so that `spansite --help` answers at once."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(".api", __name__), name)
