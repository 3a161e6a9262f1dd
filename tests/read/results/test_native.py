import csv
import io
import json
import random

import pytest
from msgspec.structs import asdict, replace

from spansite.model.results import Result
from spansite.read.results.result_row import ResultRow

CLEAN = "case_id,passed,recall,input\n007,true,0.75,Où?\n7,false,0.25,Là\n"


def rows(*records):
    return "\n".join(json.dumps({"case_id": f"c{n}"} | record) for n, record in enumerate(records))


def column(name, *values):
    return rows(*({name: value} for value in values))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Nightly results,,,\n\n" + CLEAN + ",,,\n\n",
        CLEAN.replace("case_id,passed,recall", " Case ID ,PASSED,Scores.Recall"),
        CLEAN.replace("case_id", "caseId"),
        CLEAN.replace("true", "Yes").replace("false", "FAIL"),
        CLEAN.replace("0.75", "75%").replace("0.25", "２５ %"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n7,", "\ncase_id,passed,recall,input\n7,"),
        ",case_id,passed,recall,input\n0,007,True,0.75,Où?\n1,7,False,0.25,Là\n",
        '[{"case_id": "007", "passed": 1, "recall": "0.75", "input": "Où?"},'
        '{"case_id": 7.0, "passed": false, "scores": {"recall": 0.25}, "input": "Là"}]',
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, saved):
    got = read(saved, "baseline.results.csv")
    assert not got.problems
    assert [replace(result, path="") for result in got.results] == [
        Result(
            run="baseline", case_id="007", verdict="passed", scores={"recall": 0.75}, input="Où?"
        ),
        Result(run="baseline", case_id="7", verdict="failed", scores={"recall": 0.25}, input="Là"),
    ]


@pytest.mark.parametrize(
    ("row", "verdict"),
    [
        ({}, "unscored"),
        ({"passed": None}, "unscored"),
        ({"passed": False, "predicted": "a", "label": "a"}, "failed"),
        ({"passed": True, "error": "timeout"}, "errored"),
        ({"passed": True, "error": "None"}, "passed"),
        ({"passed": "skipped"}, "skipped"),
        ({"verdict": "failed", "error": "assertion"}, "failed"),
        ({"verdict": "approve", "passed": True}, "passed"),
        ({"predicted": "Fraud ", "label": "fraud"}, "passed"),
        ({"predicted": "none", "label": "none"}, "passed"),
        ({"predicted": "1.0", "label": 1}, "passed"),
        ({"predicted": "007", "label": "7"}, "failed"),
        ({"predicted": None, "label": "fraud"}, "failed"),
        ({"predicted": "fraud"}, "unscored"),
        ({"label": "fraud"}, "unscored"),
    ],
)
def test_verdict(read, row, verdict):
    assert read(rows(row)).each("verdict") == [verdict]


@pytest.mark.parametrize(
    ("name", "values", "scores"),
    [
        ("hit", [True, False, None], [1, 0, None]),
        ("recall", [0, float("nan"), "n/a", "#DIV/0!", 1], [0, None, None, None, 1]),
        ("judge_score", [4, "1,250.5", "1 250"], [4, 1250.5, 1250]),
        ("judge_score", ["4,5", "1.250", "1,250"], [4.5, 1250, 1.25]),
        ("retrieved", [True, False], [1, 0]),
        ("latency", [0.5, 12], [0.5, 12]),
    ],
)
def test_score_columns(read, name, values, scores):
    got = read(column(name, *values), scores=("Latency",))
    assert got.each("scores") == [{name: score} for score in scores]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("amount", ["1", "0.5", "9000"]),
        ("account", ["001", "000"]),
        ("score_reason", ["too long", "1", "vague"]),
        ("underscore", ["4", "5"]),
    ],
)
def test_a_column_is_content_as_a_whole(read, name, values):
    got = read(column(name, *values))
    assert got.each("extra") == [{name: value} for value in values]
    assert not any(got.each("scores")) and not got.problems


def test_a_spoiled_score_column_is_reported(read):
    (problem,) = read(column("recall", 0.5, "about half", 1)).problems
    assert (problem.severity, problem.line) == ("warning", 2)
    assert problem.detail == "recall holds 'about half'"


@pytest.mark.parametrize("cell", ["a; b", "a|b", '["a", "b"]', "['a', 'b']", "['a' 'b']", "[a, b]"])
def test_a_list_in_a_cell(read, cell):
    assert read(column("expected_documents", cell)).each("expected_documents") == [("a", "b")]


def test_objects_in_cells_and_spread_over_columns(read):
    got = read('case_id,scores,tags,Tags.Tier\nc1,{\'f1\': 0.5},"{""area"": ""eu""}",1\n')
    assert (got.each("scores"), got.each("tags")) == ([{"f1": 0.5}], [{"area": "eu", "tier": "1"}])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("c2,maybe,1", "passed: 'maybe' is neither a pass nor a fail"),
        ("c2,true,high", "judge_score: 'high' is not a number"),
        ('c2,true,"1,250"', "may mark decimals or thousands"),
        ("c2,true,0,5", "4 cells under 3 names"),
        ("Exported on Monday", "1 cells under 3 names"),
        ('"c2"x,true,1', "stray quote"),
        (",true,1", "no case_id"),
    ],
)
def test_a_bad_row_is_named_and_costs_only_itself(read, bad, cause):
    got = read(f"Title\ncase_id,passed,judge_score\nc1,true,1\n{bad}\nc3,false,2\n")
    (problem,) = got.problems
    assert (problem.severity, problem.line) == ("error", 4)
    assert cause in f"{problem.message} {problem.detail}"
    assert got.each("case_id") == ["c1", "c3"]


def test_a_row_of_totals_is_no_case(read):
    got = read(CLEAN + "total,true,0.5,Sum it\nTotal,,1.5,\n")
    assert got.each("case_id") == ["007", "7", "total"]
    assert got.mean("recall") == 0.5
    assert [problem.name for problem in got.problems] == ["totals_row"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,passed\n1,true\n", "The results have no case_id"),
        ("case_id,f1,F1\n1,1,1\n", "Two columns have the same name"),
    ],
)
def test_a_bad_header_is_named(read, text, message):
    assert [problem.message for problem in read(text).problems] == [message]


@pytest.mark.parametrize("padding", ["", "x", "xx"])
def test_a_long_table_whose_head_ends_within_a_character(read, padding):
    answer = padding + "退" * 200_000
    assert read(f"case_id,output\nc1,{answer}\n").each("output") == [answer]


def random_result(rng, number):
    def text():
        return "".join(rng.choices("ab,;'\"\n\\[退 ", k=rng.randrange(8))).strip()

    return Result(
        run=rng.choice(["baseline", "candidate"]),
        case_id=f"{number:03}",
        verdict=rng.choice(["passed", "failed", "errored", "skipped", "unscored"]),
        scores={"Has Target": rng.choice([None, 0.0, rng.uniform(-9, 9)])},
        trace_id=f"{rng.getrandbits(128):032x}",
        tags={"Area": "eu"},
        extra={"Amount": "1"},
        expected_documents=tuple(filter(None, [text(), text()])),
        retrieved=tuple(filter(None, [text(), text()])),
        started_ns=rng.randrange(10**18, 2 * 10**18),
        **{field: text() for field in ("predicted", "label", "input", "output", "error")},
    )


def test_any_result_can_be_written_as_a_row_and_read_back(read):
    rng = random.Random(1)
    results = [random_result(rng, number) for number in range(200)]
    records = [
        {name: value for name, value in asdict(result).items() if name in ResultRow.model_fields}
        | {"started_at": result.started_ns}
        for result in results
    ]
    table = io.StringIO()
    writer = csv.DictWriter(table, records[0])
    writer.writeheader()
    writer.writerows(
        {name: v if isinstance(v, str) else json.dumps(v) for name, v in record.items()}
        for record in records
    )
    for saved in (records, table.getvalue()):
        assert [replace(result, path="") for result in read(saved).results] == results


def test_the_schema_describes_every_column():
    schema = ResultRow.model_json_schema()
    assert schema["required"] == ["case_id"]
    assert all(column["description"] for column in schema["properties"].values())
