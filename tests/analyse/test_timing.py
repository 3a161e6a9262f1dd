import random

from spans import MS, agent, chat, span, tool, trace

from spansite.analyse.timing import critical_path, time_breakdown


def path(*spans):
    analysed = trace(*spans)
    return {analysed.nodes[index].span.span_id for index in critical_path(analysed)}


def breakdown(*spans):
    return {name: ns / MS for name, ns in time_breakdown(trace(*spans)).items() if ns}


def test_the_path_takes_the_slowest_of_parallel_work():
    assert path(
        agent("root"),
        chat("plan", "root", 0, 20.5),
        tool("slow", "root", 20, 70),
        tool("quick", "root", 21, 30),
        span("in quick", "quick", 22, 29),
        chat("answer", "root", 70, 100),
        span("untimed", "root", None, None),
    ) == {"root", "plan", "slow", "answer"}


def test_the_path_follows_work_that_outlives_its_parent():
    spans = span("send", "root", 0, 5), span("job", "send", 6, 500), tool("other", "root", 6, 90)
    assert path(agent("root"), *spans) == {"root", "send", "job"}


def test_a_trace_with_no_times_has_no_path_and_no_time():
    untimed = agent("root", "", None, None)
    assert (path(untimed), breakdown(untimed)) == (set(), {})


def test_waits_and_calls_inside_a_tool_are_not_tool_time():
    assert breakdown(
        agent("root"),
        span("queued", "root", 0, 10, kind="queue"),
        tool("refund", "root", 10, 90),
        span("approve", "refund", 20, 60, kind="approval"),
        chat("check", "refund", 60, 65),
    ) == {"queue": 10, "tool": 35, "approval": 40, "model": 5, "other": 10}


def test_parallel_work_is_counted_once():
    spans = chat("1", "r", 0, 50), chat("2", "r", 10, 60), tool("t", "r", 40, 100)
    assert breakdown(agent("r"), *spans) == {"model": 60, "tool": 40}


def test_the_breakdown_adds_up_to_the_duration():
    rng = random.Random(1)
    kinds = "model", "tool", "rerank", "approval", "queue", "agent"
    for _ in range(300):
        times = [None, *range(0, 100, 10)]
        analysed = trace(
            span("0"),
            *(
                span(
                    str(i), str(rng.randrange(8)), *rng.choices(times, k=2), kind=rng.choice(kinds)
                )
                for i in range(1, 8)
            ),
        )
        spent = time_breakdown(analysed).values()
        assert sum(spent) == analysed.end_ns - analysed.start_ns
        assert min(spent) >= 0
