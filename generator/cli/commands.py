"""The commands and their options. Each imports what it needs, so that `--help` is instant."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..model.problems import SpansiteError

Command = Callable[..., None]
PATH = click.Path(path_type=Path, allow_dash=True, readable=False)
GATE_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_SHARED = (
    click.argument("inputs", nargs=-1, type=PATH, metavar="[INPUT]..."),
    click.option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The settings file.  [default: ./spansite.toml]",
    ),
    click.option("--baseline", metavar="RUN", help="The run that the others are compared with."),
    click.option(
        "--where",
        metavar="KEY=VALUE",
        multiple=True,
        help="Only traces with this span or resource attribute, and their results.",
    ),
    click.option("--since", metavar="DATE", help="Only traces that started then or later (UTC)."),
    click.option("--strict", is_flag=True, help="Fail on warnings."),
    click.option("--keep-going", is_flag=True, help="Skip bad records, and report them."),
)
_SHOW_CONTENT = click.option(
    "--show-content", is_flag=True, help="Publish prompts, outputs and documents, scrubbed."
)


def reads_input(command: Command) -> Command:
    """Adds the shared options, shows progress, and turns expected failures into words."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from ..pipeline.signals import stopping_once
        from .progress import progress_bar

        try:
            with stopping_once(), progress_bar() as progress:
                from ..pipeline.workers import collect_rarely  # Slow enough to be interrupted.

                collect_rarely()
                command(progress=progress, **arguments)
        except SpansiteError as error:
            from .report import print_error

            print_error(error)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt as stop:
            click.echo(f"Interrupted. {str(stop) or 'Nothing was changed.'}", err=True)
            sys.exit(INTERRUPTED)

    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(_SHARED), run)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="spansite", message="%(package)s %(version)s")
def main() -> None:
    """Turn agent traces and eval results into a static site that says why each case failed.

    An INPUT is a file, a folder, or - for standard input. Traces and results may be mixed.
    """


@main.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="site_out",
    show_default=True,
    metavar="DIR",
    help="The site's folder.",
)
@_SHOW_CONTENT
@click.option("--sample", is_flag=True, help="Give pages only to traces that sampling keeps.")
@reads_input
def build(inputs: tuple[Path, ...], output: Path, show_content: bool, **options: Any) -> None:
    """Write the site. Content is withheld by default."""
    from .. import api
    from .report import print_build

    digest = api.build(*inputs, output=output, show_content=show_content, **options)
    print_build(digest, output, show_content)


@main.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Any free one by default.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@reads_input
def view(inputs: tuple[Path, ...], port: int, no_browser: bool, **options: Any) -> None:
    """Look at the site privately, with content, reloading on change."""
    from .view import serve

    serve(inputs, port, not no_browser, **options)


@main.command()
@click.option("--json", "as_json", is_flag=True, help="Print what summary.json holds.")
@reads_input
def stats(inputs: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Print the figures."""
    from .. import api
    from .report import print_problems, print_stats

    digest = api.stats(*inputs, **options)
    print_problems(digest)
    if as_json:
        click.echo(digest.figures.to_json(), nl=False)
    else:
        print_stats(digest)


@main.command()
@click.option(
    "--markdown",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a summary for a pull request.",
)
@click.option("--base-url", metavar="URL", help="Where the site is, for the summary's links.")
@reads_input
def check(inputs: tuple[Path, ...], **options: Any) -> None:
    """Exit 1 if a run is worse than the baseline, or past a limit."""
    from .. import api
    from .report import print_check

    checked = api.check(*inputs, **options)
    print_check(checked)
    if not checked.passed:
        sys.exit(GATE_FAILED)


@main.command()
@click.argument("id_", metavar="ID")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    metavar="FILE",
    help="An .html page or a .zip evidence bundle.",
)
@_SHOW_CONTENT
@reads_input
def export(
    id_: str, inputs: tuple[Path, ...], output: Path, show_content: bool, **options: Any
) -> None:
    """Write one trace, by its trace id or execution id, as one file."""
    from .. import api
    from .report import print_export

    exported = api.export(id_, *inputs, output=output, show_content=show_content, **options)
    print_export(exported, output, show_content)


@main.command()
@click.argument("name", type=click.Choice(["settings", "results"]))
def schema(name: str) -> None:
    """Print the JSON Schema of spansite.toml, or of a result row."""
    import json

    from ..read.results.result_row import ResultRow
    from ..settings import Settings

    model = Settings if name == "settings" else ResultRow
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    click.echo(json.dumps(dialect | model.model_json_schema(), indent=2))
