"""Whole builds of odd input, and in odd conditions: a site or a clear error, and nothing left."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys

import pytest
from sites import broken_links, flat, run, write_lines

import spansite
from spansite.publish.charts import Bins, histogram
from spansite.write.site import Stage

ODD_VALUES = [
    *(None, True, [], {}, [None], {"": {}}),
    *(0, -1, 1e-320, 1e308, float("nan"), float("inf"), 2**63, 10**400),
    *("", " ", "NaN", "9" * 400, "\ud800", "a\0b", "../..", "a@example.com", "top", "call"),
]


def two_runs():
    call = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": 5,
        "gen_ai.usage.cost": 0.1,
        "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": "Hi"}]}],
    }
    spans, results = [], []
    for name in ("old", "new"):
        spans += flat(name, "top", took=3), flat(name, "call", "top", "chat", attributes=call)
        judged = {"passed": name == "old", "scores": {"tone": 2.5}, "tags": {"topic": "manners"}}
        results.append({"run": name, "case_id": "greeting", "trace_id": name} | judged)
    return spans, results


def places_in(records):
    pending = list(records)
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])


@pytest.mark.parametrize("seed", range(30))
def test_mutated_input_gives_a_whole_site_or_a_clear_error(tmp_path, seed):
    chance = random.Random(seed)
    spans, results = two_runs()
    places = list(places_in(spans + results))
    for _, chosen in chance.sample(places, 2):
        value = chance.choice(ODD_VALUES)
        for holder, key in places:
            if key == chosen and chance.random() < 0.7:
                holder[key] = value
    inputs = write_lines(tmp_path / "spans", spans), write_lines(tmp_path / "results", results)
    site = tmp_path / "site"
    try:
        spansite.build(*inputs, output=site, show_content=seed % 2 == 0, keep_going=seed % 3 > 0)
    except spansite.SpansiteError as error:
        assert str(tmp_path) in str(error)
        assert not site.exists()
    else:
        json.loads((site / "summary.json").read_text(), parse_constant=pytest.fail)
        assert list(broken_links(site)) == []


@pytest.mark.parametrize(
    "scores", [[1e19], [-1e19, -1e19], [1e149], [1000, 1000.3], [1024, 1025, 1027], [999.5, 999.9]]
)
def test_a_histogram_of_large_close_scores_counts_each_once(scores):
    bins = Bins(scores)
    assert len(set(bins.labels)) == len(bins.labels)
    assert sum(bar.count for bar in histogram("", "", scores, bins, str).bars) == len(scores)


def test_an_accent_saved_apart_from_its_letter_makes_no_other_name(tmp_path):
    spellings = ("caf\u00e9", "cafe\u0301")
    rows = [
        {"run": a, "case_id": a, "predicted": a, "label": b}
        for a, b in (spellings, spellings[::-1])
    ]
    (only,) = spansite.stats(write_lines(tmp_path / "results", rows)).figures.runs
    assert (only.name, only.results, only.passed) == ("caf\u00e9", 2, 2)


@pytest.fixture
def spans(tmp_path):
    return write_lines(tmp_path / "in/spans.jsonl", [flat(f"t{n}", "s") for n in range(3)])


def test_a_full_disk_says_where_to_make_room(tmp_path, spans, monkeypatch):
    def put(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Stage, "put", put)
    with pytest.raises(spansite.SpansiteError, match=r"No space left.*output.*TMPDIR"):
        spansite.build(spans, output=tmp_path / "site")


@pytest.mark.parametrize("output", ["locked", "locked/new/site"])
def test_a_read_only_output_is_refused_by_name(tmp_path, spans, monkeypatch, output):
    locked = tmp_path / "locked"
    locked.mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: path != locked)  # Root ignores modes.
    with pytest.raises(spansite.SpansiteError, match="locked is read-only"):
        spansite.build(spans, output=tmp_path / output)


def test_an_output_that_links_to_itself_is_refused(tmp_path, spans):
    (tmp_path / "site").symlink_to("site")
    with pytest.raises(spansite.SpansiteError, match=r"site: .*symbolic links"):
        spansite.build(spans, output=tmp_path / "site")


def test_an_interrupt_after_the_swap_says_so_and_leaves_only_the_site(tmp_path, spans, monkeypatch):
    def interrupt(*_, **__):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "rmtree", interrupt)
    ended = run("build", spans, "-o", tmp_path / "site")
    assert ended.stderr == "Interrupted. The new site was already in place.\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "site"]


STOPS = {
    "while workers are forked": "os.register_at_fork(after_in_parent=stop)",
    "again during the clean-up": "Stage.files = stop; shutil.rmtree = after_stop(shutil.rmtree)",
    "by a closed terminal": "Stage.files = lambda _: signal.raise_signal(signal.SIGHUP)",
}


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="It needs POSIX signals.")
@pytest.mark.parametrize("when", STOPS)
def test_a_stopped_build_ends_and_leaves_nothing(tmp_path, spans, when):
    write_lines(tmp_path / "in/more.jsonl", [flat("more", "s")])
    script = f"""
import multiprocessing, os, shutil, signal
from spansite.cli import main
from spansite.pipeline import workers
from spansite.write.site import Stage
multiprocessing.set_start_method("fork")
workers.PARALLEL_BYTES, workers._cores = 0, lambda: 2
signal.signal(signal.SIGHUP, signal.SIG_DFL)
stop = lambda *_: signal.raise_signal(signal.SIGTERM)
after_stop = lambda then: lambda *given, **named: (stop(), then(*given, **named))
{STOPS[when]}
main(["build", "in"])
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "Interrupted. Nothing was changed.\n")
    assert list(tmp_path.iterdir()) == [tmp_path / "in"]
