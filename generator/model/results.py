"""One eval result, in one shape for every tool."""

from typing import Literal

from msgspec import Struct

Verdict = Literal["passed", "failed", "errored", "skipped", "unscored"]


class Weighed(Struct, frozen=True):
    """Whether the evidence reached the model, as told from content that a bundle may withhold."""

    state: Literal["", "missing", "partial", "present"] = ""  # Empty if it could not be told.
    sentence: str = ""
    span_id: str = ""
    match: Literal["", "structural", "textual"] = ""


class Result(Struct, kw_only=True):
    """One attempt at one case. Results that share a run and a case are repeats."""

    run: str
    case_id: str
    verdict: Verdict = "unscored"
    scores: dict[str, float | None] = {}  # None: the metric gave no score.

    execution_id: str = ""
    trace_id: str = ""
    span_id: str = ""  # Narrows the trace to this span's subtree.

    predicted: str = ""
    label: str = ""
    tags: dict[str, str] = {}
    expected_documents: tuple[str, ...] = ()

    input: str = ""
    expected: str = ""
    answers: tuple[str, ...] | None = None  # The right answers, where `expected` is not just one.
    output: str = ""
    reason: str = ""
    error: str = ""
    retrieved: tuple[str, ...] = ()  # Passages, from tools that keep them with the result.
    extra: dict[str, str] = {}  # Any other column: content.
    evidence: Weighed | None = None  # Only from a bundle.

    # A case known only by its input, or a run only by its prompt, is numbered when published.
    case_is_content: bool = False
    run_is_content: bool = False

    tool: str = "native"
    path: str = ""  # The file it came from.
    run_key: str = ""  # The tool's own id for the run, which tells apart two runs of one name.
    started_ns: int | None = None
