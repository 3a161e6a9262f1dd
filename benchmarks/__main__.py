"""`make bench` runs every part; `python -m benchmarks builds pages` runs those named."""

import tempfile
from pathlib import Path

import click

from .builds import builds, commands, extremes, scale
from .measure import Bench
from .pages import features, pages
from .readers import readers

PARTS = {
    part.__name__: part for part in (builds, scale, commands, extremes, readers, pages, features)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--repeats", default=3, help="How many runs a median is taken over.")
@click.option(
    "--keep", type=click.Path(path_type=Path), help="Keep inputs and sites here, for reuse."
)
def main(parts: tuple[str, ...], repeats: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((keep or Path(scratch)).resolve(), repeats)
        bench.folder.mkdir(exist_ok=True)
        for name in parts or PARTS:
            click.echo(f"\n| {name.capitalize()} | Measured |\n|---|---|")
            for what, measured in PARTS[name](bench):
                click.echo(f"| {what} | {measured} |")


main()
