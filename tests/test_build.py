"""Whole builds: the same bytes, whole links, and a previous site that survives anything."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest
from sites import DEMO_CONFIG, REPOSITORY, broken_links, files_of, flat, run, text_of, write_lines

import spansite
from spansite.pipeline import batches, workers
from spansite.render import renderer
from spansite.write import site as write_site


@pytest.fixture
def spans(tmp_path):
    return write_lines(tmp_path / "in/spans.jsonl", [flat(f"t{n}", "s", at=n) for n in range(3)])


@pytest.fixture
def site(tmp_path, spans):
    spansite.build(spans, output=tmp_path / "site")
    return tmp_path / "site"


def test_every_link_in_the_demo_resolves(demo, withheld_demo):
    assert [*broken_links(demo), *broken_links(withheld_demo)] == []


def test_the_link_checker_can_fail(site):
    (site / "trace/t1.html").unlink()
    assert "traces.html -> trace/t1.html" in broken_links(site)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_the_same_bytes_whatever_the_folder_zone_seed_or_workers(demo, tmp_path, start_method):
    shutil.copytree(REPOSITORY / "fixtures", tmp_path / "elsewhere")
    (tmp_path / "build.py").write_text(
        "import multiprocessing, spansite\n"
        "from spansite.pipeline import workers\n"
        "if __name__ == '__main__':\n"
        f"    multiprocessing.set_start_method({start_method!r})\n"
        "    workers.PARALLEL_BYTES, workers._cores = 0, lambda: 3\n"
        "    spansite.build(output='../site', show_content=True)\n"
    )
    environment = os.environ | {"TZ": "Asia/Kathmandu", "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    command = [sys.executable, tmp_path / "build.py"]
    subprocess.run(command, cwd=tmp_path / "elsewhere", env=environment, check=True, timeout=120)
    again, first = files_of(tmp_path / "site"), files_of(demo)
    assert [name for name in first | again if first.get(name) != again.get(name)] == []


def test_a_case_or_conversation_split_over_batches_has_the_same_pages(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 3000)
    spansite.build(config=DEMO_CONFIG, output=tmp_path / "site", show_content=True)
    for folder in ("trace", "case", "conversation"):
        assert files_of(tmp_path / "site" / folder) == files_of(demo / folder) != {}
    assert (tmp_path / "site/summary.json").read_text() == (demo / "summary.json").read_text()


def test_shuffling_and_splitting_spans_changes_no_figure(tmp_path):
    data = REPOSITORY / "fixtures/data"
    lines = [json.loads(line) for line in (data / "refunds.spans.jsonl").read_text().splitlines()]
    results = data / "refunds.results.jsonl"
    expected = spansite.stats(data / "refunds.spans.jsonl", results).figures
    for seed in range(3):
        random.Random(seed).shuffle(lines)
        parts = [
            write_lines(tmp_path / f"{n}.jsonl", lines[n :: seed + 2]) for n in range(seed + 2)
        ]
        assert spansite.stats(results, *parts).figures == expected


def test_summary_json_is_what_stats_prints(demo):
    printed = run("stats", "--json", "--config", DEMO_CONFIG).stdout
    assert printed == (demo / "summary.json").read_text()


def test_results_alone_and_traces_alone_leave_out_empty_pages(tmp_path, site):
    rows = write_lines(tmp_path / "r.jsonl", [{"case_id": "a", "passed": False, "recall": 0}])
    spansite.build(rows, output=tmp_path / "evals")
    assert {"run/r.html", "case/a.html"} <= files_of(tmp_path / "evals").keys()
    assert not {"traces.html", "usage.html"} & files_of(tmp_path / "evals").keys()
    assert not {"runs.html", "notes.html"} & files_of(site).keys()
    assert [*broken_links(site), *broken_links(tmp_path / "evals")] == []


def test_ids_that_look_like_paths_stay_distinct_and_inside(tmp_path):
    ids = ["../up", "a/b", "a_b", "Run", "run", "index", "con", "案件 1", "x" * 400, "x" * 401]
    spansite.build(
        write_lines(tmp_path / "t.jsonl", [flat(i, i) for i in ids]), output=tmp_path / "s"
    )
    assert len({path.name.lower() for path in (tmp_path / "s/trace").iterdir()}) == len(ids)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["s", "t.jsonl"]
    assert list(broken_links(tmp_path / "s")) == []


def test_a_rebuild_removes_its_own_stale_pages_and_keeps_hidden_files(site, spans):
    for name in (".git/HEAD", "trace/.keep"):
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text("mine")
    spansite.build(write_lines(spans, [flat("t9", "s")]), output=site)
    assert sorted(path.name for path in (site / "trace").iterdir()) == [".keep", "t9.html"]
    assert (site / ".git/HEAD").read_text() == "mine"


@pytest.mark.parametrize("name", ["thesis.docx", "trace/mine.html"])
def test_a_folder_with_someone_elses_files_is_refused(site, spans, name):
    (site / name).write_text("mine")
    before, done = files_of(site), run("build", spans, "-o", site)
    assert (done.exit_code, files_of(site)) == (2, before)
    assert name in done.stderr


def test_bad_input_names_its_place_and_leaves_the_site_whole(site, spans):
    before = files_of(site)
    spans.write_text(spans.read_text().replace('"t1"', "oops"))
    done = run("build", spans, "-o", site)
    assert (done.exit_code, files_of(site)) == (2, before)
    assert f"{spans}, line 2" in done.stderr
    assert run("build", spans, "-o", site, "--keep-going", "--strict").exit_code == 2
    assert files_of(site) == before

    done = run("build", spans, "-o", site, "--keep-going")
    assert done.exit_code == 0
    assert "2 traces" in done.stdout
    assert "spans.jsonl, line 2" in (site / "status.html").read_text()
    assert str(spans.parent) not in text_of(site)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
@pytest.mark.parametrize("during", ["writing", "swapping"])
def test_an_interrupt_or_a_full_disk_leaves_the_site_whole(site, spans, monkeypatch, fault, during):
    before, calls = files_of(site), iter(range(99))
    owner, name = (write_site.Stage, "put") if during == "writing" else (write_site.Path, "rename")
    real = getattr(owner, name)

    def failing(*arguments):
        if next(calls) == 15:
            raise fault
        return real(*arguments)

    write_lines(spans, [flat(f"new{n}", "s") for n in range(20)])
    monkeypatch.setattr(owner, name, failing)
    done = run("build", spans, "-o", site)
    assert (done.exit_code, done.stderr.strip()) in [
        (130, "Interrupted. Nothing was changed."),
        (
            2,
            "error: No space left on device. Make room for the output, "
            "or in the temporary folder, which TMPDIR can move.",
        ),
    ]
    assert files_of(site) == before
    assert sorted(path.name for path in site.parent.iterdir()) == ["in", "site"]


def test_a_killed_worker_ends_the_work_in_words(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    with pytest.raises(spansite.SpansiteError, match="worker process was killed"):
        workers.run_all(os._exit, [1, 1], workers.PARALLEL_BYTES, "", None)


def many(tmp_path, count, settings=""):
    spans = [flat(f"t{n}", "s", at=n, attributes={"execution_id": f"e{n}"}) for n in range(count)]
    rows = [
        {"run": f"r{n % 2}", "case_id": f"c{n // 2}", "execution_id": f"e{n}", "passed": n % 3 > 0}
        for n in range(count)
    ]
    write_lines(tmp_path / "in/spans.jsonl", spans)
    write_lines(tmp_path / "in/results.jsonl", rows)
    (tmp_path / "s.toml").write_text(settings)
    spansite.build(tmp_path / "in", output=tmp_path / "site", config=tmp_path / "s.toml")
    return files_of(tmp_path / "site")


@pytest.mark.parametrize(
    ("max_files", "own_files"), [(1000, "trace case"), (450, "trace"), (100, "")]
)
def test_pages_are_packed_only_as_the_budget_demands(tmp_path, max_files, own_files):
    before = many(tmp_path, 300, f"max_files = {max_files}")
    assert len(before) <= max_files
    assert [f for f in ("trace", "case") if f"{f}/{f[0]}7.html" in before] == own_files.split()
    assert list(broken_links(tmp_path / "site")) == []

    after = many(tmp_path, 302, f"max_files = {max_files}")
    changed = [name for name in after if after[name] != before.get(name)]
    assert len([name for name in changed if name.startswith(("trace/", "case/"))]) <= 6


def test_a_full_pack_goes_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(renderer, "_MOST_PACK_BYTES", 12_000)
    files = many(tmp_path, 300, "max_files = 300")
    packs = b"".join(data for name, data in files.items() if name.startswith("trace/"))
    assert packs.count(b"data-page=") == 300
    assert b'data-following="pack~' in packs


def test_no_file_is_too_large_for_the_host(tmp_path):
    attributes = {f"blob{n}": f"{n} " + "字 " * 99_000 for n in range(80)}
    path = write_lines(tmp_path / "t.jsonl", [flat("t", "s", attributes=attributes)])
    spansite.build(path, output=tmp_path / "site", show_content=True)
    sizes = [len(data) for data in files_of(tmp_path / "site").values()]
    assert max(sizes) < 25 * 2**20 < sum(sizes)
