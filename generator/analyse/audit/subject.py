"""One trace, sorted once into what the checks ask for."""

from collections import defaultdict

from ...model.spans import Kind
from ...model.traces import Node, Trace
from ...normalise import Vocabulary
from ...settings import Settings
from ..twins import CALL_KINDS


class Subject:
    def __init__(self, trace: Trace, vocabulary: Vocabulary, settings: Settings) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        self.nodes, self.root = trace.nodes, trace.nodes[0]
        self.flawed = [node for node in trace.nodes if node.flaws]
        self.facts = set[str]().union(*[node.span.facts for node in trace.nodes])  # On any span.
        self.with_input = {node.index for node in trace.nodes if node.span.raw_input}

        # A call that two instrumentations recorded is judged once, by the span that is counted.
        self.judged: list[Node] = []
        self.twins: list[Node] = []
        self.of_kind: defaultdict[Kind, list[Node]] = defaultdict(list)
        for node in trace.nodes:
            if node.uncounted and node.span.kind in CALL_KINDS:
                self.twins.append(node)
            else:
                self.judged.append(node)
                self.of_kind[node.span.kind].append(node)
