"""Whether one run stays one trace as it passes between services and workers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from ...model.dataset import Dataset
from ...model.runs import SpanRef
from .subject import Subject
from .tally import CheckName, Measured


class Origin(Struct, frozen=True, gc=False):
    """Where a trace starts, and the runs that it says it is part of."""

    root: SpanRef
    service: str
    worker: str
    run_ids: frozenset[str]
    is_repeat: bool  # It only records again a call that another trace holds.


def origin_of(subject: Subject) -> Origin:
    facts = subject.root.span.facts
    runs = {node.span.facts["run_id"] for node in subject.nodes if "run_id" in node.span.facts}
    service, worker = facts.get("service", ""), facts.get("worker", "")
    return Origin(SpanRef.to(subject.root), service, worker, frozenset(runs), not subject.judged)


def handovers_within(subject: Subject) -> Iterator[tuple[CheckName, Measured]]:
    """Each further service or worker in a trace was handed its id."""
    facts = [node.span.facts for node in subject.nodes]
    places = {(each["service"], each.get("worker")) for each in facts if "service" in each}
    if len(places) > 1:
        services = len({service for service, _ in places})
        yield "propagation", (len(places) - 1, ())
        yield "services", (services - 1, ())
        yield "workers", (len(places) - services, ())


def handovers_between(
    dataset: Dataset, origins: Mapping[str, Origin]
) -> Iterator[tuple[CheckName, Measured]]:
    """A run that goes on in a new trace has lost its context, unless a link joins the two."""
    linked = neighbours(dataset)
    firsts: dict[str, Origin] = {}
    for trace_id in dataset.traces:
        origin = origins[trace_id]
        earlier = [firsts.setdefault(run_id, origin) for run_id in sorted(origin.run_ids)]
        first = next((each for each in earlier if each is not origin), None)
        if first is None or origin.is_repeat or _are_peers(first, origin, dataset):
            continue
        is_linked = any(
            not origins[other].run_ids.isdisjoint(origin.run_ids) for other in linked[trace_id]
        )
        found = 1, [] if is_linked else [(origin.root, "its run began in another trace")]
        yield "propagation", found
        if origin.service != first.service:
            yield "services", found
        elif origin.worker != first.worker:
            yield "workers", found


def neighbours(dataset: Dataset) -> defaultdict[str, set[str]]:
    """The traces that each trace links to, or is linked from."""
    linked: defaultdict[str, set[str]] = defaultdict(set)
    for target, crossings in dataset.crossings_into.items():
        for crossing in crossings if target in dataset.traces else ():
            linked[target].add(crossing.from_trace)
            linked[crossing.from_trace].add(target)
    return linked


def _are_peers(a: Origin, b: Origin, dataset: Dataset) -> bool:
    """Some teams give one run id to a whole batch, whose traces are executions of their own."""
    one, other = (dataset.traces[origin.root.trace_id] for origin in (a, b))
    if one.executions and other.executions:
        return one.executions.keys().isdisjoint(other.executions.keys())
    both_judged = one.id in dataset.attempts_on and other.id in dataset.attempts_on
    start_alike = (a.root.name, a.service) == (b.root.name, b.service)
    return start_alike and (both_judged or a.worker == b.worker)
