"""The second pass is cut into batches that keep a case and its traces together."""

from collections.abc import Iterator

from msgspec import Struct

from ..model.dataset import Dataset

# Small enough to share out evenly and to hold in memory. It never depends on the core count.
BATCH_BYTES = 2 * 1024 * 1024
BATCH_CASES = 500


class Batch(Struct):
    """Each trace, case and conversation belongs to one batch, though others may read it."""

    traces: list[str] = []
    cases: list[str] = []
    conversations: list[str] = []


def batches_of(dataset: Dataset) -> list[Batch]:
    batches, size = [Batch()], 0
    unclaimed = dict(dataset.traces)
    for group in _groups(dataset):
        if size >= BATCH_BYTES or len(batches[-1].cases) >= BATCH_CASES:
            batches.append(Batch())
            size = 0
        batch = batches[-1]
        batch.cases += group.cases
        batch.conversations += group.conversations
        claimed = [id_ for id_ in group.traces if unclaimed.pop(id_, None)]
        batch.traces += claimed
        turns = [id_ for session in group.conversations for id_ in dataset.conversations[session]]
        size += dataset.size_of(turns or claimed)
    return batches


def _groups(dataset: Dataset) -> Iterator[Batch]:
    # What is larger than a batch is shared out, and read again for its case or conversation.
    yield from (Batch([id_]) for id_, entry in dataset.traces.items() if entry.size > BATCH_BYTES)
    for case, attempts in dataset.cases.items():
        yield Batch([attempt.trace_id for attempt in attempts], cases=[case])
    for session, traces in dataset.conversations.items():
        is_long = dataset.size_of(traces) > BATCH_BYTES
        yield Batch([] if is_long else traces, conversations=[session])
    for trace_id in dataset.traces:
        yield Batch([trace_id])
