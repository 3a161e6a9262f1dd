"""The acceptance checklist: each item, what it means, and how the input fares."""

from typing import NamedTuple

from ..analyse.audit.tally import ItemName, Tally

NOT_APPLICABLE, UNTOLD = "not applicable", "cannot be told from files"


class Item(NamedTuple):
    label: str
    rule: str
    if_unmeasured: str = NOT_APPLICABLE

    def status(self, tally: Tally) -> str:
        if not tally.measured:
            return self.if_unmeasured
        return "fail" if tally.missed else "pass"


ITEMS: dict[ItemName, Item] = {
    "single_root": Item("A single root", "Each trace hangs from one span"),
    "model_spans": Item("A span for each model call", "No other span holds tokens of its own"),
    "tool_spans": Item(
        "A span for each tool call", "Each call that a model's recorded answer asks for", UNTOLD
    ),
    "policy_spans": Item(
        "Separate policy and approval spans", "For each decision and each high-risk tool"
    ),
    "queue_wait": Item("Queue wait apart from execution", "A span that ends before the work does"),
    "services": Item("Context across services", "A run keeps its trace in the next service"),
    "workers": Item("Long tasks resumed across workers", "A run keeps its trace on a new worker"),
    "callbacks": Item("Callbacks linked", "A webhook or callback links to its cause"),
    "versions": Item("Versions recorded", "Of each model, prompt, tool and policy"),
    "private_input": Item(
        "No full arguments or private input stored", "In the source files, whatever this site shows"
    ),
    "sampling_decisions": Item(
        "Sampling decisions recorded", "In an attribute or the trace state", UNTOLD
    ),
    "failures_kept": Item(
        "Failed and high-risk traces kept",
        "Each failed result has its trace; other losses leave no sign",
        UNTOLD,
    ),
    "export_loss": Item(
        "No sign of export loss", "Missing parents, dropped counts, results without traces"
    ),
    "tenancy": Item("Tenant and environment present", "On a span or resource of each trace"),
    "retention": Item(
        "Retention respected", "Within quality.retention_days of the newest trace", UNTOLD
    ),
}
