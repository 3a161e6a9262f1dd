"""Builds and the other commands, against a process that only parses the same file."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .measure import SPANSITE, Bench, peak_megabytes, seconds

Row = tuple[str, str]


def builds(bench: Bench) -> Iterator[Row]:
    inputs = {
        "1,000 × 20 spans": bench.workload(1000),
        "10,000 × 20 spans": bench.workload(10_000),
        "10,000 RAG traces in one document": bench.rag(10_000),
    }
    for name, workload in inputs.items():
        for options in (["--show-content"], []):
            build = partial(bench.build, workload, *options)
            yield " ".join([f"Build {name}", *options]), bench.against_parse(workload, build)


def scale(bench: Bench) -> Iterator[Row]:
    small, large = bench.workload(5000), bench.workload(50_000)
    before, took, after = bench.build(small), bench.build(large), bench.build(small)
    yield "1,000,000 spans against 100,000", f"{2 * took / (before + after):.1f} × ({took:.0f} s)"
    yield "50,000 traces", _files(large / "site")
    (large / "few.toml").write_text("max_files = 1000")
    command = ("build", large / "input", "-o", large / "few", "--config", large / "few.toml")
    yield "Memory of all processes, 1,000,000 spans", f"{peak_megabytes(SPANSITE, *command):.0f} MB"
    yield "50,000 traces, max_files = 1000", _files(large / "few")

    bench.build(small)
    old, more = _contents(small / "site"), small / "more"
    seconds(sys.executable, Path(__file__).with_name("workload.py"), more, "--traces=6", "--seed=9")
    seconds(SPANSITE, "build", small / "input", more / "input/traces.jsonl", "-o", more / "site")
    changed = sum(old.get(name) != data for name, data in _contents(more / "site").items())
    yield "Files changed by 6 more traces, of 5,000", f"{changed} of {len(old):,}"


def commands(bench: Bench) -> Iterator[Row]:
    bare = min(seconds(sys.executable, "-c", "") for _ in range(5))
    took = min(seconds(SPANSITE, "--help") for _ in range(5))
    yield "--help", f"{took / bare:.1f} × an empty Python ({took * 1000:.0f} ms)"
    for traces in (1000, 10_000):
        workload = bench.workload(traces)
        given = workload / "input"
        with (given / "evals.jsonl").open() as results:
            id_ = json.loads(results.readline())["execution_id"]
        for name, arguments in {
            "stats": ["stats"],
            "check": ["check"],
            "export": ["export", "-o", workload / "trace.html", id_],
            "build --sample": ["build", "--sample", "-o", workload / "sampled"],
        }.items():
            run = partial(seconds, SPANSITE, *arguments, given)
            yield f"{name}, {traces:,} traces", bench.against_parse(workload, run, repeats=1)
    for traces in (100, 1000):
        workload = bench.workload(traces)
        reload = partial(_reload, workload / "input")
        yield f"view's reload, {traces:,} traces", bench.against_parse(workload, reload, repeats=1)


def extremes(bench: Bench) -> Iterator[Row]:
    """Each at a usual size and at ten times the input, with content."""
    for name, workload in {
        "Two traces of 5,000 spans, and their diff": bench.workload(2, 5000),
        "Two traces of 50,000 spans, and their diff": bench.workload(2, 50_000),
        "100 runs of 20 cases": bench.rag(2000, runs=100),
        "1,000 runs of 20 cases": bench.rag(20_000, runs=1000),
        "A conversation of 500 turns": bench.conversation(500),
        "A conversation of 1,580 turns": bench.conversation(1580),
    }.items():
        build = partial(bench.build, workload, "--show-content")
        yield (
            name,
            f"{bench.against_parse(workload, build, repeats=1)}; {_files(workload / 'site')}",
        )


def _reload(given: Path) -> float:
    command = [SPANSITE, "view", "--no-browser", given]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as view:
        assert view.stdout
        view.stdout.readline()
        time.sleep(1)
        start = time.perf_counter()
        (given / "evals.jsonl").touch()
        view.stdout.readline()
        view.terminate()
        return time.perf_counter() - start


def _files(site: Path) -> str:
    sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
    return f"{len(sizes):,} files, the largest {max(sizes) / 2**20:.1f} MiB"


def _contents(site: Path) -> dict[Path, int]:
    return {p.relative_to(site): hash(p.read_bytes()) for p in site.rglob("*") if p.is_file()}
