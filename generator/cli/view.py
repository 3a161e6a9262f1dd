"""`spansite view`: a private site in a temporary folder, rebuilt when its input changes."""

import contextlib
import tempfile
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

import click
import watchfiles

from .. import api
from ..model.problems import SpansiteError
from ..pipeline.job import Options, job_for
from .progress import progress_bar
from .report import print_error, print_problems
from .server import Server


def serve(
    inputs: Sequence[Path], port: int, opens_browser: bool, **options: Unpack[Options]
) -> None:
    with tempfile.TemporaryDirectory(prefix="spansite-view-") as folder:
        site = Path(folder, "site")

        def rebuild() -> None:
            with progress_bar() as progress:  # A new one: time spent idle is not slow work.
                options["progress"] = progress
                print_problems(api.build(*inputs, output=site, show_content=True, **options))

        rebuild()
        try:
            server = Server(site, port)
        except OSError as error:
            raise SpansiteError(f"Cannot listen on port {port}: {error.strerror}.") from error
        with server, contextlib.suppress(KeyboardInterrupt):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            click.echo(
                f"Serving {server.url} with content shown, to this machine only. Ctrl-C stops."
            )
            if opens_browser:
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
            for _ in _changes(inputs, options, Path(folder)):
                try:
                    rebuild()
                except SpansiteError as error:
                    print_error(error)
                    click.echo("The last good site is still served.", err=True)
                else:
                    server.edition += 1
                    click.echo("Rebuilt.")


def _changes(inputs: Sequence[Path], options: Options, own: Path) -> Iterator[object]:
    job = job_for(inputs, options)
    if not all(path.is_file() or path.is_dir() for path in job.inputs):
        threading.Event().wait()  # A pipe cannot be read twice.
    paths = [path.resolve() for path in (*job.inputs, *job.own_files)]

    def matters(_: object, name: str) -> bool:
        changed = Path(name)
        return own not in changed.parents and any(
            changed.is_relative_to(path)
            and not any(part.startswith(".") for part in changed.relative_to(path).parts)
            for path in paths
        )

    # Editors and exporters replace a file rather than write it, so its folder is watched.
    folders = {path if path.is_dir() else path.parent for path in paths}
    is_deep = any(path.is_dir() for path in paths)
    return watchfiles.watch(
        *folders, watch_filter=matters, recursive=is_deep, ignore_permission_denied=True
    )
