"""Names for runs and cases. Names are published by default, so content must not pass for one."""

import re

from ..format import Origin

# An id or a path within a project, but no URL and no path from a root.
_CODE = re.compile(r"(?![A-Za-z]:/|.*://)\w[\w.:/#+-]{0,199}", re.ASCII)
_TITLE = re.compile(r"\w[\w ,.:#()+'’&/-]{0,79}")
_KIND_OF_FILE = re.compile(r"(?<=.)\.(results?|report|output|eval|junit|(latest_)?test_run)$")
_MACHINE_NAMED = re.compile(
    r"(eval-\w{3}-|test_run_)?\d{4}-?\d\d-?\d\d[T_]\d\d.*|TEST-.*"
    r"|(?i:[\W_]|latest|test|run|eval|result|output|report|log|junit|stdin|s\b)*+"
)


def run_name(origin: Origin, own_name: str = "") -> str:
    """The file's name if a person chose it; else what the tool calls the run."""
    name = _KIND_OF_FILE.sub("", origin.stem)
    return own_name if own_name and _MACHINE_NAMED.fullmatch(name) else name


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def is_name(text: str, content: str) -> bool:
    """Whether the text is an id, or a short title that is not taken from the content."""
    if is_code(text):
        return text != content
    if not _TITLE.fullmatch(text) or re.search(r"[ :]/", text):
        return False
    text, content = text.casefold().rstrip("."), content.casefold().strip()
    return text not in content and not (content and content in text)
