"""Times commands on inputs that are made once, and checks each build against their answers."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from . import shapes

SPANSITE = str(Path(sys.executable).with_name("spansite"))
PARSE = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return time.perf_counter() - start


def peak_megabytes(*command: str | Path) -> float:
    """Over the process and its workers, counting the pages that they share once. Linux only."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
                peak = max(peak, sum(map(_kilobytes, [process.pid, *workers.split()])))
            except (OSError, IndexError):
                pass  # One ended while it was being read.
            time.sleep(0.2)
    return peak / 1024


def _kilobytes(pid: int | str) -> int:
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats

    def workload(self, traces: int, spans: int = 20) -> Path:
        script = Path(__file__).with_name("workload.py")
        sizes = ("--traces", str(traces), "--spans", str(spans))
        return self._made(
            f"{traces}x{spans}", lambda out: seconds(sys.executable, script, out, *sizes)
        )

    def rag(self, traces: int, runs: int = 2) -> Path:
        return self._made(f"rag-{traces}-{runs}", lambda out: shapes.rag(out, traces, runs))

    def conversation(self, turns: int) -> Path:
        return self._made(f"turns-{turns}", lambda out: shapes.conversation(out, turns))

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        out = self.folder / name
        if not out.exists():
            make(out)
        return out

    def parse(self, workload: Path) -> float:
        return seconds(sys.executable, "-c", PARSE, workload / "input/traces.jsonl")

    def build(self, workload: Path, *options: str | Path) -> float:
        """Into `workload/site`. A build whose figures are wrong is no result."""
        site = workload / "site"
        shutil.rmtree(site, ignore_errors=True)
        took = seconds(SPANSITE, "build", workload / "input", "-o", site, *options)
        figures = json.loads((site / "summary.json").read_text())
        expected = json.loads((workload / "expected.json").read_text())
        if wrong := {key: figures[key] for key, value in expected.items() if figures[key] != value}:
            raise SystemExit(f"{workload.name} gave {wrong}, not {expected}")
        return took

    def site(self, workload: Path) -> Path:
        if not (workload / "site").exists():
            self.build(workload)
        return workload / "site"

    def against_parse(self, workload: Path, run: Callable[[], float], repeats: int = 0) -> str:
        """The two take turns, so that both meet the same machine."""
        pairs = [(self.parse(workload), run()) for _ in range(repeats or self.repeats)]
        parse, took = (median(times) for times in zip(*pairs, strict=True))
        return f"{took / parse:.1f} × parse ({took:.2f} s; parse {parse:.2f} s)"
