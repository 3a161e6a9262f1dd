"""Agents send their whole history with each call. The transcript holds each message once."""

from collections import Counter
from collections.abc import Sequence

from ..model.content import Content, Message
from ..model.traces import Node

Ranges = list[list[int]]
"""Places in the transcript, as [start, stop) pairs: a long history is one pair."""


class Transcript:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._places: dict[tuple[Message, int], int] = {}

    def add(self, content: Content) -> tuple[Ranges, Ranges]:
        """Where one call's input and output are. A second "yes" in a history is a new message."""
        said: Counter[Message] = Counter()
        return self._place(content.input_messages, said), self._place(content.output_messages, said)

    def _place(self, messages: Sequence[Message], said: Counter[Message]) -> Ranges:
        ranges: Ranges = []
        for message in messages:
            said[message] = times = said.get(message, 0) + 1
            place = self._places.setdefault((message, times), len(self.messages))
            if place == len(self.messages):
                self.messages.append(message)
            if ranges and ranges[-1][1] == place:
                ranges[-1][1] += 1
            else:
                ranges.append([place, place + 1])
        return ranges


def speakers(nodes: Sequence[Node], contents: Sequence[Content]) -> list[Node]:
    """The spans whose messages are the conversation: counted model calls, if they hold any."""
    talking = [
        node
        for node, content in zip(nodes, contents, strict=True)
        if content.input_messages or content.output_messages
    ]
    calls = [node for node in talking if node.span.kind == "model"]
    counted = [node for node in calls if not node.uncounted]
    return sorted(counted or calls or talking, key=lambda node: node.span.start_ns or 0)
