"""What `go.html` and the search box look things up in."""

from collections import Counter

from msgspec import Struct

from ..analyse.report import Report
from .publisher import Publisher
from .traces import search_words


class Hit(Struct, array_like=True, gc=False):
    title: str
    context: str
    href: str
    words: str


def destinations(report: Report, publisher: Publisher) -> list[tuple[str, str]]:
    """Each trace id, and each execution id that only one trace has, with its address.

    Sorted as JavaScript compares strings, so that the browser can pick the one piece it needs.
    """
    entries = report.dataset.traces.values()
    carriers = Counter(execution for entry in entries for execution in entry.executions)
    found = {
        execution: publisher.trace_href(entry.id, min(spans) if len(entry.executions) > 1 else "")
        for entry in entries
        for execution, spans in entry.executions.items()
        if carriers[execution] == 1 and publisher.screen.id(execution) == execution
    }
    for entry in entries:
        found[publisher.addresses.traces[entry.id]] = publisher.trace_href(entry.id)
    return sorted(found.items(), key=lambda pair: pair[0].encode("utf-16-be"))


def hits(report: Report, publisher: Publisher) -> list[Hit]:
    addresses, name = publisher.addresses, publisher.span_title
    found = [
        Hit(run, "run", addresses.run(number), "") for number, run in enumerate(addresses.runs)
    ]
    for attempts in report.dataset.cases.values():
        last = attempts[-1]
        context = f"case, {last.result.verdict} in {addresses.runs[last.run]}"
        found.append(Hit(publisher.case_name(last), context, publisher.case_href(last), ""))
    for trace in report.traces.values():
        if href := publisher.trace_href(trace.id):
            context = f"trace {publisher.short_id(trace.id)}"
            for attempt in report.dataset.attempts_on.get(trace.id, [])[:1]:
                context += f", {publisher.case_name(attempt)} in {addresses.runs[attempt.run]}"
            found.append(
                Hit(name(trace.name), context, href, search_words(trace, report, publisher))
            )
            if span := trace.signals.get("error") or trace.signals.get("recovered"):
                errors = ", ".join(publisher.screen.error_types(trace.error_types)) or "error"
                title = f"{errors} in {name(span.name)}"
                found.append(Hit(title, context, publisher.span_href(span), "error"))
    return found
