"""The checks of what each span records. Each returns how much it measured, and its misses."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from ...model.spans import Kind
from ...model.traces import Node
from .subject import Subject
from .tally import Measured, Miss

_VERSIONS: dict[Kind, tuple[tuple[str, str], ...]] = {
    "model": (("model", "model"), ("prompt_version", "prompt version")),
    "tool": (("tool_version", "tool version"),),
    "policy": (("policy_version", "policy version"),),
}
_REFERENCES = ("input_reference", "tool_arguments_hash")


def completeness(subject: Subject) -> Measured:
    own = subject.settings.quality
    expected, own_keys = len(own.expect_spans), list(own.expect.items())
    misses: list[Miss] = [
        (subject.root, f"no span named {pattern}")
        for pattern in own.expect_spans
        if not any(fnmatchcase(node.span.name, pattern) for node in subject.nodes)
    ]
    for node in subject.judged:
        span = node.span
        wanted, absent = subject.vocabulary.missing(span)
        for pattern, keys in own_keys:
            if fnmatchcase(span.name, pattern):
                recorded = span.resource | span.attributes
                wanted += len(set(keys).difference(absent))
                absent += tuple(
                    key
                    for key in dict.fromkeys(keys)
                    if key not in absent and not any(fnmatchcase(k, key) for k in recorded)
                )
        expected += wanted
        if absent:
            misses += [(node, f"no {key}") for key in absent]
    return expected, misses


def error_coverage(subject: Subject) -> Measured:
    failed = [n for n in subject.judged if n.span.status == "error" or n.span.recorded_error]
    misses = []
    for node in failed:
        span = node.span
        has_code = "error_type" in span.facts or span.status != "error"
        parts = {"error code": has_code, "reason": span.status_message.strip()}
        if absent := [part for part, is_there in parts.items() if not is_there]:
            misses.append((node, _lacking(absent)))
    return len(failed), misses


def cost_attribution(subject: Subject) -> Measured:
    """Most tools are free, and so is a request that failed before it used a token."""
    paid = [
        node
        for node in subject.nodes
        if node.cost or (node.unpriced and (node.span.usage or node.span.status in ("ok", "unset")))
    ]
    return len(paid), [(node, _why_unpriced(node)) for node in paid if node.unpriced]


def replay(subject: Subject) -> tuple[Measured, Measured]:
    """Replay readiness, and the part of it that is about versions."""
    recorded_by_twins = {n.span.kind for n in subject.twins if n.index in subject.with_input}
    calls, unready, unversioned = 0, [], []
    for node, absent in _absent_versions(subject):
        calls += 1
        kind = node.span.kind
        why = _lacking(absent) if absent else ""
        if why:
            unversioned.append((node, why))
        has_input = node.index in subject.with_input or kind in ("policy", *recorded_by_twins)
        if not has_input and node.span.facts.keys().isdisjoint(_REFERENCES):
            why = _lacking(["input", *absent])
        if why:
            unready.append((node, why))
    return (calls, unready), (calls, unversioned)


def private_input(subject: Subject) -> Measured:
    takers = [n for n in subject.nodes if n.index in subject.with_input or n.span.kind in _VERSIONS]
    return len(takers), [
        (node, "arguments are stored" if node.span.kind == "tool" else "input is stored")
        for node in takers
        if node.index in subject.with_input
    ]


def _absent_versions(subject: Subject) -> Iterator[tuple[Node, list[str]]]:
    """A prompt's version may be set once, on a span above the calls that use it."""
    versioned_until = 0
    for node in subject.judged:
        facts = node.span.facts
        if "prompt_version" in facts and node.stop > versioned_until:
            versioned_until = node.stop
        if needs := _VERSIONS.get(node.span.kind):
            inherited = "prompt_version" if node.index < versioned_until else ""
            yield node, [label for fact, label in needs if fact not in facts and fact != inherited]


def _why_unpriced(node: Node) -> str:
    if not node.span.usage:
        return "no token counts"
    return "no price for the model" if "model" in node.span.facts else "no model name"


def _lacking(parts: list[str]) -> str:
    return "no " + ", no ".join(parts)
