import json
import random

from spansite.analyse.cost import Prices
from spansite.analyse.diff import diff, first_divergence
from spansite.analyse.totals import analyse_trace
from spansite.model.spans import RawSpan
from spansite.normalise import Vocabulary
from spansite.publish.edits import word_edits

VOCABULARY = Vocabulary({})
MS = 1_000_000


def trace(prefix, *steps):
    """A root and its steps, each a name, a start and an end in milliseconds, and attributes."""
    spans = [RawSpan(prefix, prefix, "", "agent.run", MS, 90_000 * MS)]
    for n, (name, start, end, attributes) in enumerate(steps):
        times = (start + 1) * MS, (end + 1) * MS
        spans.append(RawSpan(prefix, f"{prefix}{n}", prefix, name, *times, attributes=attributes))
    return analyse_trace(prefix, list(map(VOCABULARY.normalise, spans)), Prices({})).nodes


def differences(before, after):
    return [
        (
            (s.before or s.after).span.name,
            [c.aspect for c in s.changes] or (not s.before) - (not s.after),
        )
        for s in diff(before, after, VOCABULARY)
        if s.changes or not (s.before and s.after)
    ]


def asks(call_id):
    parts = [{"type": "tool_call", "id": call_id, "name": "look", "arguments": {"q": 1}}]
    return {"gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": parts}])}


def test_ids_jitter_and_the_order_of_parallel_calls_are_not_differences():
    before = trace(
        "a", ("model.call", 0, 900, asks("x")), ("tool.a", 900, 990, {}), ("tool.b", 901, 980, {})
    )
    after = trace(
        "b",
        ("model.call", 0, 1300, asks("y")),
        ("tool.b", 1300, 1390, {}),
        ("tool.a", 1302, 1310, {}),
    )
    assert differences(before, after) == []
    assert first_divergence(diff(before, after, VOCABULARY)) is None


def test_a_call_added_among_its_likes_is_the_one_marked():
    def looks(*queries):
        return [("tool.look", n, n + 1, {"input.value": q}) for n, q in enumerate(queries)]

    steps = diff(trace("a", *looks("x", "y")), trace("b", *looks("new", "x", "y")), VOCABULARY)
    assert [step.after.span.span_id for step in steps if not step.before] == ["b0"]
    assert not any(step.changes for step in steps)


def test_each_aspect_and_the_first_that_matters():
    def run(prefix, model, tokens, query, document, finish, took):
        usage = {"model": model, "input_tokens": tokens, "output_tokens": 1}
        found = {"gen_ai.retrieval.documents": json.dumps([{"id": document}]), "input.value": query}
        return trace(
            prefix,
            ("model.plan", 0, 10, usage),
            ("retrieval.kb", 10, 20, found),
            ("model.write", 20, 20 + took, {"gen_ai.response.finish_reasons": [finish]}),
            (f"tool.{prefix}", 9000, 9001, {}),
        )

    before = run("a", "gpt-4o", 10, "cats", "d1", "stop", 100)
    after = run("b", "gpt-4o-mini", 20, "dogs", "d2", "length", 5000)
    assert differences(before, after) == [
        ("model.plan", ["model", "tokens", "cost"]),
        ("retrieval.kb", ["documents", "arguments"]),
        ("model.write", ["finish", "time"]),
        ("tool.a", -1),
        ("tool.b", 1),
    ]
    assert first_divergence(diff(before, after, VOCABULARY)).after.span.name == "retrieval.kb"


def test_handing_over_to_another_agent_is_a_difference():
    before = trace("a", ("invoke_agent billing", 0, 9, {}))
    after = trace("b", ("invoke_agent refunds", 0, 9, {}))
    assert differences(before, after) == [("invoke_agent billing", -1), ("invoke_agent refunds", 1)]
    assert differences(before[1:], after[1:]) == []  # The roots of one case always pair.


def test_arguments_known_only_by_their_hash():
    def pays(digest):
        return trace("a", ("tool.pay", 0, 9, {"args_hash": digest}))

    assert differences(pays("1f"), pays("2e")) == [("tool.pay", ["arguments"])]
    assert differences(pays("1f"), pays("1f")) == []


def test_any_two_trees_align_with_every_span_once():
    rng = random.Random(1)

    def tree(prefix):
        spans = [
            RawSpan(
                prefix,
                f"s{n}",
                f"s{rng.randrange(n + 2)}",
                rng.choice("abc"),
                rng.randrange(1, 9),
                9,
            )
            for n in range(rng.randrange(1, 25))
        ]
        return analyse_trace(prefix, list(map(VOCABULARY.normalise, spans)), Prices({})).nodes

    def covered(pairs):
        spans = (range(n.index, n.index + 1 if other else n.stop) for n, other in pairs if n)
        return sorted(index for indexes in spans for index in indexes)

    for _ in range(200):
        before, after = tree("a"), tree("b")
        steps = diff(before, after, VOCABULARY)
        olds = covered((step.before, step.after) for step in steps)
        news = covered((step.after, step.before) for step in steps)
        assert (olds, news) == (list(range(len(before))), list(range(len(after))))


def test_words():
    assert word_edits(
        "Refund within 30 days of delivery.", "Refund within 14 days of delivery."
    ) == [
        ("same", "Refund within "),
        ("del", "30 "),
        ("ins", "14 "),
        ("same", "days of delivery."),
    ]
    assert word_edits("七天内可退款", "十天内可退款")[:2] == [("del", "七"), ("ins", "十")]
