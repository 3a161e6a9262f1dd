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
        for trace_id in group.traces:
            entry = unclaimed.pop(trace_id, None)
            if entry:
                batch.traces.append(trace_id)
            if entry or group.conversations:
                size += dataset.traces[trace_id].size
    return batches


def _groups(dataset: Dataset) -> Iterator[Batch]:
    for case, attempts in dataset.cases.items():
        yield Batch([attempt.trace_id for attempt in attempts], cases=[case])
    for session, traces in dataset.conversations.items():
        yield Batch(traces, conversations=[session])
    for trace_id in dataset.traces:
        yield Batch([trace_id])
