import json

import pytest


def row(provider="openai:gpt-4o", label="Answer {{q}}", column=0, q="Where is it?", **test):
    return {
        "provider": {"id": provider},
        "prompt": {"raw": label.replace("{{q}}", q), "label": label},
        "promptIdx": column,
        "success": True,
        "failureReason": 0,
        "namedScores": {},
        "testCase": {"vars": {"q": q}} | test,
    }


def test_figures_equal_promptfoos_own(read, recorded):
    got = read(recorded("promptfoo.json.gz"), "baseline.results.json")
    assert not got.problems
    assert set(got.each("run")) == {"baseline"}
    assert got.verdicts() == {"passed": 6, "failed": 5, "errored": 1}
    assert (got.mean("has_target"), got.mean("concise")) == pytest.approx((7 / 11, 9.769 / 11))
    assert (got.tokens("input"), got.tokens("output")) == (554, 73)
    assert {span.trace_id for span in got.spans} == set(got.each("trace_id"))
    failed = got.case("order-eta")
    assert (failed.error, failed.tags) == ("", {"category": "orders"})


def test_json_lines_in_any_order_give_the_same_results(read, recorded):
    document = json.loads(recorded("promptfoo.json.gz"))
    whole = read(document)
    lines = read("\n".join(map(json.dumps, reversed(document["results"]["results"]))))
    for field in ("case_id", "verdict", "scores", "trace_id", "run_key"):
        assert lines.each(field) == whole.each(field)


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ([("openai:a", "{{q}}"), ("openai:b", "{{q}}")], ["openai:a", "openai:b"]),
        ([("echo", "Be brief: {{q}}"), ("echo", "Tell a joke")], ["prompt 1", "prompt 2"]),
        (
            [("file:///home/me/a.py", "{{q}}"), ("https://x.test/a", "{{q}}")],
            ["provider 1", "provider 2"],
        ),
        ([("exec:run", "{{q}}"), ("echo", "A {{q}}")], ["provider 1, prompt 1", "echo, prompt 2"]),
        ([("echo", "{{q}}"), ("echo", "{{q}}")], ["echo", "echo #2"]),
    ],
)
def test_each_column_is_a_run_whose_name_holds_no_prompt_or_address(read, columns, names):
    assert read([row(*pair, column=n) for n, pair in enumerate(columns)]).each("run") == names


def test_a_prompts_own_label_names_its_run(read):
    labelled = row(column=1) | {"prompt": {"raw": "Be brief. Where is it?", "label": "terse"}}
    assert read([row(), labelled]).each("run") == ["prompt 1", "terse"]


def test_case_ids_pair_across_runs_and_say_when_they_are_content(read):
    got = read(
        [
            row(description="Handles refunds"),
            row(description="Handles refunds"),
            row(description="greeting", q="Hello"),
            row(description="greeting", q="Salut"),
            row(description="My parcel is late", q="My parcel is late. Why?"),
            row(q="Unnamed?"),
        ]
    )
    assert list(zip(got.each("case_id"), got.each("case_is_content"), strict=True)) == [
        ("Handles refunds", False),
        ("Handles refunds", False),
        ("greeting: Hello", True),
        ("greeting: Salut", True),
        ("My parcel is late", True),
        ("Unnamed?", True),
    ]


def test_only_metadata_that_groups_cases_is_a_tag(read):
    got = read([row(q=who, metadata={"area": "eu", "customer": who}) for who in ("ann", "bo")])
    assert got.each("tags") == [{"area": "eu"}] * 2
    assert got.results[0].extra["metadata"] == '{"customer": "ann"}'


def test_older_rows_tell_an_error_by_its_lack_of_grading(read):
    old = row() | {"success": False, "error": "no"}
    del old["failureReason"]
    results = [old, old | {"gradingResult": {"pass": False}}]
    got = read({"results": {"version": 2, "stats": {}, "results": results}})
    assert got.each("verdict") == ["errored", "failed"]


def test_its_csv_points_to_json(read):
    column = "Status,Score,Named Scores,Grader Reason,Comment"
    (problem,) = read(f"q,[a] Hi,{column},[b] Hi,{column}\n", "results.csv").problems
    assert "-o results.json" in problem.advice
