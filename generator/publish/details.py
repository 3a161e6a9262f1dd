"""Everything that the panel shows of a span."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from ..analyse.transcript import Ranges, Transcript, speakers
from ..model.content import Content
from ..model.dataset import Dataset
from ..model.runs import Attempt, Outcome
from ..model.spans import Attributes, Span, Usage
from ..model.traces import Cost, Flaw, Node, PriceLine, Trace
from ..normalise import Vocabulary
from . import formats
from .messages import DocumentView, MessageView, document_views, message_views
from .publisher import Publisher
from .screen import Pairs, Text
from .views import Tone

FLAWS: dict[Flaw, str] = {
    "missing_parent": "Its parent is not in the input",
    "extra_root": "The trace has more than one root",
    "parent_cycle": "Its parents form a cycle, which is broken here",
    "repeated_id": "A different span has the same id",
    "no_times": "It has no start time",
    "no_end": "It has no end time, so it may not have finished",
    "ends_before_start": "It ends before it starts",
    "clock_skew": "Its times fall outside its parent's, so clocks may be skewed",
    "dropped_data": "The SDK dropped some of its attributes, events or links",
}
_PRICED_BY = {
    "span": "As the span states",
    "settings": "Your price",
    "genai-prices": "genai-prices",
}
_NO_CONTENT = Content()


class Notice(Struct, array_like=True, gc=False):
    tone: Tone
    title: str
    text: Text = ""


class CostView(Struct, array_like=True, gc=False):
    usd: float
    source: str
    lines: Sequence[PriceLine]


class Entry(Struct, omit_defaults=True, gc=False):
    """An event or a link."""

    name: str
    note: str = ""
    href: str = ""
    attributes: Pairs | None = None


class Detail(Struct, omit_defaults=True, gc=False):
    kind: str
    keys: int  # The place of its attributes' keys among the trace's key lists.
    values: list[Text]
    resource: int  # Its place among the trace's resources.
    otel_kind: str = ""
    finish: str = ""
    usage: Usage | None = None
    notices: Sequence[Notice] = ()
    cost: CostView | None = None
    input_messages: Ranges = []
    output_messages: Ranges = []
    input: Text = ""
    output: Text = ""
    input_documents: Sequence[DocumentView] = ()
    documents: Sequence[DocumentView] = ()
    events: Sequence[Entry] = ()
    links: Sequence[Entry] = ()


class Details(Struct):
    spans: list[Detail]
    keys: list[tuple[str, ...]]
    resources: list[Pairs]
    messages: list[MessageView]
    spoken: int  # The first messages are the transcript; the rest only restate them.


def details_of(
    trace: Trace,
    outcomes: Mapping[Attempt, Outcome],
    dataset: Dataset,
    vocabulary: Vocabulary,
    publisher: Publisher,
) -> Details:
    screen, nodes = publisher.screen, trace.nodes
    expected = _expected_documents(trace, outcomes)
    incoming = _incoming_links(trace, dataset, publisher)
    resources, key_lists = _Resources(), dict[tuple[str, ...], int]()
    contents = [_content(node.span, vocabulary, screen.show_content) for node in nodes]

    spans = []
    for node, content in zip(nodes, contents, strict=True):
        span, attributes = node.span, node.span.attributes
        if screen.show_content:
            attributes = {k: v for k, v in attributes.items() if k not in content.keys}
        keys, values = screen.attributes(attributes)
        detail = Detail(
            span.kind,
            key_lists.setdefault(keys, len(key_lists)),
            values,
            resources.place(span),
            span.otel_kind,
            span.finish,
            span.usage,
        )
        if notices := [*_notices(node, publisher)]:
            detail.notices = notices
        if node.cost:
            detail.cost = _cost(node.cost, publisher)
        if span.events:
            detail.events = _events(span, publisher)
        if span.links or span.span_id in incoming:
            detail.links = _links(span, dataset, publisher) + incoming.get(span.span_id, [])
        if content is not _NO_CONTENT:
            _add_content(detail, content, expected[node.index], publisher)
        spans.append(detail)

    messages, spoken = _converse(nodes, contents, spans, publisher)
    return Details(
        spans, list(key_lists), list(map(screen.attributes, resources.seen)), messages, spoken
    )


def _expected_documents(trace: Trace, outcomes: Mapping[Attempt, Outcome]) -> list[Sequence[str]]:
    """For each span, those of the case that it belongs to."""
    expected: list[Sequence[str]] = [()] * len(trace.nodes)
    for attempt, outcome in outcomes.items():
        if outcome.root and attempt.result.expected_documents:
            top = trace.nodes[outcome.root.index]
            expected[top.index : top.stop] = [attempt.result.expected_documents] * (
                top.stop - top.index
            )
    return expected


def _converse(
    nodes: Sequence[Node], contents: Sequence[Content], spans: list[Detail], publisher: Publisher
) -> tuple[list[MessageView], int]:
    if not publisher.screen.show_content:
        return [], 0
    transcript, sources = Transcript(), list[int]()

    def hear(indexes: Sequence[int]) -> int:
        for index in indexes:
            detail = spans[index]
            detail.input_messages, detail.output_messages = transcript.add(contents[index])
            sources.extend([index] * (len(transcript.messages) - len(sources)))
        return len(sources)

    first = [node.index for node in speakers(nodes, contents)]
    spoken = hear(first)
    others = set(range(len(nodes))).difference(first)
    hear([i for i in sorted(others) if contents[i].input_messages or contents[i].output_messages])
    _lend_to_twins(nodes, spans)
    return message_views(transcript.messages, sources, publisher.screen), spoken


def _lend_to_twins(nodes: Sequence[Node], spans: list[Detail]) -> None:
    """Of two records of one call, often only one holds the messages."""
    calls = [node for node in nodes if node.span.kind == "model"]
    by_response = {
        node.span.facts.get("response_id"): spans[node.index]
        for node in calls
        if spans[node.index].input_messages and "response_id" in node.span.facts
    }
    for node in calls:
        detail, twin = spans[node.index], by_response.get(node.span.facts.get("response_id"))
        if not twin and node.parent is not None and nodes[node.parent].uncounted:
            twin = spans[node.parent] if spans[node.parent].kind == "model" else None
        if twin and not (detail.input_messages or detail.output_messages):
            detail.input_messages, detail.output_messages = (
                twin.input_messages,
                twin.output_messages,
            )


def _content(span: Span, vocabulary: Vocabulary, show_content: bool) -> Content:
    """A default build parses content only for the ids and scores of documents."""
    retrieves = span.kind in ("retrieval", "rerank") or "retrieved_k" in span.facts
    return vocabulary.content(span) if show_content or retrieves else _NO_CONTENT


def _add_content(
    detail: Detail, content: Content, expected: Collection[str], publisher: Publisher
) -> None:
    screen = publisher.screen
    detail.input, detail.output = screen.payload(content.input), screen.payload(content.output)
    if content.documents or content.input_documents:
        detail.input_documents = document_views(content.input_documents, expected, screen)
        detail.documents = document_views(content.documents, expected, screen)
    returned = {document.id for document in content.documents if document.id}
    if returned and (absent := sorted(set(expected) - returned)):
        shown = [text for text in map(screen.document_id, absent) if isinstance(text, str)]
        title = f"{formats.count(len(absent), 'expected document')} not returned here"
        detail.notices = [*detail.notices, Notice("warn", title, ", ".join(shown))]


class _Resources:
    """A trace has a few resources, each shared by many spans."""

    def __init__(self) -> None:
        self.seen: list[Attributes] = []
        self._places: dict[str, int] = {}
        self._last = 0

    def place(self, span: Span) -> int:
        if not self.seen or span.resource != self.seen[self._last]:
            self._last = self._places.setdefault(repr(span.resource), len(self.seen))
            if self._last == len(self.seen):
                self.seen.append(span.resource)
        return self._last


def _notices(node: Node, publisher: Publisher) -> Iterator[Notice]:
    span = node.span
    if span.status in ("error", "denied", "cancelled"):
        tone: Tone = "bad" if span.status == "error" else "warn"
        yield Notice(tone, span.status.capitalize(), publisher.screen.word(span.status_message))
    elif span.status_message:
        yield Notice("muted", "Status", publisher.screen.word(span.status_message))
    if span.finish == "length":
        at = f" at {span.usage.output:,} tokens" if span.usage and span.usage.output else ""
        yield Notice("warn", f"Cut off{at}", "The model reached its output limit.")
    elif span.finish == "filtered":
        yield Notice("warn", "Stopped by a content filter")
    if node.uncounted:
        yield Notice("muted", "Not counted", node.uncounted)
    if node.unpriced:
        cause = "Give the model a price under [prices]." if span.usage else "It records no tokens."
        yield Notice("muted", "Cost unknown", cause)
    for flaw in node.flaws:
        yield Notice("muted", FLAWS[flaw])


def _cost(cost: Cost, publisher: Publisher) -> CostView:
    model = f" for {publisher.screen.name(cost.priced_as)}" if cost.priced_as else ""
    return CostView(cost.usd, _PRICED_BY[cost.source] + model, cost.lines)


def _events(span: Span, publisher: Publisher) -> list[Entry]:
    screen = publisher.screen
    return [
        Entry(
            screen.event_name(event.name),
            formats.signed(formats.duration(event.time_ns - span.start_ns))
            if event.time_ns and span.start_ns
            else "",
            attributes=screen.attributes(event.attributes),
        )
        for event in span.events
    ]


def _links(span: Span, dataset: Dataset, publisher: Publisher) -> list[Entry]:
    entries = []
    for link in span.links:
        name = publisher.addresses.traces.get(link.trace_id)
        if name is None and dataset.is_selection:
            entries.append(Entry("To a trace outside this selection"))
            continue
        href = publisher.trace_href(link.trace_id, link.span_id)
        title = f"To trace {name or publisher.screen.id(link.trace_id)}"
        attributes = publisher.screen.attributes(link.attributes)
        entries.append(Entry(title, "" if href else "not on this site", href, attributes))
    return entries


def _incoming_links(trace: Trace, dataset: Dataset, publisher: Publisher) -> dict[str, list[Entry]]:
    incoming: dict[str, list[Entry]] = {}
    for crossing in dataset.crossings_into.get(trace.id, ()):
        name = publisher.addresses.traces[crossing.from_trace]
        href = publisher.trace_href(crossing.from_trace, crossing.from_span)
        incoming.setdefault(crossing.to_span, []).append(Entry(f"From trace {name}", href=href))
    return incoming
