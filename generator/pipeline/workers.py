"""Work on all cores, with results in order. However it ends, no worker is left behind."""

import gc
import multiprocessing
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ..model.problems import SpansiteError
from .job import Progress
from .signals import STOPS, ctrl_c_blocked, stops_deferred

Task = TypeVar("Task")
Done = TypeVar("Done")
Parcel = Callable[[Any], Any] | Path

# Less input than this is done before workers would have started.
PARALLEL_BYTES = 4 * 1024 * 1024
MOST_WORKERS = 16

_work: Callable[[Any], Any]


def run_all(
    work: Callable[[Task], Done],
    tasks: Sequence[Task],
    size: int,
    label: str,
    progress: Progress | None,
    check: Callable[[Done], None] = lambda done: None,
) -> list[Done]:
    """`work` is sent to each worker once, so it may carry much. `check` may raise to stop early."""
    finished = []
    workers = min(_cores(), len(tasks), MOST_WORKERS) if size >= PARALLEL_BYTES else 1
    with _results(work, tasks, workers) as results:
        for done in results:
            check(done)
            finished.append(done)
            if progress:
                progress(label, len(finished), len(tasks))
    return finished


@contextmanager
def _results(
    work: Callable[[Task], Done], tasks: Sequence[Task], workers: int
) -> Iterator[Iterator[Done]]:
    if workers < 2:
        yield map(work, tasks)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A fork copies the locks of other threads, but not the threads that would release them.
    context = multiprocessing.get_context("spawn" if threading.active_count() > 1 else None)
    others = set(multiprocessing.active_children())
    with (
        _handed_over(work, context.get_start_method()) as parcel,
        ProcessPoolExecutor(workers, context, _start_worker, (parcel,)) as pool,
    ):
        try:
            # Python discards an exception raised while it forks.
            with stops_deferred(), ctrl_c_blocked():
                futures = [pool.submit(_do, task) for task in tasks]
            yield (future.result() for future in futures)
        except BrokenProcessPool as error:
            message = "A worker process was killed, perhaps for lack of memory."
            raise SpansiteError(message) from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


@contextmanager
def _handed_over(work: Callable[[Any], Any], start_method: str) -> Iterator[Parcel]:
    """Without a fork it goes by file: a worker that died on a full pipe would hang its parent."""
    if start_method == "fork":
        yield work
        return
    with tempfile.TemporaryDirectory(prefix="spansite-") as folder:
        path = Path(folder, "work")
        path.write_bytes(pickle.dumps(work))
        yield path


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(parcel: Parcel) -> None:
    global _work
    for stop in STOPS:  # The parent decides how to stop, and its pool says so with SIGTERM.
        signal.signal(stop, signal.SIG_DFL if stop == signal.SIGTERM else signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_rarely()
    _work = pickle.loads(parcel.read_bytes()) if isinstance(parcel, Path) else parcel


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(task: Any) -> Any:
    return _work(task)


def collect_rarely() -> None:
    """A build makes millions of objects and almost no cycles, so looking for them is waste."""
    gc.freeze()
    gc.set_threshold(500_000)
