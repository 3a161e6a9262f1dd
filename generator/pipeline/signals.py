"""Requests to stop: Ctrl-C, `kill`, and a terminal that closes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def stopping_once() -> Iterator[None]:
    """The first request raises KeyboardInterrupt. Later ones must not cut the clean-up short."""
    is_stopping = False

    def stop(_: int) -> None:
        nonlocal is_stopping
        if not is_stopping:
            is_stopping = True
            raise KeyboardInterrupt

    with _handled_by(stop):
        yield


@contextmanager
def stops_deferred() -> Iterator[None]:
    """Requests wait until the block has ended."""
    waiting: list[int] = []
    try:
        with _handled_by(waiting.append):
            yield
    finally:
        for number in waiting:
            signal.raise_signal(number)


@contextmanager
def _handled_by(handle: Callable[[int], None]) -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, stays so. Only the main thread hears any."""
    heard = STOPS if threading.current_thread() is threading.main_thread() else []
    before = {
        each: signal.signal(each, lambda number, _: handle(number))
        for each in heard
        if signal.getsignal(each) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
