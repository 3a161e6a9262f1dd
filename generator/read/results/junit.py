"""JUnit XML, from pytest or any other runner. A test's properties are native result columns."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...model.results import Result
from ..format import Item, Origin, Record, Unreadable
from ..text import decode_text
from . import native
from .cases import filled
from .columns import column_name
from .head import ascii_of
from .names import is_code, run_name

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

NAME = "JUnit XML"

_NOT_RUN = {"notrun", "disabled", "skipped", "suppressed"}
# Unless ids are given, pytest puts the arguments themselves in brackets after a test's name.
_PARAMETER_ID = re.compile(r"\[([a-z][a-z0-9_.-]{0,31}|\d{1,4})\]$|\(\)$")


def recognises(head: bytes) -> bool:
    markup = ascii_of(head).lstrip()
    return markup.startswith("<") and "<testsuite" in markup


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    run = run_name(origin, "tests")
    rows, content_ids = [], set()
    for suite in _parse(data).iter():
        for test in suite.iterfind("{*}testcase"):
            group = test.get("classname") or suite.get("name")
            name = "::".join(filter(None, (group, test.get("name")))).strip()
            if not is_code(_PARAMETER_ID.sub("", name)):
                content_ids.add(name)
            row = {"run": run, "case_id": name, "started_at": suite.get("timestamp")}
            rows.append((0, row | _columns(test)))
    for item in native.read(rows, origin):
        if isinstance(item, Result):
            item.tool, item.case_is_content = NAME, item.case_id in content_ids
        yield item


def _parse(data: bytes) -> "Element":
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return ElementTree.fromstring(decode_text(data).lstrip())
    except DefusedXmlException:
        advice = "Remove its DOCTYPE."
        raise Unreadable(
            "The XML declares entities, which are never expanded", "", advice
        ) from None
    except ElementTree.ParseError as error:
        raise Unreadable("The XML is not well formed", str(error), line=error.position[0]) from None


def _columns(test: "Element") -> Record:
    """The test's properties and its outcome."""
    columns: Record = {
        column_name(entry.get("name", "")): entry.get("value", entry.text)
        for entry in test.iterfind("{*}properties/{*}property")
    }
    if "verdict" in columns:  # The runner gives the verdict, so this is something else.
        columns["extra.verdict"] = columns["verdict"]
    columns["verdict"] = (
        "skipped" if _NOT_RUN & {test.get("status"), test.get("result")} else "passed"
    )
    details = None
    for tag, verdict, column in (
        ("skipped", "skipped", "reason"),
        ("failure", "failed", "reason"),
        ("error", "errored", "error"),
    ):
        if (outcome := test.find("{*}" + tag)) is not None:
            details = (outcome.text or "").strip()
            columns["verdict"] = verdict
            columns.setdefault(column, outcome.get("message") or details)
    printed = {"stdout": test.findtext("{*}system-out"), "stderr": test.findtext("{*}system-err")}
    return columns | {"extra": filled(details=details, **printed)}
