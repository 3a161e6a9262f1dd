"""The traces of one session, read as a single thread."""

from collections.abc import Iterable

from msgspec import Struct

from ..analyse.totals import totals
from ..analyse.transcript import Transcript, speakers
from ..model.traces import Trace
from ..normalise import Vocabulary
from . import formats
from .messages import MessageView, message_views
from .publisher import Publisher
from .views import Link, Page


class Turn(Struct):
    trace: Link
    started: str
    spent: str
    has_error: bool


class ConversationView(Struct):
    name: str
    turns: list[Turn]
    messages: list[MessageView]


def conversation_page(
    session_id: str, traces: Iterable[Trace], vocabulary: Vocabulary, publisher: Publisher
) -> Page:
    transcript, sources, turns = Transcript(), list[int](), []
    for number, trace in enumerate(traces):
        href, spent = publisher.trace_href(trace.id), totals(trace.nodes)
        turns.append(
            Turn(
                Link(publisher.screen.span_name(trace.nodes[0].span), href),
                formats.instant(trace.start_ns),
                formats.usd(spent.cost_usd, spent.unpriced_calls) if href else "sampled out",
                spent.errors > 0,
            )
        )
        if href and publisher.screen.show_content:
            contents = [vocabulary.content(node.span) for node in trace.nodes]
            for node in speakers(trace.nodes, contents):
                transcript.add(contents[node.index])
            sources += [number] * (len(transcript.messages) - len(sources))

    name = publisher.addresses.conversations[session_id]
    view = ConversationView(
        name, turns, message_views(transcript.messages, sources, publisher.screen)
    )
    path = publisher.addresses.page("conversation", session_id)
    description = f"A conversation of {formats.count(len(turns), 'turn')}."
    return Page(path, "conversation", f"Conversation {name}", description, "traces", view)
