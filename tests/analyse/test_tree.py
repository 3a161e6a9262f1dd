import random

import pytest
from spans import at, node, span

from spansite.analyse.tree import build_tree


def outline(*spans):
    return [(n.span.name, n.depth, *n.flaws) for n in build_tree("t", list(spans)).nodes]


def test_spans_are_in_preorder_with_siblings_by_start():
    spans = span("late", "root", 50), span("leaf", "early", 20), span("early", "root", 10)
    assert outline(*spans, span("root")) == [("root", 0), ("early", 1), ("leaf", 2), ("late", 1)]


def test_the_true_root_comes_before_orphans_and_cycles():
    assert outline(
        span("orphan", "gone", 0),
        span("root", "", 5),
        span("second", "", 6),
        span("a", "b", 2),
        span("b", "a", 2.5),
        span("tail", "b", 1.9),
        span("self", "self", 9),
    ) == [
        ("root", 0),
        ("second", 0, "extra_root"),
        ("orphan", 0, "missing_parent"),
        ("a", 0, "parent_cycle"),
        ("b", 1, "parent_cycle"),
        ("tail", 2),
        ("self", 0, "parent_cycle"),
    ]


@pytest.mark.parametrize(
    ("start", "end", "flaws"),
    [
        (9, 101, ()),
        (500, 900, ()),
        (8, 50, ("clock_skew",)),
        (20, None, ("no_end",)),
        (None, None, ("no_times",)),
        (50, 40, ("ends_before_start",)),
    ],
)
def test_times_are_flagged_and_left_alone(start, end, flaws):
    child = node(
        build_tree("t", [span("root", "", 10), span("child", "root", start, end)]), "child"
    )
    assert (child.flaws, child.span.start_ns) == (flaws, at(start))


def test_dropped_data_is_flagged():
    assert outline(span("a", dropped=2)) == [("a", 0, "dropped_data")]


def test_the_trace_covers_every_recorded_time():
    tree = build_tree("t", [span("a", "", 10, 20), span("b", "a", 90), span("c", "a", 300, 5)])
    assert (tree.start_ns, tree.end_ns) == (at(5), at(300))
    assert build_tree("t", [span("a", "", None, None)]).start_ns is None


def test_the_server_half_goes_under_its_client_and_takes_the_children():
    assert outline(
        span("root"),
        span("call", "root", 1, name="client", service="web"),
        span("call", "root", 2, name="server", service="api", shared=True),
        span("query", "call", 3, service="api"),
        span("encode", "call", 4, service="web"),
    ) == [("root", 0), ("client", 1), ("server", 2), ("query", 3), ("encode", 2)]


def test_a_child_of_a_repeated_id_goes_to_the_span_that_was_running():
    assert outline(
        span("root"),
        span("x", "root", 0, 40, name="first"),
        span("x", "root", 50, 90, name="second"),
        span("child", "x", 60, 70),
    ) == [("root", 0), ("first", 1, "repeated_id"), ("second", 1, "repeated_id"), ("child", 2)]


def test_a_chain_may_be_deeper_than_the_stack():
    nodes = build_tree("t", [span(f"s{i}", f"s{i - 1}") for i in range(5000)]).nodes
    assert (nodes[-1].depth, nodes[0].stop) == (4999, 5000)


def test_any_parent_graph_gives_one_tree_with_every_span_once():
    rng = random.Random(1)
    for _ in range(500):
        size = rng.randint(1, 9)
        ids = rng.choice([rng.sample, lambda ids, k: rng.choices(ids, k=k)])("abcdefghi", size)
        spans = [
            span(
                id_,
                rng.choice(["", "gone", *ids]),
                rng.choice([None, 0, 5]),
                name=str(number),
                shared=rng.random() < 0.2,
            )
            for number, id_ in enumerate(ids)
        ]
        tree = build_tree("t", spans)
        assert tree == build_tree("t", rng.sample(spans, size))
        assert sorted(n.span.name for n in tree.nodes) == [each.name for each in spans]
        for index, each in enumerate(tree.nodes):
            holders = [n.index for n in tree.nodes[:index] if n.stop > index]
            assert (each.index, each.depth) == (index, len(holders))
            assert each.parent == (holders[-1] if holders else None)
