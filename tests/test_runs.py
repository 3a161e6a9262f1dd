"""Runs, joins and comparisons, from files to figures."""

import gzip

import pytest
from sites import flat, text_of, write_lines

import spansite


def results(run, verdicts, **more):
    words = {"1": {"passed": True}, "0": {"passed": False}, "e": {"error": "boom"}, "-": None}
    cases = ((n, words[v]) for n, v in enumerate(verdicts))
    return [{"run": run, "case_id": f"c{n}"} | row | more for n, row in cases if row]


def digest(tmp_path, rows, spans=(), **options):
    write_lines(tmp_path / "in/results.jsonl", rows)
    if spans:
        write_lines(tmp_path / "in/spans.jsonl", spans)
    return spansite.stats(tmp_path / "in", **options)


def test_repeats_are_averaged_before_cases(tmp_path):
    epochs = ["111", "110", "000", "100", "111"]
    rows = [
        {"case_id": f"q{n}", "passed": mark == "1", "scores": {"right": int(mark)}}
        for n, marks in enumerate(epochs)
        for mark in marks
    ]
    (run,) = digest(tmp_path, rows).figures.runs
    assert (run.pass_rate, run.metrics["right"].cases) == (pytest.approx(0.6), 5)
    assert run.metrics["right"].stderr == pytest.approx(0.194365, abs=1e-6)
    spansite.build(tmp_path / "in", output=tmp_path / "site")
    assert 'Flaky cases</span>\n<a href="../run/results.html?repeats=flaky#cases">2<' in text_of(
        tmp_path / "site"
    )


def test_an_error_is_no_pass_and_pass_to_error_is_a_regression(tmp_path):
    figures = digest(tmp_path, results("baseline", "1101-") + results("new", "e11-1")).figures
    (comparison,) = figures.comparisons
    assert figures.runs[1].pass_rate == 0.75
    assert (comparison.paired, comparison.fixed, comparison.regressed) == (3, 1, 1)
    assert (comparison.only_in_baseline, comparison.only_in_candidate) == (1, 1)


@pytest.mark.parametrize(
    ("before", "after", "sentence"),
    [
        ("0" * 9 + "111", "1" * 9 + "000", "Fixed 9, broke 3: could be chance, p = 0.15"),
        ("111111", "000000", "Fixed 0, broke 6: a real drop, p = 0.031"),
        ("10", "10", "No case changed its verdict"),
    ],
)
def test_the_verdict_in_words(tmp_path, before, after, sentence):
    (verdict,) = digest(tmp_path, results("a", before) + results("b", after)).verdicts
    assert verdict == f"b against a. {sentence}."


def test_the_baseline_is_the_option_else_the_name_else_the_first(tmp_path):
    def baseline(names, **options):
        rows = [row for name in names for row in results(name, "1")]
        return {c.baseline for c in digest(tmp_path, rows, **options).figures.comparisons}

    assert baseline(["a", "baseline", "c"], baseline="c") == {"c"}
    assert baseline(["a", "baseline", "c"]) == {"baseline"}
    assert baseline(["b", "a"]) == {"b"}
    with pytest.raises(spansite.SpansiteError, match="Did you mean 'main'"):
        baseline(["main", "pr"], baseline="mian")


def test_runs_are_ordered_by_start_and_only_those_that_share_cases_are_compared(tmp_path):
    rows = results("late", "1", trace_id="t2") + results("early", "1", trace_id="t1")
    rows += results("other", "-1")
    figures = digest(tmp_path, rows, [flat("t1", "s"), flat("t2", "s", at=60)]).figures
    assert [run.name for run in figures.runs] == ["early", "late", "other"]
    assert [(c.baseline, c.candidate) for c in figures.comparisons] == [("early", "late")]


def test_namesakes_in_other_folders_stay_apart_and_copies_add_nothing(tmp_path):
    first = write_lines(tmp_path / "a/r.jsonl", results("nightly", "11"))
    second = write_lines(tmp_path / "b/r.jsonl", results("nightly", "10"))
    (tmp_path / "a/r.jsonl.gz").write_bytes(gzip.compress(first.read_bytes()))
    runs = spansite.stats(first, tmp_path / "a", second, first).figures.runs
    assert [(run.name, run.results) for run in runs] == [("nightly", 2), ("nightly (2)", 2)]


def test_joins_are_reported_not_guessed(tmp_path):
    hex_id = "0a" * 16
    spans = [flat(t, "s", attributes={"eval.execution_id": "twice"}) for t in ("t1", "t2")]
    spans += [
        flat(hex_id, "root"),
        flat(hex_id, "kid", "root", attributes={"execution_id": "deep"}),
    ]
    rows = [
        {"case_id": "ambiguous", "execution_id": "twice"},
        {"case_id": "settled", "execution_id": "twice", "trace_id": "t2"},
        {"case_id": "on a child", "execution_id": "deep"},
        {"case_id": "spelled otherwise", "trace_id": f"tr-{hex_id.upper()}"},
        {"case_id": "no such trace", "execution_id": "gone"},
        {"case_id": "no such span", "trace_id": "t1", "span_id": "gone"},
    ]
    found = digest(tmp_path, rows, spans)
    assert found.figures.runs[0].linked == 3
    counts = {problem.name: problem.count for problem in found.problems}
    assert counts == {"ambiguous_result": 1, "unmatched_result": 2}


def test_execution_ids_that_share_a_trace_each_pay_for_their_own_subtree(tmp_path):
    spans = [flat("t", "run", took=9)]
    for n, usd in enumerate([1, 2]):
        spans.append(flat("t", f"c{n}", "run", attributes={"execution_id": f"e{n}"}))
        spans.append(flat("t", f"x{n}", f"c{n}", "tool.x", attributes={"cost.usd": usd}))
    rows = [{"run": f"r{n}", "case_id": "c", "execution_id": f"e{n}"} for n in range(2)]
    assert [run.cost_usd for run in digest(tmp_path, rows, spans).figures.runs] == [1, 2]


def test_scores_on_spans_join_their_result_or_make_a_run(tmp_path):
    score = {"gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.value": 0.5}
    events = [{"name": "gen_ai.evaluation.result", "attributes": score}]
    spans = [flat(trace, "s", events=events) for trace in ("judged", "alone")]
    runs = digest(tmp_path, results("eval", "1", trace_id="judged"), spans).figures.runs
    assert [(r.name, r.linked, r.metrics["tone"].mean) for r in runs] == [
        ("eval", 1, 0.5),
        ("span scores", 1, 0.5),
    ]


@pytest.mark.parametrize(
    ("values", "verdicts", "mean"),
    [
        (["yes"], (1, 0), 1),
        (["No"], (0, 1), 0),
        (["no", "yes"], (0, 1), 0.5),
        ([3, 4], (0, 0), 3.5),
    ],
)
def test_mlflow_says_yes_for_a_pass_and_scores_of_one_name_are_averaged(
    tmp_path, values, verdicts, mean
):
    assessments = [{"assessment_name": "relevant", "feedback": {"value": v}} for v in values]
    trace = {"info": {"assessments": assessments}, "data": {"spans": [flat("t", "s")]}}
    (run,) = spansite.stats(write_lines(tmp_path / "mlflow.jsonl", [trace])).figures.runs
    assert ((run.passed, run.failed), run.metrics["relevant"].mean) == (verdicts, mean)


def test_equal_files_are_repeats_or_other_runs_not_copies(tmp_path):
    for n, verdict in enumerate("110"):
        write_lines(tmp_path / f"main/try{n}.jsonl", results("r", verdict))
    write_lines(tmp_path / "pr/try0.jsonl", results("r", "1"))
    runs = spansite.stats(tmp_path).figures.runs
    assert [(run.results, run.pass_rate) for run in runs] == [(3, pytest.approx(2 / 3)), (1, 1)]


def test_span_scores_are_averaged_and_find_their_case_in_another_file(tmp_path):
    def judged(trace, value):
        score = {"gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.value": value}
        events = [{"name": "gen_ai.evaluation.result", "attributes": score}]
        return flat(trace, f"s{value}", "root", events=events)

    roots = [flat(trace, "root", attributes={"case.id": "same"}) for trace in "abc"]
    write_lines(tmp_path / "in/roots.jsonl", roots)
    spans = [judged("a", 1), judged("a", 0), judged("b", 1), judged("c", 1)]
    own, of_spans = digest(tmp_path, results("eval", "1", trace_id="a"), spans).figures.runs
    assert (own.metrics["tone"].mean, of_spans.metrics["tone"].cases) == (0.5, 1)
