"""The style sheet and the script: one file each, named for its content to be cached for good."""

import hashlib
import re
from base64 import b64encode
from graphlib import TopologicalSorter
from importlib.resources import files

from msgspec import Struct

STATIC = files("spansite.static")

_CSS_IMPORT = re.compile(r'^@import "(.+)";$', re.MULTILINE)
_JS_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";$', re.MULTILINE)
_JS_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)
_COMMENT_OR_INDENT = re.compile(r"^\s*/\*(?>(?s:.*?)\*/)$|^\s*//.*|^\s+", re.MULTILINE)


class Asset(Struct, frozen=True):
    path: str
    content: bytes


def asset(stem: str, suffix: str, content: bytes) -> Asset:
    return Asset(f"assets/{stem}.{fingerprint(content)}{suffix}", content)


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def style_sheet(extra: str) -> Asset:
    css = _CSS_IMPORT.sub(lambda match: _read(f"css/{match[1]}"), _read("css/site.css"))
    # A browser makes every line end a line feed before it checks an inline sheet's hash.
    own = "\n".join(extra.splitlines())
    return asset("site", ".css", (_COMMENT_OR_INDENT.sub("", css) + own).encode())


def script() -> Asset:
    """The sources are ES modules, which `file://` will not load, so each becomes a function."""
    sources: dict[str, str] = {}
    needs: dict[str, list[str]] = {}
    pending = ["main"]
    while pending:
        if (name := pending.pop()) not in sources:
            sources[name] = _read(f"js/{name}.js")
            needs[name] = [module for _, module in _JS_IMPORT.findall(sources[name])]
            pending += needs[name]
    modules = (_as_function(n, sources[n]) for n in TopologicalSorter(needs).static_order())
    bundle = "\n".join(['"use strict";', "const modules = {};", *modules])
    return asset("site", ".js", _COMMENT_OR_INDENT.sub("", bundle).encode())


def icon() -> str:
    """As a URI, since fetching it would compete with a page's first paint."""
    return f"data:image/png;base64,{b64encode((STATIC / 'icon.png').read_bytes()).decode()}"


def _as_function(name: str, source: str) -> str:
    exported = ", ".join(match[2] for match in _JS_EXPORT.finditer(source))
    body = _JS_EXPORT.sub(r"\1", _JS_IMPORT.sub(r'const \1 = modules["\2"];', source))
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();'


def _read(path: str) -> str:
    return STATIC.joinpath(*path.split("/")).read_text("utf-8")
