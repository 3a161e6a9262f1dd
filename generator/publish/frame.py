"""What surrounds every page. It holds no count, so that new traces leave old pages unchanged."""

from msgspec import Struct

from ..model.dataset import Dataset
from ..settings import Settings
from .addresses import Addresses


class Section(Struct):
    key: str
    label: str
    href: str


class Frame(Struct):
    title: str
    description: str
    is_synthetic: bool
    shows_content: bool
    sections: list[Section]  # Empty on a page that stands alone.


def frame_of(
    dataset: Dataset, settings: Settings, addresses: Addresses, shows_content: bool
) -> Frame:
    runs = "runs.html" if len(dataset.runs) > 1 else dataset.runs and addresses.run(0)
    sections = [
        ("overview", "Overview", "index.html"),
        ("runs", "Evals", runs),
        ("traces", "Traces", dataset.traces and "traces.html"),
        ("usage", "Usage", dataset.traces and "usage.html"),
        ("quality", "Quality", dataset.traces and "quality.html"),
        ("notes", "Notes", settings.notes and "notes.html"),
    ]
    return Frame(
        title=settings.title,
        description=settings.description,
        is_synthetic=settings.synthetic,
        shows_content=shows_content,
        sections=[
            Section(k, label, href) for k, label, href in sections if href and addresses.is_site
        ],
    )
