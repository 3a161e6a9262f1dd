"""`spansite check`: each gate fails when it should, and nothing passes for lack of a measure."""

import re
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from sites import DEMO_CONFIG, flat, run, write_lines

import spansite
from spansite.publish.measures import MEASURES

VERDICTS = {"P": "passed", "F": "failed", "E": "errored", "S": "skipped", "?": "unscored"}


def results(name, verdicts, prefix="c", **more):
    """A letter for each case. A dash leaves the case out."""
    return [
        {"run": name, "case_id": f"{prefix}{n}", "verdict": VERDICTS[letter], **more}
        for n, letter in enumerate(verdicts)
        if letter != "-"
    ]


def traced(name, took=1, tokens=1000, model="gpt-4o", cases=2):
    call = {"model": model, "input_tokens": tokens, "output_tokens": 0}
    rows = [row | {"trace_id": name + row["case_id"]} for row in results(name, "P" * cases)]
    return rows + [flat(r["trace_id"], "s", None, "model.call", 0, took, call) for r in rows]


@pytest.fixture
def check(tmp_path):
    def check(rows, *arguments, limits=""):
        (config := tmp_path / "spansite.toml").write_text(f"[check]\n{limits}")
        return run(
            "check", write_lines(tmp_path / "in.jsonl", rows), "--config", config, *arguments
        )

    return check


def failures(done):
    found = re.findall(r"(?m)^((?:FAILED|NOT MEASURED) .*?):", done.stdout)
    assert done.exit_code == (1 if found else 0), done.output
    return [" ".join(line.split()) for line in found]


BALANCE, MISSING = "FAILED Fixed and broken in new", "FAILED Missing cases in new"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("PPF", "PPF", []),
        ("PPF", "PFP", []),
        ("PPF", "PPFF", []),
        ("PPS", "PP-", []),
        ("PPF", "PFF", [BALANCE]),
        ("PPF", "PEF", [BALANCE]),
        ("PPF", "PP-", [MISSING]),
        ("PPF", "PSP", [MISSING]),
        ("PPF", "P?P", [MISSING]),
        ("PPF", "SSS", [MISSING]),
        ("PPF", "???", [MISSING]),
        ("PP", "--PP", [MISSING]),
    ],
)
def test_the_default_gates(before, after, expected, check):
    assert failures(check(results("new", after) + results("baseline", before))) == expected


def test_repeats_are_averaged(check):
    rows = results("baseline", "P") * 2 + results("new", "P") + results("new", "F")
    assert failures(check(rows)) == [BALANCE]


def test_every_run_of_the_same_cases_is_judged_and_no_other(check):
    rows = results("baseline", "PP") + results("good", "PP") + results("new", "PF")
    done = check(rows + results("other", "FF", "x"))
    assert failures(done) == [BALANCE]
    assert re.search(r"Judged +good, new\nNot judged +other", done.stdout)


def test_the_baseline_is_never_guessed(check, tmp_path):
    rows = results("old", "PP") + results("new", "PF")
    assert check(rows).exit_code == 2
    assert failures(check(rows, "--baseline", "old")) == [BALANCE]
    assert failures(check(rows, "--baseline", "new")) == []
    (config := tmp_path / "named.toml").write_text('baseline = "old"')
    assert not spansite.check(tmp_path / "in.jsonl", config=config).passed


@pytest.mark.parametrize(
    ("rows", "limits", "cause"),
    [
        (results("only", "PP"), "", "nothing to check"),
        (results("baseline", "PP"), "min_pass_rate = 0.5", "the only run"),
        (results("baseline", "??") + results("new", "??"), "", "no verdicts"),
        ([flat("t", "s")], "", "nothing to check"),
        ([flat("t", "s")], "min_pass_rate = 0.5", "holds none"),
        (results("only", "PP"), "min_pass_rate = 0.5\nmax_regressed = 0", "needs two runs"),
        (results("only", "PP"), "min_pas_rate = 0.5", "min_pass_rate"),
    ],
)
def test_nothing_to_check_is_an_error(rows, limits, cause, check):
    done = check(rows, limits=limits)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_significance_lets_a_small_drop_pass_but_no_missing_case(check):
    before, limits = results("baseline", "P" * 8), "significance = 0.05"
    assert failures(check(before + results("new", "FFFFFPPP"), limits=limits)) == []
    assert failures(check(before + results("new", "FFFFFFPP"), limits=limits)) == [BALANCE]
    assert failures(check(before + results("new", "PPPPPPP-"), limits=limits)) == [MISSING]


SCORED = results("new", "PPPPE", scores={"recall": 0.7})
SWAPPED = results("baseline", "PFF") + results("new", "FPP")
DEARER = traced("baseline") + traced("new", took=1.5, tokens=1200)
ORPHAN = [flat("t", "s"), flat("u", "s", "gone", attributes={"to": "ann@example.com"})]


@pytest.mark.parametrize(
    ("rows", "setting", "within", "beyond", "gate"),
    [
        (SCORED, "min_pass_rate", 0.8, 0.81, "Pass rate in new"),
        (SCORED, "min_mean.recall", 0.7, 0.71, "Mean recall in new"),
        (SCORED, "max_mean.recall", 0.7, 0.69, "Mean recall in new"),
        (SWAPPED, "max_regressed", 1, 0, "Broken cases in new"),
        (DEARER, "max_cost_growth", 0.2, 0.19, "Cost growth in new"),
        (DEARER, "max_latency_growth", 0.5, 0.49, "Latency growth in new"),
        (ORPHAN, "quality.parent_child_validity", 0.5, 0.51, "Quality parent_child_validity"),
        (ORPHAN, "quality.sensitive_values", 1, 0, "Quality sensitive_values"),
    ],
)
def test_each_limit_holds_up_to_its_value(rows, setting, within, beyond, gate, check):
    assert failures(check(rows, limits=f"{setting} = {within}")) == []
    assert failures(check(rows, limits=f"{setting} = {beyond}")) == [f"FAILED {gate}"]


def test_every_quality_figure_can_fail(tmp_path):
    limits = "\n".join(f"{name} = {int(name != 'sensitive_values')}" for name in MEASURES)
    (config := tmp_path / "spansite.toml").write_text(f"[check.quality]\n{limits}")
    stray = write_lines(tmp_path / "stray.jsonl", [flat("judged by nothing", "s")])
    checked = spansite.check(DEMO_CONFIG.parent / "data", stray, config=config)
    assert {gate.subject for gate in checked.gates if gate.state == "failed"} == set(MEASURES)


@pytest.mark.parametrize(
    ("rows", "limits", "gate"),
    [
        (SCORED, "min_mean.recal = 0", "Mean recal in new"),
        (results("new", "??"), "min_pass_rate = 0", "Pass rate in new"),
        (SWAPPED, "max_latency_growth = 9", "Latency growth in new"),
        (SCORED, "quality.completeness = 0", "Quality completeness"),
        (
            traced("baseline") + traced("new", model="our-own"),
            "max_cost_growth = 9",
            "Cost growth in new",
        ),
        (
            traced("baseline") + traced("new", cases=1) + results("new", "-P"),
            "max_cost_growth = 9",
            "Cost growth in new",
        ),
        (SCORED + results("next", "PPPPP"), "min_mean.recall = 0", "Mean recall in next"),
    ],
)
def test_a_limit_that_cannot_be_measured_fails(rows, limits, gate, check):
    assert failures(check(rows, limits=limits)) == [f"NOT MEASURED {gate}"]


def test_a_mistyped_metric_names_the_nearest(check):
    assert "Did you mean 'recall'?" in check(SCORED, limits="min_mean.recal = 0").stdout


def test_another_eval_need_not_have_the_metric_but_keeps_to_the_limits_it_has(check):
    rows = SCORED + results("other", "PF", "x")
    assert failures(check(rows, limits="min_mean.recall = 0.5")) == []
    assert failures(check(rows, limits="min_pass_rate = 0.6")) == ["FAILED Pass rate in other"]


def test_a_score_that_is_lost_is_a_missing_case(check):
    before = results("baseline", "??", scores={"recall": 1})
    after = results("new", "?", scores={"recall": 1}) + results("new", "-E")
    assert failures(check(before + after, limits="min_mean.recall = 1")) == [MISSING]


def test_the_demo_passes_and_its_summary_links_into_the_site(demo, tmp_path):
    summary, home = tmp_path / "new" / "summary.md", "https://example.org/evals/"
    checked = spansite.check(config=DEMO_CONFIG, markdown=summary, base_url=home)
    assert (checked.passed, checked.judged, checked.not_judged) == (
        True,
        ["candidate"],
        ["refunds"],
    )
    links = re.findall(rf"\]\({home}([^)]*)\)", summary.read_text("utf-8"))
    assert sum(link.startswith("go.html#") for link in links) == 2 * len(checked.cases) > 0
    for page, _, ids in (unquote(link).partition("#") for link in links):
        assert (demo / page).is_file()
        if ids:
            trace_id, span_id = ids.split("/")
            assert f'id="span-{span_id}"' in (demo / f"trace/{trace_id}.html").read_text("utf-8")


@pytest.mark.parametrize(
    "name",
    ["a|b", r"a\|b", "<b>x</b>", "@octocat #1", "[a](//b)", "`a` ``b", "a`", "*a* &amp;", "x)]("],
)
def test_names_stay_text_in_markdown(name, check, tmp_path):
    rows = [
        {"run": run_name, "case_id": name, "trace_id": name, "passed": run_name != name}
        for run_name in ("baseline", name)
    ]
    summary = tmp_path / "s.md"
    check([*rows, flat(name, name)], "--markdown", summary, "--base-url", "https://example.org")
    tokens = MarkdownIt().enable("table").parse(summary.read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {t.content for t in inline if t.type == "code_inline"} == {name, "baseline"}
    assert {t.type for t in inline} == {"text", "code_inline", "link_open", "link_close"}
    hrefs = [t.attrs["href"] for t in inline if t.type == "link_open"]
    assert [href.startswith("https://example.org/") for href in hrefs] == [True] * 4


def test_the_summary_fits_in_a_comment_and_puts_failures_first(check, tmp_path):
    long, summary = "`" * 290, tmp_path / "s.md"
    rows = results("baseline", "P" * 30, long)
    rows += [row for n in range(40) for row in results(f"{long}{n}", "F" * 30, long)]
    check(rows, "--markdown", summary, "--base-url", "https://example.org/" + "x" * 300)
    text = summary.read_text("utf-8")
    assert len(text) < 65_536
    assert "✅" not in text
    assert "And 50 more gates." in text
    assert "And 1180 more cases." in text


def test_the_summary_never_replaces_an_input(check, tmp_path):
    other = write_lines(tmp_path / "other.jsonl", SCORED)
    before = other.read_bytes()
    assert check(SWAPPED, "--markdown", other).exit_code == 2
    assert other.read_bytes() == before
