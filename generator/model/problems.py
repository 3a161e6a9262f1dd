"""What is wrong with the input, as data that can be counted, printed and published."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Problem:
    """`message` and `advice` are our own words, fit to publish; `detail` may quote the input."""

    name: str
    message: str
    advice: str = ""
    severity: Literal["error", "warning"] = "warning"
    path: str = ""
    line: int | None = None
    detail: str = ""


class SpansiteError(Exception):
    """An expected failure. Commands print it, with no traceback, and exit 2."""


class InputError(SpansiteError):
    """A problem that stops the build."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        problem = self.problem
        place = f"{problem.path}, line {problem.line}" if problem.line else problem.path
        cause = ": ".join(filter(None, (place, problem.message, problem.detail)))
        return f"{cause.rstrip('.')}. {problem.advice}".strip()
