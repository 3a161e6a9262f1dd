"""A pydantic-evals report, as `EvaluationReportAdapter.dump_json` writes it."""

import re
from collections.abc import Iterator

from ...model.results import Result
from ..format import Item, Origin, Record
from ..traces.fields import free_id
from .cases import Draft, filled, read_cases
from .cells import as_name, as_number, as_text, verdict_of
from .names import run_name

NAME = "pydantic-evals"

_NUMBERED = re.compile(r"Case \d+")  # What an unnamed case is called: only its position.


def recognises(record: Record) -> bool:
    cases = record.get("cases")
    if not isinstance(cases, list) or "name" not in record:
        return False
    # A dataset has cases too, but no outcomes.
    return "failures" in record or any(isinstance(c, dict) and "assertions" in c for c in cases[:1])


def read(record: Record, origin: Origin) -> Iterator[Item]:
    cases = [*record["cases"], *(record.get("failures") or ())]
    return read_cases(cases, lambda case: [_draft(case, record, origin)])


def _draft(case: Record, report: Record, origin: Origin) -> Draft:
    assertions = case.get("assertions") or {}
    judged = (case.get("scores") or {}) | assertions
    crashes = case.get("evaluator_failures") or ()
    error = "\n".join(f"{crash['name']}: {crash['error_message']}" for crash in crashes)
    passed = all(assertion["value"] for assertion in assertions.values()) if assertions else None
    name = as_name(case.get("source_case_name") or case["name"])
    labels = {key: label["value"] for key, label in (case.get("labels") or {}).items()}
    result = Result(
        run=run_name(origin, as_name(report["name"])),
        case_id="" if _NUMBERED.fullmatch(name) else name,
        verdict="errored" if error or "error_message" in case else verdict_of(passed),
        scores={key: as_number(score["value"]) for key, score in judged.items()},
        # A whole run is one trace, in which each case has a span.
        trace_id=free_id(case.get("trace_id")),
        span_id=free_id(case.get("span_id")),
        input=as_text(case.get("inputs")),
        expected=as_text(case.get("expected_output")),
        output=as_text(case.get("output")),
        reason="\n".join(
            f"{key}: {score.get('reason') or 'failed'}"
            for key, score in judged.items()
            if score.get("reason") or score["value"] is False
        ),
        error=as_text(case.get("error_message")) or error,
        extra=filled(
            labels=labels,
            metrics=case.get("metrics"),
            attributes=case.get("attributes"),
            stack_trace=case.get("error_stacktrace"),
        ),
        tool=NAME,
        path=origin.path,
        run_key=as_name(report.get("span_id")) or origin.path,
    )
    return Draft(result, (result.input, result.expected), case.get("metadata"))
