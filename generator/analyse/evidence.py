"""Did the evidence that a case needed reach the model? Each way of telling is one function."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from ..model.content import Content, Document
from ..model.results import Result
from ..model.spans import Span
from ..model.traces import Node

ContentOf = Callable[[Span], Content]

# A longer answer is rarely quoted word for word, so its absence says nothing.
LONGEST_QUOTED_ANSWER = 80
_SOURCES = ("retrieval", "tool", "other")
_TOO_COMMON = {"yes", "no", "true", "false", "none", "n/a"}
_SEARCH_TOOL = re.compile("search|retriev", re.IGNORECASE)
_RECALL_SCORE = re.compile(r"(?<![a-z])recall(?![a-z])|retrieval.hit", re.IGNORECASE)
# These measure the answer's overlap with a reference, not what was retrieved.
_OTHER_RECALL = re.compile("rouge|bert|answer|token|tool", re.IGNORECASE)


class Evidence(Struct, frozen=True):
    state: Literal["missing", "partial", "present"]
    sentence: str
    node: Node | None
    match: Literal["", "structural", "textual"]


class Case:
    """A result and the spans behind it, oldest first. Content is parsed only if a rule asks."""

    def __init__(self, result: Result, nodes: Sequence[Node], content: ContentOf) -> None:
        self.result, self.content = result, content
        self.nodes = sorted(_outside_judges(nodes), key=lambda node: node.span.start_ns or 0)

    def of_kind(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.span.kind in kinds and not node.uncounted]

    @cached_property
    def retrievers(self) -> list[Node]:
        return [node for node in self.nodes if self._retrieves(node.span)]

    def _retrieves(self, span: Span) -> bool:
        if span.kind == "rerank":
            return False
        if span.kind == "retrieval" or "retrieved_k" in span.facts or "recall_hit" in span.facts:
            return True
        return span.kind == "tool" and bool(_SEARCH_TOOL.search(span.facts.get("tool_name", "")))

    def documents(self, *kinds: str) -> Iterator[tuple[Node, tuple[Document, ...]]]:
        for node in self.of_kind(*kinds):
            if documents := self.content(node.span).documents:
                yield node, documents

    @property
    def last_retriever(self) -> Node | None:
        return self.retrievers[-1] if self.retrievers else None


def _outside_judges(nodes: Sequence[Node]) -> list[Node]:
    """An evaluator's calls grade the answer, and had no part in making it."""
    judges = [node for node in nodes[1:] if node.span.kind == "evaluator"]
    inside: set[int] = set()
    for judge in judges:
        if judge.index not in inside:
            inside.update(range(judge.index + 1, judge.stop))
    return [node for node in nodes if node.index not in inside]


def weigh_evidence(case: Case) -> Evidence | None:
    """The most direct way of telling that applies, or None if the record does not say."""
    if weighed := case.result.evidence:
        node = next((node for node in case.nodes if node.span.span_id == weighed.span_id), None)
        state = weighed.state
        return Evidence(state, weighed.sentence, node, weighed.match) if state else None
    stated = by_documents(case) or by_recall_hit(case) or by_recall_score(case)
    return stated or by_text(case)


def by_documents(case: Case) -> Evidence | None:
    expected = set(case.result.expected_documents)
    if not expected:
        return None
    returned = [(n, _ids(case.content(n.span).input_documents)) for n in case.of_kind("rerank")]
    returned += [(node, _ids(docs)) for node, docs in case.documents(*_SOURCES)]
    returned = [(node, ids) for node, ids in returned if ids]
    returned += [(n, set()) for n in case.retrievers if n.span.facts.get("retrieved_k") == 0]
    if not returned:
        return None
    found = expected & set().union(*(ids for _, ids in returned))
    lost = {id_: node for id_, node in _lost_in_reranking(case).items() if id_ in found}
    of_expected = f"of {len(expected)} expected document{'s' * (len(expected) > 1)}"
    if lost:
        sentence = f"{len(lost)} {of_expected} retrieved, then dropped in reranking"
        reranker = max(lost.values(), key=lambda node: node.index)
        return Evidence(_state(1 - len(lost) / len(found)), sentence, reranker, "structural")
    node = max(reversed(returned), key=lambda pair: len(pair[1] & expected))[0]
    sentence = f"{len(found)} {of_expected} returned"
    return Evidence(_state(len(found) / len(expected)), sentence, node, "structural")


def _lost_in_reranking(case: Case) -> dict[str, Node]:
    """Each document that was dropped for good, and by which reranker.

    A reranker answers only for what it was given: its recorded input, else what was retrieved
    since the last one, else that one's output if its own came from there.
    """
    dropped: dict[str, Node] = {}
    unranked, kept, previous = set[str](), set[str](), set[str]()
    for node, documents in case.documents("rerank", *_SOURCES) if case.of_kind("rerank") else ():
        ids = _ids(documents)
        if node.span.kind != "rerank":
            unranked |= ids
        elif ids:
            recorded = _ids(case.content(node.span).input_documents)
            given = recorded or set(unranked) or (previous if ids <= previous else set())
            if given <= previous and given.isdisjoint(unranked):
                kept -= given
            dropped |= dict.fromkeys(given - ids, node)
            unranked -= given
            kept |= ids
            previous = ids
    return {id_: node for id_, node in dropped.items() if id_ not in kept and id_ not in unranked}


def by_recall_hit(case: Case) -> Evidence | None:
    judged = [node for node in case.nodes if "recall_hit" in node.span.facts]
    if not judged:
        return None
    last = judged[-1]
    hits = [node for node in judged if node.span.facts["recall_hit"]]
    if hits and last.span.kind == "rerank" and last is not hits[-1]:
        return Evidence("missing", "recall_hit turned false in reranking", last, "structural")
    if hits:
        return Evidence("present", "the span records recall_hit = true", hits[-1], "structural")
    return Evidence("missing", "the span records recall_hit = false", last, "structural")


def is_recall(metric: str) -> bool:
    return bool(_RECALL_SCORE.search(metric)) and not _OTHER_RECALL.search(metric)


def by_recall_score(case: Case) -> Evidence | None:
    scores = [
        (score, name)
        for name, score in case.result.scores.items()
        if score is not None and is_recall(name)
    ]
    if not scores:
        return None
    score, name = max(scores)
    return Evidence(_state(score), f"the eval scored {name} {score:.2f}", case.last_retriever, "")


def by_text(case: Case) -> Evidence | None:
    answer = answer_pattern(case.result)
    if answer is None:
        return None
    texts = {
        node.index: _returned_text(case.content(node.span))
        for node in case.of_kind("retrieval", "tool", "rerank")
        if node.span.status != "error"
    }
    sources = [node for node in case.nodes if texts.get(node.index)]
    holders = [node for node in sources if answer.search(texts[node.index])]
    if holders:
        last = holders[-1]
        dropped = [n for n in sources[sources.index(last) + 1 :] if n.span.kind == "rerank"]
        if dropped and last.span.kind != "tool":
            sentence = "the expected answer was retrieved, then dropped in reranking"
            return Evidence("missing", sentence, dropped[0], "textual")
        return Evidence("present", "the expected answer is in what was returned", last, "textual")
    if any(map(answer.search, case.result.retrieved)):
        return Evidence("present", "the expected answer is in the retrieved text", None, "textual")
    searched = [node for node in case.retrievers if texts.get(node.index)]
    is_quotable = max(map(len, _answers(case.result))) <= LONGEST_QUOTED_ANSWER
    if (searched or case.result.retrieved) and is_quotable:
        sentence = "the expected answer is nowhere in the retrieved text"
        return Evidence("missing", sentence, searched[-1] if searched else None, "textual")
    return None


def answer_pattern(result: Result) -> re.Pattern[str] | None:
    """The expected answer as whole words: "7 days" is not in "17 days", nor "5" in "2.5"."""
    words = "|".join(
        r"\s+".join(map(re.escape, answer.split())) for answer in telling_answers(result)
    )
    if not words:
        return None
    return re.compile(rf"(?<![a-z0-9])(?<!\d[.,])(?:{words})(?![a-z0-9]|[.,]\d)", re.IGNORECASE)


def telling_answers(result: Result) -> list[str]:
    answers = (answer.strip().rstrip(".。") for answer in _answers(result))
    return [each for each in answers if len(each) > 1 and each.lower() not in _TOO_COMMON]


def _answers(result: Result) -> tuple[str, ...]:
    return (result.expected,) if result.answers is None else result.answers


def _returned_text(content: Content) -> str:
    if content.documents:
        return "\n".join(document.text for document in content.documents).strip()
    return content.output


def _ids(documents: Sequence[Document]) -> set[str]:
    return {document.id for document in documents if document.id}


def _state(share: float) -> Literal["missing", "partial", "present"]:
    return "missing" if share <= 0 else "partial" if share < 1 else "present"
