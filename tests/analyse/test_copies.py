import random

from spans import at

from spansite.group.copies import merge_copies
from spansite.model.spans import Event, Link, RawSpan


def raw(span_id="a", start=0, end=100, name="chat", **fields):
    return RawSpan("t", span_id, name=name, start_ns=at(start), end_ns=at(end), **fields)


def test_the_finished_copy_wins_and_keeps_what_only_the_other_had():
    retry, done = Event("retry", at(5)), Event("done", at(90))
    early = raw(end=None, name="{model}", attributes={"a": 1, "b": 1}, events=(retry,), scope="s")
    late = raw(status="error", attributes={"b": 2}, events=(done,), links=(Link("u", "x"),))
    assert merge_copies([early, late]) == [
        raw(
            status="error",
            attributes={"a": 1, "b": 2},
            events=(retry, done),
            links=late.links,
            scope="s",
        )
    ]


def test_copies_in_containers_of_different_precision_merge():
    exact = raw(start=0.0004, events=(Event("retry", at(5.0004)),))
    (merged,) = merge_copies([exact, raw(events=(Event("retry", at(5)),))])
    assert len(merged.events) == 1


def test_events_that_one_copy_repeats_are_kept():
    chunks = (Event("chunk", at(5)),) * 3
    assert merge_copies([raw(events=chunks), raw(end=None, events=chunks[:1])])[0].events == chunks


def test_a_record_with_no_times_adds_to_its_span():
    (merged,) = merge_copies([raw(), raw(start=None, end=None, name="", attributes={"a": 1})])
    assert merged == raw(attributes={"a": 1})


def test_different_spans_on_one_id_are_kept():
    for other in raw(start=50), raw(name="search"), raw(shared=True), raw(parent_id="q"):
        assert len(merge_copies([raw(parent_id="p"), other])) == 2


def test_order_and_repetition_change_nothing():
    rng = random.Random(1)
    for _ in range(300):
        spans = [
            raw(
                rng.choice("ab"),
                rng.choice([None, 0, 0.5, 50]),
                rng.choice([None, 100]),
                rng.choice(["", "x", "y"]),
                attributes={rng.choice("km"): rng.random()},
            )
            for _ in range(rng.randint(3, 7))
        ]
        assert merge_copies(rng.sample(spans * 2, 2 * len(spans))) == merge_copies(spans)
