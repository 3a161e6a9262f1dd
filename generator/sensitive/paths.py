"""Local paths, which give away user names and a machine's layout. A file's own name may stay."""

import re

from .rule import Range, Rule

KIND = "path"

_CHAR = r"""(?:[^\s/\\"'`<>|:;,*?()\[\]{}，。；：）]|\\+u[0-9a-fA-F]{4})"""
_NAME = rf"{_CHAR}+"
# A space usually ends a path, but not in `Jane Roe`, `Program Files (x86)` or `my project`.
_FOLDER = rf"(?:{_NAME}(?:'{_NAME})?(?: (?:- )?(?:[A-Z0-9]{_CHAR}*|\(\w+\)))*|\w+ \w+)"
_POSIX_REST = rf"(?:{_FOLDER}/+)*{_NAME}"
_WINDOWS_REST = rf"(?:{_FOLDER}[\\/]+)*{_NAME}"

_SYSTEM_ROOTS = (
    "home|Users|root|tmp|var|private|opt|usr|etc|mnt|srv|nix|Volumes|Library|Applications"
    "|System|[a-z]/Users|data|workspaces?|work|scratch|builds|__w|github/workspace"
)
# These are also the routes of web servers, so it takes a file to make them a path.
_PROJECT_ROOTS = "app|code|src|media|content|project|repo"
_LOCAL_FILE = (
    r"\.(?:py|pyc|ipynb|rb|go|rs|java|kt|cs|cpp|so|sh|jsonl|csv|parquet|log|toml|ya?ml|env|db)\b"
    r"|\.[cm]?[jt]sx?:\d"
)
# In `A:\nYes` the backslash starts an escape.
_DRIVE = r"[A-Za-z]:(?:/\w\w|\\+(?:(?:users|te?mp)\\+|[^nrtu\W]\w|[^\x00-\x7f]))"

_POSIX_START = r"""^|[^\w/.~%*+<)\]}-]|\s-[A-Za-z]"""
_KEPT_NAME = re.compile(rb"[\\/]+[^\\/]+\.[A-Za-z]\w{0,7}(?::\d)?\.?$")
_HOMES = (b"home", b"users")


def _folders(text: bytes, start: int, end: int) -> Range:
    """All but the file's name. The last part of `/home/jane.roe` is no file."""
    last = max(text.rfind(b"/", start, end), text.rfind(b"\\", start, end))
    folders = text[start:last].rstrip(b"\\/")
    if folders and _KEPT_NAME.match(text, last, end) and not folders.lower().endswith(_HOMES):
        return start, start + len(folders)
    return start, start + len(text[start:end].rstrip(b"."))


RULES = tuple(
    Rule(KIND, f"({pattern})", before, _folders)
    for before, pattern in (
        (_POSIX_START, rf"(?:/+(?:{_SYSTEM_ROOTS})|~[a-z]*)/{_POSIX_REST}"),
        (_POSIX_START, rf"/(?:{_PROJECT_ROOTS})/{_POSIX_REST}\.[A-Za-z]\w*"),
        (_POSIX_START, rf"/{_FOLDER}/{_POSIX_REST}(?:{_LOCAL_FILE})"),
        (r"\b", rf"(?:file:|vscode://file)/+(?:[A-Za-z]:[\\/]+)?{_WINDOWS_REST}"),
        (r"\b", rf"{_DRIVE}(?:[\\/]*{_WINDOWS_REST})?"),
        ("", rf"(?:\\\\+[\w.$-]+(?:\\+[\w$]+)?)?\\+(?:Users|home)\\+{_WINDOWS_REST}"),
        (r"\b", rf"[C-Hc-h]:\\+{_FOLDER}\\+{_WINDOWS_REST}\.[a-z]{{2,5}}\b"),
        (
            r"""^|[\s"'=(]""",
            rf"\\\\+[^nrtu\W][\w.-]+\\+{_FOLDER}\\+{_WINDOWS_REST}\.[a-z]{{2,5}}\b",
        ),
        (r"\.\.", rf"(?:/\.\.)*/(?:home|Users)/{_POSIX_REST}"),
    )
)
