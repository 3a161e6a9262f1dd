"""One result as it is pinned above its trace and listed on its case's page."""

from msgspec import Struct

from ..model.results import Verdict
from ..model.runs import Attempt, Finding, Outcome, Run, Stage
from . import formats
from .publisher import Publisher
from .screen import Text
from .views import TONES, Link, Tone


class FindingView(Struct):
    stage: Stage
    evidence: str
    span: Link | None
    anchor: str
    match: str


class VerdictView(Struct):
    verdict: Verdict
    tone: Tone
    case: Link
    run: Link
    label: Text
    predicted: Text
    scores: list[tuple[str, str]]
    findings: list[FindingView]
    fields: list[tuple[str, Text]]
    trace: Link
    spent: str
    previous: Link | None
    next: Link | None


def finding_view(finding: Finding, publisher: Publisher) -> FindingView:
    screen, span = publisher.screen, finding.span
    link = Link(publisher.span_title(span.name), publisher.span_href(span)) if span else None
    anchor = publisher.anchor(span.span_id, span.index, span.shares_id) if span else ""
    return FindingView(finding.stage, screen.name(finding.evidence), link, anchor, finding.match)


def verdict_view(attempt: Attempt, outcome: Outcome, run: Run, publisher: Publisher) -> VerdictView:
    screen, addresses, result = publisher.screen, publisher.addresses, attempt.result

    def neighbour(step: int) -> Link | None:
        if not addresses.is_site or not 0 <= attempt.place + step < len(run.attempts):
            return None
        other = run.attempts[attempt.place + step]
        return Link(publisher.case_name(other), publisher.attempt_href(other))

    return VerdictView(
        verdict=result.verdict,
        tone=TONES[result.verdict],
        case=Link(publisher.case_name(attempt), addresses.of("case", result.case_id)),
        run=Link(addresses.runs[attempt.run], addresses.run(attempt.run)),
        label=screen.word(result.label),
        predicted=screen.word(result.predicted),
        scores=[(screen.name(name), formats.number(n)) for name, n in result.scores.items()],
        findings=[finding_view(finding, publisher) for finding in outcome.findings],
        fields=_fields(attempt, publisher),
        trace=trace_link(attempt, outcome, publisher),
        spent=_spent(outcome),
        previous=neighbour(-1),
        next=neighbour(+1),
    )


def trace_link(attempt: Attempt, outcome: Outcome, publisher: Publisher) -> Link:
    if outcome.root is None:
        reasons = {"": "no trace", "unmatched": "trace not found", "ambiguous": "ambiguous trace"}
        return Link(reasons[attempt.unlinked])
    if outcome.root.index:
        href = publisher.span_href(outcome.root)
    else:
        href = publisher.trace_href(attempt.trace_id)
    return Link("trace" if href else "sampled out", href)


def _fields(attempt: Attempt, publisher: Publisher) -> list[tuple[str, Text]]:
    screen, result = publisher.screen, attempt.result
    fields = [
        ("Input", screen.payload(result.input)),
        ("Expected", screen.payload(result.expected)),
        ("Output", screen.payload(result.output)),
        ("Reason", screen.content(result.reason)),
        ("Error", screen.word(result.error)),
        ("Retrieved", screen.content("\n\n".join(result.retrieved))),
        *(("Expected document", screen.document_id(id_)) for id_ in result.expected_documents),
        *((screen.name(key), screen.tag(key, value)) for key, value in result.tags.items()),
        *((screen.name(key), screen.column(key, value)) for key, value in result.extra.items()),
    ]
    return [(label, text) for label, text in fields if text]


def _spent(outcome: Outcome) -> str:
    totals = outcome.totals
    if totals is None:
        return ""
    tokens = totals.input_tokens + totals.output_tokens
    figures = (
        formats.duration(outcome.duration_ns),
        formats.count(tokens, "token") if tokens else formats.UNKNOWN,
        formats.usd(totals.cost_usd, totals.unpriced_calls),
    )
    return " · ".join(figure for figure in figures if figure != formats.UNKNOWN)
