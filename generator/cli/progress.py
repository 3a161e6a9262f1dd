"""Progress on long work: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

QUIET_SECONDS = 0.7
LOG_EVERY_SECONDS = 5
_BAR_WIDTH = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    is_terminal = sys.stderr.isatty()
    due = time.monotonic() + (QUIET_SECONDS if is_terminal else LOG_EVERY_SECONDS)

    def clear() -> None:
        if is_terminal:
            click.echo("\r\x1b[K", nl=False, err=True)

    def show(label: str, done: int, total: int) -> None:
        nonlocal due
        if done == total:
            clear()
        elif time.monotonic() >= due and is_terminal:
            bar = ("━" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, "╌")
            click.echo(f"\r{label} {bar} {done / total:.0%}", nl=False, err=True)
        elif time.monotonic() >= due:
            click.echo(f"{label}: {done / total:.0%}", err=True)
            due = time.monotonic() + LOG_EVERY_SECONDS

    try:
        yield show
    finally:
        clear()
