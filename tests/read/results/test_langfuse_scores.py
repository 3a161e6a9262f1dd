import json

import pytest

SCORES = [  # Its name, type and observation; its value in version 3 of the API, and before that.
    ("right", "BOOLEAN", None, False, (0, "False")),
    ("recall", "NUMERIC", None, 0, (0, None)),
    ("recall", "NUMERIC", None, 0.5, (0.5, None)),
    ("tone", "CATEGORICAL", None, "rude", (2, "rude")),
    ("output", "CORRECTION", None, "paris", (0, "paris")),
    ("grounded", "BOOLEAN", "o1", True, (1, "True")),
]


def score(name, **fields):
    return {"id": "s", "name": name, "timestamp": "2026-05-09T10:00:00Z"} | fields


def page(*scores):
    return {"data": list(scores), "meta": {"limit": 50}}


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def subject(span):
    return {"kind": "observation", "id": span, "traceId": "t1"} if span else TRACE


TRACE = {"kind": "trace", "id": "t1"}
V3 = [
    score(name, dataType=kind, value=value, subject=subject(span))
    for name, kind, span, value, _ in SCORES
]
V2 = [
    score(name, dataType=kind, value=value, stringValue=text, traceId="t1", observationId=span)
    for name, kind, span, _, (value, text) in SCORES
]
EXPORTED = [
    score(name, data_type=kind, value=value, string_value=text, trace_id="t1", observation_id=span)
    for name, kind, span, _, (value, text) in SCORES
]


@pytest.mark.parametrize(
    "content", [lines(page(*V3[:2]), page(), page(*V3[2:])), page(*V2), lines(*EXPORTED)]
)
def test_each_trace_or_observation_that_was_judged_is_a_result(read, content):
    got = read(content)
    assert not got.problems
    whole, part = got.results
    assert (whole.trace_id, whole.span_id, whole.verdict) == ("t1", "", "failed")
    assert (whole.scores, whole.tags) == ({"right": 0, "recall": 0.25}, {"tone": "rude"})
    assert whole.reason == "output: paris"
    assert (part.span_id, part.verdict, part.scores) == ("o1", "passed", {"grounded": 1})


def test_scores_of_no_trace_are_one_warning(read):
    of_session = V3[0] | {"subject": {"kind": "session", "id": "chat-1"}}
    got = read(page(of_session, of_session, V3[2]))
    assert [(each.name, each.severity) for each in got.problems] == [
        ("score_without_trace", "warning")
    ]
    assert got.each("scores") == [{"recall": 0.5}]


def test_a_bad_score_costs_only_itself(read):
    got = read(lines(V3[2], V3[0] | {"subject": {"kind": "trace"}}))
    assert [(each.severity, each.line) for each in got.problems] == [("error", 2)]
    assert got.each("scores") == [{"recall": 0.5}]
