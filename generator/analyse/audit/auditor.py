"""Runs every check: on each batch of traces in a worker, then on the input as a whole."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ...model.dataset import Dataset
from ...model.runs import Attempt
from ...model.traces import Trace
from ...normalise import Vocabulary
from ...sensitive import Scrubber
from ...settings import Settings
from ..cardinality import Cardinality
from ..columns import columns_of
from . import context, linkage, shape, spans
from .sensitive import sensitive_values
from .subject import Subject
from .tally import CheckName, Measured, Tally

_OF_A_TRACE: dict[CheckName, Callable[[Subject], Measured]] = {
    "completeness": spans.completeness,
    "error_coverage": spans.error_coverage,
    "cost_attribution": spans.cost_attribution,
    "private_input": spans.private_input,
    "parent_child_validity": shape.parent_child_validity,
    "single_root": shape.single_root,
    "export_loss": shape.export_loss,
    "model_spans": shape.model_spans,
    "tool_spans": shape.tool_spans,
    "policy_spans": shape.policy_spans,
    "queue_wait": shape.queue_wait,
    "callbacks": shape.callbacks,
    "sampling_decisions": shape.sampling_decisions,
    "tenancy": shape.tenancy,
}


class Audit:
    def __init__(self) -> None:
        self.tallies: defaultdict[CheckName, Tally] = defaultdict(Tally)
        self.cardinality = Cardinality()
        self.origins: dict[str, context.Origin] = {}

    def absorb(self, other: "Audit") -> None:
        for name, tally in other.tallies.items():
            self.tallies[name].absorb(tally)
        self.cardinality.absorb(other.cardinality)
        self.origins |= other.origins

    def conclude(self, dataset: Dataset, settings: Settings) -> None:
        """Once every batch has been absorbed."""
        origins, self.origins = self.origins, {}
        self.record(context.handovers_between(dataset, origins))
        whole: dict[CheckName, Measured] = {
            "results_linked": linkage.results_linked(dataset),
            "traces_linked": linkage.traces_linked(dataset, origins),
            "failures_kept": linkage.failures_kept(dataset),
            "export_loss": linkage.results_not_lost(dataset),
            "retention": linkage.retention(dataset, origins, settings.quality.retention_days),
        }
        self.record(whole.items())
        # With no decision anywhere, the traces may never have been sampled.
        if self.tallies["sampling_decisions"].missed == len(origins):
            del self.tallies["sampling_decisions"]

    def record(self, found: Iterable[tuple[CheckName, Measured]]) -> None:
        for name, (measured, misses) in found:
            if measured:
                self.tallies[name].count(measured, misses)


def audit_batch(
    traces: Sequence[Trace],
    attempts: Sequence[Attempt],
    vocabulary: Vocabulary,
    scrubber: Scrubber,
    settings: Settings,
) -> Audit:
    audit = Audit()
    for trace in traces:
        subject = Subject(trace, vocabulary, settings)
        readiness, versions = spans.replay(subject)
        audit.record([(name, check(subject)) for name, check in _OF_A_TRACE.items()])
        audit.record([("replay_readiness", readiness), ("versions", versions)])
        audit.record(context.handovers_within(subject))
        audit.origins[trace.id] = context.origin_of(subject)

    columns = columns_of(traces, attempts)
    scanned = sum(len(trace.nodes) for trace in traces) + len(attempts)
    found = sensitive_values(columns, scrubber, settings.privacy.patterns)
    audit.record([("sensitive_values", (scanned, found))])
    audit.cardinality.count(columns, vocabulary)
    return audit
