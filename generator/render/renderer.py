"""Pages become HTML: a template for the body, inside one frame."""

import html
import math
import re
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2
from jinja2.ext import Extension
from markupsafe import Markup
from msgspec import Struct

from ..publish.frame import Frame
from ..publish.trace import TraceView
from ..publish.views import Grid, Page
from . import host
from .assets import STATIC, Asset
from .shelves import Put, Shelf, inline_json, shelve
from .trace import trace_context

INLINE_BYTES = 192 * 1024
PACKED_INLINE_BYTES = 2 * 1024 * 1024  # Where files are scarce, pieces are too.
_MOST_PACK_BYTES = 16 * 1024 * 1024
_GRID_PAGE_ROWS = 25


class Look(Struct, frozen=True):
    style: Asset
    script: Asset
    icon: str
    logo: Asset | None
    templates: Path | None


class Packed(Struct, gc=False):
    path: str
    title: str
    section: str
    body: str


class _Unindent(Extension):
    """Templates are indented for people. Thousands of pages need not be."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ +", "", source)


class _Environment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """The usual chain of mappings is flattened anew for each render."""
        return {**self.globals, **(d or {})}


class Renderer:
    def __init__(
        self, frame: Frame, look: Look, put: Put, inline_bytes: float = INLINE_BYTES
    ) -> None:
        self.frame, self.look, self.put, self.inline_bytes = frame, look, put, inline_bytes
        self.template = cache(self._template)
        self._usual_surroundings = cache(self._surroundings)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is spawned rather than forked compiles its own templates."""
        return Renderer, (self.frame, self.look, self.put, self.inline_bytes)

    @cached_property
    def _environment(self) -> jinja2.Environment:
        own = [jinja2.FileSystemLoader(self.look.templates)] if self.look.templates else []
        environment = _Environment(
            loader=jinja2.ChoiceLoader([*own, jinja2.PackageLoader("spansite.templates", "")]),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
            extensions=[_Unindent],
        )
        environment.globals = {"site": self.frame}
        environment.filters |= {"json": inline_json, "shelf": self.shelf, "grid_data": self._grid}
        # For blocks that turn autoescaping off: the same escaping, with no `Markup` to make.
        environment.filters["text"] = html.escape
        return environment

    def _template(self, name: str) -> jinja2.Template:
        return self._environment.get_template(f"{name}.html.jinja")

    def shelf(self, items: Sequence[Any], key: Callable[[Any], str] | None = None) -> Shelf:
        return shelve(items, self.put, self.inline_bytes, key)

    def write(self, *pages: Page) -> None:
        around = self._usual_surroundings
        files = {page.path: self._framed(page, around(_root(page), page.section)) for page in pages}
        for path, content in files.items():
            self.put(path, content)

    def body(self, page: Page) -> str:
        context: dict[str, Any] = {"view": page.view, "root": _root(page)}
        if isinstance(page.view, TraceView):
            context |= trace_context(page.view, context["root"], self.template, self.shelf)
        return self.template(page.template).render(context)

    def write_pack(self, path: str, pages: Sequence[Packed]) -> None:
        """Pages that do not fit in the pack go on in another, to which it points."""
        volumes = list(_volumes(pages))
        paths = [path, *(path.replace(".html", f"-{n}.html") for n in range(1, len(volumes))), ""]
        for here, following, held in zip(paths, paths[1:], volumes, strict=False):
            view = {"pages": held, "following": following.rpartition("/")[2]}
            page = Page(here, "pack", "", "", held[0].section, view)
            self.write(page)

    def alone(self, page: Page) -> bytes:
        """The page as one file that needs no other."""
        self.inline_bytes = math.inf
        style, script = (asset.content.decode() for asset in (self.look.style, self.look.script))
        policy = host.policy(host.hash_source(script), host.hash_source(style))
        return self._framed(page, self._surroundings("", "", policy, is_alone=True))

    def write_host_files(self, home: str) -> None:
        style = (STATIC / "css" / "not-found.css").read_text("utf-8")
        policy = Markup(host.policy(styles=host.hash_source(style)))
        page = self.template("404").render(style=Markup(style), policy=policy, home=home)
        self.put("404.html", page.encode())
        self.put("_headers", host.headers(style))
        for asset in filter(None, (self.look.style, self.look.script, self.look.logo)):
            self.put(asset.path, asset.content)

    def _framed(self, page: Page, surroundings: dict[str, str]) -> bytes:
        return self.template("frame").render(surroundings, page=page, body=self.body(page)).encode()

    def _surroundings(
        self, root: str, section: str, policy: str = host.policy(), is_alone: bool = False
    ) -> dict[str, str]:
        context = {"root": root, "current": section, "policy": policy, "is_alone": is_alone}
        parts = ("head", "masthead", "colophon")
        drawn = {part: self.template(f"_{part}").render(context, look=self.look) for part in parts}
        return {"root": root, **drawn}

    def _grid(self, grid: Grid) -> str:
        """A long table carries its first screen, and loads the rest when asked for more."""
        rows, size = self.shelf(grid.rows), _GRID_PAGE_ROWS
        first = grid.rows[: -size - 1 : -1] if grid.sort else grid.rows[:size]
        return inline_json({"rows": rows, "size": size, "preview": first if rows.pieces else None})


def _root(page: Page) -> str:
    return "../" * page.path.count("/")


def _volumes(pages: Sequence[Packed]) -> Iterator[list[Packed]]:
    held: list[Packed] = []
    size = 0
    for page in pages:
        bytes_ = len(page.body.encode())
        if held and size + bytes_ > _MOST_PACK_BYTES:
            yield held
            held, size = [], 0
        held.append(page)
        size += bytes_
    yield held
