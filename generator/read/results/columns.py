"""Which of a table's other columns are scores. Each is judged whole: scores are published and
content is not, so an amount that happens to be 1 in one row must not become a score there.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from ...model.problems import Problem
from ..format import Origin, Record, Unreadable
from .cells import as_number, as_text, decimal_mark, is_missing
from .rows import Row

_NAMED_AS_SCORE = re.compile(r"(?:^|[_.])scores?(?:$|[_.])")
_SCORES = "scores."


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """One spelling for "Judge Score", "judge-score", "judgeScore" and "JUDGE_SCORE"."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header.strip("\ufeff \t\r\n\xa0"))
    return ".".join(re.sub(r"[\s-]+", "_", part.strip()) for part in words.lower().split("."))


class OtherColumns:
    """The columns that a format does not name, sorted into scores and content."""

    def __init__(self, rows: Iterable[Row], named: Collection[str], origin: Origin) -> None:
        self._named = named
        self._listed = set(map(column_name, origin.score_columns))
        self._marks: dict[str, str] = {}  # The decimal mark of each score column.
        self._spoiled: list[tuple[str, int, Any]] = []
        columns: defaultdict[str, list[tuple[int, Any]]] = defaultdict(list)
        for line, row in rows:
            for name, value in row.items():
                if name not in named:
                    columns[name].append((line, value))
        for name, cells in columns.items():
            self._judge(name, [cell for cell in cells if not is_missing(cell[1])])

    def _judge(self, name: str, cells: list[tuple[int, Any]]) -> None:
        texts = {value for _, value in cells if isinstance(value, str)}
        marks = set(map(decimal_mark, texts)) - {""} if "," in "".join(texts) else {"."}
        mark = marks.pop() if len(marks) == 1 else ""
        numbers, others = [], []
        for line, value in cells:
            try:
                numbers.append(as_number(value, mark or ".") or 0)
            except ValueError:
                others.append((name, line, value))
                if 2 * len(others) >= len(cells):
                    break
        declared = name.startswith(_SCORES) or name in self._listed
        numeric = 2 * len(numbers) > len(cells)
        shares = numeric and all(0 <= number <= 1 for number in numbers)
        if declared or (_NAMED_AS_SCORE.search(name) and (numeric or not cells)):
            self._marks[name] = mark
        elif shares and not others:
            self._marks[name] = mark or "."
        elif shares:
            self._spoiled.append(others[0])

    def warnings(self) -> Iterator[Problem]:
        for name, line, value in self._spoiled:
            yield Problem(
                "mixed_column",
                "A column that looks like a score holds other values too, so it is read as content",
                "Leave a cell empty where there is no score.",
                line=line,
                detail=f"{name} holds {as_text(value)[:40]!r}",
            )

    def split(self, row: Record) -> tuple[dict[str, float | None], dict[str, str]]:
        """The row's scores and its other content."""
        scores, content = {}, {}
        for name, value in row.items():
            if name in self._marks:
                try:
                    scores[name.removeprefix(_SCORES)] = as_number(value, self._marks[name])
                except ValueError as error:
                    raise Unreadable("A score cannot be read", f"{name}: {error}") from None
            elif name not in self._named and (text := as_text(value)):
                content[name] = text
        return scores, content
