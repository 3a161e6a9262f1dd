import pickle
import random

import pytest
from spans import agent, chat, node, span, tool, trace

from spansite.analyse.cost import Prices
from spansite.analyse.totals import analyse_trace, totals
from spansite.analyse.twins import calls_of, repeated_traces
from spansite.model.spans import Usage

SDK = {"scope": "sdk"}
NO_SCOPE = {"scope": ""}

# Each case: the spans under an agent called "r", those left out, and the input tokens counted.
CASES = {
    "an agent repeats its calls": (
        [agent("a", "r", usage=Usage(200, 20)), chat("1", "a"), chat("2", "a")],
        "a",
        200,
    ),
    "an agent with no model span": ([agent("a", "r", usage=Usage(70, 7)), tool("t", "a")], "", 70),
    "a workflow repeats such an agent": (
        [span("w", "r", kind="workflow", usage=Usage(70, 7)), agent("a", "w", usage=Usage(70, 7))],
        "w",
        70,
    ),
    "only the agent has usage": (
        [agent("a", "r", usage=Usage(70, 7)), chat("1", "a", tokens=None)],
        "",
        70,
    ),
    "an agent's own usage beside an embedding": (
        [agent("a", "r", usage=Usage(70, 7)), chat("e", "a", tokens=(5, 0), kind="embedding")],
        "",
        75,
    ),
    "a tool repeats its sub-agent": (
        [tool("t", "r", usage=Usage(100, 10)), chat("1", "t")],
        "",
        100,
    ),
    "a model span wraps several": (
        [chat("w", "r", tokens=(200, 20)), chat("1", "w"), chat("2", "w")],
        "w",
        200,
    ),
    "three nested": ([chat("1", "r"), chat("2", "1"), span("x", "2"), chat("3", "x")], "12", 100),
    "only the outer has usage": ([chat("1", "r"), chat("2", "1", tokens=None, **SDK)], "1", 100),
    "a call under a tool under a call": ([chat("1", "r"), tool("t", "1"), chat("2", "t")], "", 200),
    "another model called during a stream": (
        [chat("1", "r"), chat("2", "1", tokens=(30, 1), model="gpt-4o-mini")],
        "",
        130,
    ),
    "side by side, disagreeing": (
        [
            chat("1", "r", 0, 99, (101, 18), response_id="m"),
            chat("2", "r", 1, 98, (100, 17), response_id="m", **SDK),
        ],
        "1",
        100,
    ),
    "a gateway with a skewed clock": (
        [chat("1", "r", 0, 9, response_id="m"), chat("2", "r", 50, 59, response_id="m", **SDK)],
        "1",
        100,
    ),
    "elsewhere in the tree": ([span("x", "r"), chat("1", "x"), chat("2", "r", 9, **SDK)], "2", 100),
    "the same with no scopes": (
        [
            span("x", "r"),
            chat("1", "x", **NO_SCOPE),
            chat("2", "r", 9, model="openai/gpt-4o-2024-08-06", **NO_SCOPE),
        ],
        "2",
        100,
    ),
    "a failed call seen twice": (
        [
            chat("1", "r", 0, 99, None, status="error"),
            chat("2", "r", 1, 98, None, status="error", **SDK),
        ],
        "1",
        0,
    ),
    "best of three": ([chat(name, "r", response_id="mock") for name in "123"], "", 300),
    "best of three with no scopes": ([chat(name, "r", **NO_SCOPE) for name in "123"], "", 300),
    "best of two, seen twice": (
        [chat("1", "r"), chat("2", "r"), chat("3", "r", 1, **SDK), chat("4", "r", 1, **SDK)],
        "12",
        200,
    ),
    "equal calls one after the other": (
        [chat("1", "r", 0, 50), chat("2", "r", 50, 99, **SDK)],
        "",
        200,
    ),
    "equal calls with different responses": (
        [chat("1", "r", response_id="a"), chat("2", "r", response_id="b", **SDK)],
        "",
        200,
    ),
    "usage reported after a stream": (
        [chat("1", "r", 0, 9, None), chat("2", "r", 50, 50)],
        "2",
        100,
    ),
    "an instant call after a failed one": (
        [chat("1", "r", 0, 9, None, status="error"), chat("2", "r", 50, 50)],
        "",
        100,
    ),
    "an unfinished call after one with no usage": (
        [chat("1", "r", 0, 9, None), chat("2", "r", 50, None), chat("3", "r", 0, 0)],
        "",
        200,
    ),
    "a call's request repeats it": (
        [chat("1", "r"), span("h", "1", usage=Usage(100, 10))],
        "h",
        100,
    ),
    "a tool, its MCP client and its server": (
        [
            tool("1", "r", tool_name="shop_search", tool_call_id="c"),
            tool("2", "1", tool_name="search", scope="mcp"),
            tool("3", "2", tool_name="search", scope="mcp"),
        ],
        "23",
        0,
    ),
    "a tool that uses another": ([tool("s", "r"), tool("x", "s", tool_name="news")], "", 0),
    "a sub-agent calls the same tool": (
        [tool("t", "r"), agent("a", "t"), tool("u", "a", tool_name="t")],
        "",
        0,
    ),
    "a tool call seen twice": (
        [tool("1", "r", tool_call_id="c"), tool("2", "r", 5, tool_call_id="c", **SDK)],
        "1",
        0,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_call_counts_once(case):
    spans, left_out, input_tokens = CASES[case]
    analysed = trace(agent("r"), *spans)
    assert {n.span.span_id for n in analysed.nodes if n.uncounted} == set(left_out)
    assert totals(analysed.nodes).input_tokens == input_tokens
    assert trace(*reversed(spans), agent("r")) == analysed


def test_the_counted_span_gains_what_only_its_twin_recorded():
    outer = chat("outer", tokens=(100, 10, 60), finish="length", cost_usd=0.5)
    figures = totals(trace(outer, chat("inner", "outer", **SDK)).nodes)
    assert (figures.truncated_calls, figures.cached_input_tokens, figures.cost_usd) == (1, 60, 0.5)


@pytest.mark.parametrize("own_finish", ["length", ""])
def test_a_finish_reason_on_the_agent_is_its_last_calls(own_finish):
    calls = chat("1", "a", 0, 9, finish="tool_call"), chat("2", "a", 10, finish=own_finish)
    analysed = trace(agent("a", finish="length"), *calls)
    assert totals(analysed.nodes).truncated_calls == 1
    assert node(analysed, "2").span.finish == "length"


def lone(name, *args, **fields):
    return name, calls_of(trace(chat(name, "", *args, **fields)))[0]


def test_a_call_absorbs_one_lone_twin_from_each_other_scope():
    counted = pickle.loads(pickle.dumps(calls_of(trace(agent("r"), chat("1", "r")))))
    candidates = [
        lone("twin", 1, **SDK),
        lone("second of that scope", 2, **SDK),
        lone("later", 200, 300, **SDK),
        lone("other counts", 1, 99, (5, 5), **SDK),
    ]
    assert repeated_traces(candidates, counted) == {"twin"}
    assert repeated_traces([lone("same scope")], counted) == set()
    assert repeated_traces([lone("a", **SDK), lone("b", scope="proxy")], counted) == {"a", "b"}


def test_of_two_lone_records_of_a_call_one_is_kept():
    assert repeated_traces([lone("outer"), lone("inner", 1, **SDK)], []) == {"outer"}
    assert repeated_traces([lone("request", 0, 9, None), lone("usage", 50, 50)], []) == {"request"}


def test_a_repeated_trace_adds_only_its_span():
    figures = totals(analyse_trace("t", [chat("1")], Prices({}), repeats_a_call=True).nodes)
    assert (figures.spans, figures.model_calls, figures.cost_usd) == (1, 0, None)


def test_a_second_instrumentation_changes_no_figure():
    rng = random.Random(1)
    for _ in range(200):
        spans, twins = [agent("r", end=999), agent("a", "r", end=999)], []
        for number in range(rng.randint(1, 8)):
            start, tokens = rng.randrange(300), rng.choice([(100, 10), (200, 20)])
            end = start + rng.randint(50, 200)
            spans.append(chat(f"c{number}", "a", start, end, tokens))
            twins.append((f"c{number}", start + 1, end - 1, tokens))
        place = rng.choice([None, "a", "r"])
        doubles = [chat(f"{of}'", place or of, *rest, **SDK) for of, *rest in twins]
        once, twice = trace(*spans).nodes[0], trace(*spans, *doubles).nodes[0]
        assert twice.total_tokens == once.total_tokens
        assert twice.total_usd == pytest.approx(once.total_usd)
