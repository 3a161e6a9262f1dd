"""Agents send their whole history with each call. The transcript holds each message once."""

from collections import Counter
from collections.abc import Sequence

from ..model.content import Content, Message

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
