"""Requests to stop: Ctrl-C, `kill`, and a terminal that closes."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Handlers = dict[signal.Signals, Any]

STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def stopping_once() -> Iterator[None]:
    """The first request raises KeyboardInterrupt. Later ones do nothing, even after the block,
    so that they cut short neither the clean-up nor the exit."""
    is_stopping = False

    def stop(_: int) -> None:
        nonlocal is_stopping
        if not is_stopping:
            is_stopping = True
            raise KeyboardInterrupt

    before = _handle_with(stop)
    try:
        yield
    finally:
        if not is_stopping:
            _restore(before)


@contextmanager
def stops_deferred() -> Iterator[None]:
    """Requests wait until the block has ended."""
    waiting: list[int] = []
    before = _handle_with(waiting.append)
    try:
        yield
    finally:
        _restore(before)
        for number in waiting:
            signal.raise_signal(number)


@contextmanager
def ctrl_c_blocked() -> Iterator[None]:
    """A process started here inherits the block, so it is safe before it can set a handler."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _handle_with(handle: Callable[[int], None]) -> Handlers:
    """A signal that is ignored, as under `nohup`, stays so. Only the main thread hears any."""
    heard = STOPS if threading.current_thread() is threading.main_thread() else []
    return {
        each: signal.signal(each, lambda number, _: handle(number))
        for each in heard
        if signal.getsignal(each) not in (signal.SIG_IGN, None)
    }


def _restore(handlers: Handlers) -> None:
    for each, handler in handlers.items():
        signal.signal(each, handler)
