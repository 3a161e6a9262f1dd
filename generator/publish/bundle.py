"""The files of an evidence bundle: one trace and its results, through the screen."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

from msgspec import json
from msgspec.structs import asdict, replace

from ..analyse.evidence import Case, weigh_evidence
from ..analyse.outcome import versions_of
from ..group.join import canonical
from ..model import bundle
from ..model.dataset import Dataset
from ..model.results import Weighed
from ..model.runs import Attempt
from ..model.spans import Attributes, Event, Link, RawSpan, Settled, Span
from ..model.traces import Node, Trace
from ..normalise import Vocabulary
from .addresses import public_names
from .otlp import otlp_of
from .publisher import Publisher
from .screen import Text, Withheld

WITHHELD = "[withheld]"


class Bundler:
    def __init__(
        self, trace: Trace, dataset: Dataset, vocabulary: Vocabulary, publisher: Publisher
    ) -> None:
        self.trace, self.dataset, self.vocabulary = trace, dataset, vocabulary
        self.screen, self.addresses = publisher.screen, publisher.addresses
        self.trace_id = self.addresses.traces[trace.id]
        ids = (id_ for node in trace.nodes for id_ in (node.span.span_id, node.span.parent_id))
        self._span_ids = public_names(filter(None, ids), self.screen.id, "span")
        self._used = sorted({each for node in trace.nodes for each in versions_of(node)})
        self._names = {each.value for each in self._used}  # Of models and versions.
        self._stand_ins: dict[str, str] = {}

    def members(
        self, page: bytes, scopes: Mapping[Attempt, tuple[int, int]], is_synthetic: bool
    ) -> dict[str, bytes]:
        """`scopes` gives the slice of the trace that each result judges."""
        spans = list(map(self._span, self.trace.nodes))
        request, free_ids = otlp_of(spans)
        manifest = bundle.Manifest(
            format_version=bundle.FORMAT_VERSION,
            trace_id=self.trace_id,
            content_shown=self.screen.show_content,
            synthetic=is_synthetic,
            ids=free_ids,
            shared=[place for place, span in enumerate(spans) if span.shared],
        )
        results = (self._result(attempt, *scope) for attempt, scope in scopes.items())
        return {
            bundle.MANIFEST: json.format(json.encode(manifest)) + b"\n",
            bundle.PAGE: page,
            bundle.SPANS: json.encode(request) + b"\n",
            bundle.RESULTS: json.Encoder().encode_lines(results),
            bundle.VERSIONS: json.format(json.encode(self._versions())) + b"\n",
        }

    def _span(self, node: Node) -> RawSpan:
        span, screen = node.span, self.screen
        attributes, withheld = self._attributes(span.attributes)
        settled = Settled(not node.uncounted, node.cost.usd if node.cost else None, node.unpriced)
        facts = {field: self._fact(field, value) for field, value in span.facts.items()}
        attributes |= self.vocabulary.settled(span, settled, facts, withheld)
        if not screen.show_content:
            attributes = self._document_ids(span) | attributes
        return RawSpan(
            trace_id=self.trace_id,
            span_id=self._span_id(span.span_id),
            parent_id=self._span_id(span.parent_id),
            name=screen.name(span.name),
            start_ns=span.start_ns,
            end_ns=span.end_ns,
            otel_kind=span.otel_kind,
            status="error" if span.recorded_error else "ok" if span.status == "ok" else "unset",
            status_message=_shown(screen.word(span.status_message), WITHHELD),
            attributes=attributes,
            resource=self._attributes(span.resource)[0],
            scope=screen.name(span.scope),
            events=tuple(
                Event(screen.event_name(e.name), e.time_ns, self._attributes(e.attributes)[0])
                for e in span.events
            ),
            links=tuple(filter(None, map(self._link, span.links))),
            trace_state=_shown(screen.content(span.trace_state)),
            dropped=span.dropped,
            shared=span.shared,
        )

    def _span_id(self, id_: str) -> str:
        return self._span_ids.get(id_) or self.screen.id(id_)

    def _attributes(self, attributes: Attributes) -> tuple[Attributes, list[str]]:
        """Those that may be shown, and the keys of the rest."""
        names = public_names(attributes, self.screen.name, "attribute")
        values = {names[key]: self.screen.value(key, value) for key, value in attributes.items()}
        shown = {key: value for key, value in values.items() if not isinstance(value, Withheld)}
        return shown, [key for key in values if key not in shown]

    def _fact(self, field: str, value: Any) -> Any:
        """What is withheld is numbered, so that equal values stay equal."""
        if not isinstance(value, str):
            return value
        is_safe = value in self._names or self.vocabulary.publishable_fact(field, value)
        if is_safe or self.screen.show_content:
            return self.screen.name(value)
        return self._stand_ins.setdefault(value, f"withheld #{len(self._stand_ins) + 1}")

    def _document_ids(self, span: Span) -> Attributes:
        """What a default page shows of documents, whose attribute is withheld for their text."""
        retrieves = span.kind in ("retrieval", "rerank") or "retrieved_k" in span.facts
        documents = self.vocabulary.content(span).documents if retrieves else ()
        ids = (_shown(self.screen.document_id(document.id)) for document in documents)
        shown = [replace(d, id=id_, text="") for d, id_ in zip(documents, ids, strict=True) if id_]
        return self.vocabulary.documents(shown)

    def _link(self, link: Link) -> Link | None:
        name = self.addresses.traces.get(link.trace_id)
        if name is None and self.dataset.is_selection:
            return None
        attributes = self._attributes(link.attributes)[0]
        return Link(name or self.screen.id(link.trace_id), self._span_id(link.span_id), attributes)

    def _result(self, attempt: Attempt, start: int, stop: int) -> dict[str, Any]:
        """A row of the native format, with what the content said about the evidence."""
        result, screen, nodes = attempt.result, self.screen, self.trace.nodes[start:stop]
        is_whole = len(nodes) == len(self.trace.nodes)
        top = nodes[0].span.span_id if nodes else canonical(attempt.span_id)
        metrics = public_names(result.scores, screen.name, "metric")
        is_plain = screen.id(result.execution_id) == result.execution_id
        row = {
            "run": self.addresses.runs[attempt.run],
            "case_id": self.addresses.cases[result.case_id],
            "verdict": result.verdict,
            "scores": {metrics[name]: score for name, score in result.scores.items()},
            "execution_id": result.execution_id if is_plain else "",
            "trace_id": self.trace_id,
            "span_id": "" if is_whole else self._span_id(top),
            **{f: _shown(screen.word(getattr(result, f))) for f in ("predicted", "label", "error")},
            **{
                field: _shown(screen.content(getattr(result, field)))
                for field in ("input", "expected", "output", "reason")
            },
            "expected_documents": _all_shown(map(screen.document_id, result.expected_documents)),
            "retrieved": _all_shown(map(screen.content, result.retrieved)),
            "tags": self._texts({k: screen.tag(k, v) for k, v in result.tags.items()}),
            "extra": self._texts({k: screen.column(k, v) for k, v in result.extra.items()}),
            "evidence": self._weighed(Case(result, nodes, self.vocabulary.content)),
        }
        return {name: value for name, value in row.items() if value}

    def _texts(self, texts: dict[str, Text]) -> dict[str, str]:
        names = public_names(texts, self.screen.name, "column")
        return {names[key]: text for key, text in texts.items() if isinstance(text, str)}

    def _weighed(self, case: Case) -> Weighed:
        evidence = weigh_evidence(case)
        if evidence is None:
            return Weighed()
        span_id = self._span_id(evidence.node.span.span_id) if evidence.node else ""
        return Weighed(evidence.state, self.screen.name(evidence.sentence), span_id, evidence.match)

    def _versions(self) -> dict[str, Any]:
        name = self.screen.name
        return {
            "spansite": version("spansite"),
            "genai-prices": version("genai-prices"),
            "trace": [{k: name(v) for k, v in asdict(each).items()} for each in self._used],
        }


def _shown(text: Text, instead: str = "") -> str:
    return text if isinstance(text, str) else instead


def _all_shown(texts: Iterable[Text]) -> list[str]:
    return [text for text in texts if isinstance(text, str)]
