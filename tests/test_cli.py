"""The commands as a user meets them: what they print, and how they exit."""

import gzip
import json
import subprocess
import sys
from importlib.metadata import version

import pytest
from sites import flat, run, write_lines

from spansite.cli import main


@pytest.fixture(autouse=True)
def evals(tmp_path, monkeypatch):
    """One case, which passes in the baseline and fails in the candidate."""
    monkeypatch.chdir(tmp_path)
    for name in ("baseline", "candidate"):
        attributes = {"eval.execution_id": name, "note": "private"}
        result = {"case_id": "a", "execution_id": name, "passed": name == "baseline"}
        write_lines(tmp_path / "evals" / f"{name}.jsonl", [result])
        write_lines(tmp_path / "evals" / f"{name}.spans", [flat(name, "s", attributes=attributes)])
    return tmp_path / "evals"


def test_version():
    assert run("--version").stdout == f"spansite {version('spansite')}\n"


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_loads_nothing_heavy(command):
    arguments = ["-X", "importtime", "-m", "spansite", *command.split(), "--help"]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("Usage:")
    assert "click" in loaded
    assert not loaded & {"pydantic", "jinja2", "msgspec", "spansite.api"}


def test_the_schemas():
    settings, results = (json.loads(run("schema", name).stdout) for name in ("settings", "results"))
    assert settings["additionalProperties"] is False
    assert settings["$defs"]["Sampling"]["properties"]["rate"]["maximum"] == 1
    assert results["required"] == ["case_id"]
    assert all(column["description"] for column in results["properties"].values())


def test_the_closing_summary(tmp_path):
    done = run("build", "evals")
    files = sum(path.is_file() for path in (tmp_path / "site_out").rglob("*"))
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "Read        4 files: 2 traces, 2 spans, 2 results in 2 runs",
        "Linked      2 of 2 results to a trace",
        "Compared    candidate against baseline. Fixed 0, broke 1: could be chance, p = 1.",
        "Withheld    2 values; --show-content publishes them",
        "Problems    none",
        f"Site        site_out/index.html ({files} files)",
    ]
    assert "nothing: content is published" in run("build", "evals", "--show-content").stdout


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_gives_what_the_file_gives(evals, pack):
    spans = evals / "baseline.spans"
    piped = run("stats", "--json", "-", "evals/baseline.jsonl", stdin=pack(spans.read_bytes()))
    assert json.loads(piped.stdout)["runs"][0]["linked"] == 1
    assert piped.stdout == run("stats", "--json", spans, "evals/baseline.jsonl").stdout


def test_warnings_stay_out_of_the_json_and_fail_only_when_strict(evals):
    (evals / "stray.txt").write_text("Not a trace.")
    done = run("stats", "--json", "evals")
    assert json.loads(done.stdout)["traces"] == 2
    assert (done.exit_code, done.stderr[:8]) == (0, "warning:")
    assert "Problems    1, listed above" in run("build", "evals").stdout
    assert run("stats", "evals", "--strict").exit_code == 2


def test_only_a_failed_gate_exits_with_one():
    assert run("check", "evals").exit_code == 1
    assert run("check", "evals", "--baseline", "candidate").exit_code == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("build", "There is no input."),
        ("build -", "it is empty"),
        ("build evls", "Did you mean evals?"),
        ("build evals --show-contnt", "--show-content"),
        ("build evals --config absent.toml", "does not exist"),
        ("build evals --baseline basline", "Did you mean 'baseline'?"),
        ("build evals --where tenant", "--where takes KEY=VALUE"),
        ("build evals --since yesterday", "Write it as 2026-12-31."),
        ("build evals --since 1/2/2026", "day or its month first"),
        ("build evals --since 2027", "Write it as 2026-12-31."),
        ("build evals --since 30", "Write it as 2026-12-31."),
        ("build evals -o evals", "which spansite did not write"),
        ("check evals/candidate.jsonl", "nothing to check"),
        ("export absent evals -o x.html", "No trace has"),
        ("export baseline evals -o x.pdf", "must end in .html"),
        ("schema spans", "'settings', 'results'"),
    ],
)
def test_bad_usage_or_input_exits_with_two_and_writes_nothing(tmp_path, line, message):
    done = run(*line.split(), stdin=b"")
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["evals"]
