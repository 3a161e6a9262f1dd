"""What the commands print. Errors apart, it comes from the digest, which has passed the screen."""

from collections.abc import Iterator
from pathlib import Path

import click

from ..model.problems import InputError, SpansiteError
from ..publish import formats
from ..publish.digest import Digest, Exported
from ..publish.figures import RunFigures
from ..publish.formats import count
from ..publish.gate import Checked, GateView
from ..publish.measures import MEASURES
from ..publish.problems import printable

_MOST_CASES = 20


def print_error(error: SpansiteError) -> None:
    """A line break in an `InputError` comes from a file's name or content, not from us."""
    lines = [str(error)] if isinstance(error, InputError) else str(error).split("\n")
    label = click.style("error:", fg="red", bold=True)
    click.echo(f"{label} " + "\n".join(map(printable, lines)), err=True)


def print_problems(digest: Digest) -> None:
    for problem in digest.problems:
        label = "skipped:" if problem.severity == "error" else "warning:"
        click.echo(f"{click.style(label, fg='yellow')} " + "\n".join(problem.lines()), err=True)
    if digest.traces_left_out or digest.results_left_out:
        traces, results = (
            count(digest.traces_left_out, "trace"),
            count(digest.results_left_out, "result"),
        )
        click.echo(f"The selection leaves out {traces} and {results}.", err=True)


def print_build(digest: Digest, output: Path, shows_content: bool) -> None:
    print_problems(digest)
    privacy = f"{count(digest.values_withheld, 'value')}; --show-content publishes them"
    problems = sum(problem.count for problem in digest.problems)
    _print_lines(
        *_what_was_read(digest),
        *(("Compared", verdict) for verdict in digest.verdicts),
        ("Withheld", "nothing: content is published, scrubbed" if shows_content else privacy),
        ("Sampled out", digest.traces_sampled_out and count(digest.traces_sampled_out, "trace")),
        ("Problems", f"{problems:,}, listed above" if problems else "none"),
        ("Site", f"{output / 'index.html'} ({count(digest.files_written, 'file')})"),
    )


def print_stats(digest: Digest) -> None:
    figures = digest.figures
    models = f"{figures.model_calls:,} model ({figures.truncated_calls:,} cut off)"
    read = f"{figures.input_tokens:,} in ({figures.cached_input_tokens:,} cached)"
    unpriced = f", {count(figures.unpriced_calls, 'call')} unpriced" * bool(figures.unpriced_calls)
    of_traces = [
        ("Calls", f"{models}, {figures.tool_calls:,} tool"),
        ("Tokens", f"{read}, {figures.output_tokens:,} out"),
        ("Cost", formats.usd(figures.cost_usd, figures.unpriced_calls) + unpriced),
        ("Errors", f"in {count(figures.traces_with_error, 'trace')}"),
    ]
    _print_lines(*_what_was_read(digest), *(of_traces if figures.traces else ()))
    for run in figures.runs:
        click.echo()
        _print_lines(*_run_lines(run))
    if digest.verdicts:
        click.echo()
        _print_lines(*(("Compared", verdict) for verdict in digest.verdicts))
    click.echo()
    _print_lines(*_quality_lines(digest))


def _quality_lines(digest: Digest) -> Iterator[tuple[str, str]]:
    for name, figure in digest.figures.quality.items():
        if figure.value is not None:
            miss = ", off target" * (figure.status == "fail")
            yield "Quality", f"{MEASURES[name].label.lower()} {figure.shown}{miss}"


def print_check(checked: Checked) -> None:
    print_problems(checked.digest)
    others = ", ".join(checked.not_judged)
    _print_lines(
        *_what_was_read(checked.digest),
        ("Baseline", checked.baseline),
        ("Judged", ", ".join(checked.judged)),
        ("Not judged", others and f"{others}: other cases, to which no gate applies"),
    )
    click.echo()
    for gate in checked.gates:
        click.echo(_gate_line(gate))
    click.echo()
    for case in checked.cases[:_MOST_CASES]:
        cause = " at ".join(filter(None, (case.stage, case.span.text if case.span else "")))
        line = ": ".join(filter(None, (f"{case.case.text} in {case.run}", cause)))
        _print_lines((case.change.capitalize(), line))
    more = len(checked.cases[_MOST_CASES:])
    _print_lines(
        ("", more and f"and {more:,} more"), ("Check", "passed" if checked.passed else "FAILED")
    )


def print_export(exported: Exported, output: Path, shows_content: bool) -> None:
    print_problems(exported.digest)
    spans, results = exported.digest.figures.spans, exported.results
    _print_lines(
        ("Trace", f"{exported.trace_id}: {count(spans, 'span')}, {count(results, 'result')}"),
        ("Content", "shown, scrubbed" if shows_content else "withheld; --show-content adds it"),
        ("File", f"{output} ({formats.size(exported.size)})"),
        ("SHA-256", exported.sha256),
        ("", "A digest shows tampering only if it is kept elsewhere, apart from the file."),
    )


def _gate_line(gate: GateView) -> str:
    colour = "red" if gate.is_failing else "green" if gate.state == "passed" else None
    state = click.style((gate.state.upper() if gate.is_failing else gate.state).ljust(16), colour)
    name = " ".join(
        filter(None, (gate.name, gate.subject, gate.run.text and f"in {gate.run.text}"))
    )
    hint = f" Did you mean {gate.nearest!r}?" if gate.nearest else ""
    return f"{state}{name}: {gate.sentence}.{hint}"


def _what_was_read(digest: Digest) -> Iterator[tuple[str, str]]:
    figures = digest.figures
    results, linked = (sum(getattr(r, key) for r in figures.runs) for key in ("results", "linked"))
    yield (
        "Read",
        f"{count(digest.files_read, 'file')}: {count(figures.traces, 'trace')}, "
        f"{count(figures.spans, 'span')}, {count(results, 'result')} "
        f"in {count(len(figures.runs), 'run')}",
    )
    if results:
        yield "Linked", f"{linked:,} of {count(results, 'result')} to a trace"


def _run_lines(run: RunFigures) -> Iterator[tuple[str, str]]:
    yield "Run", f"{run.name}, {count(run.results, 'result')}"
    if run.pass_rate_interval:
        interval = " to ".join(map(formats.percent, run.pass_rate_interval))
        counts = f"{run.passed:,} passed, {run.failed:,} failed, {run.errored:,} errored"
        yield "Pass rate", f"{formats.percent(run.pass_rate)} ({interval}): {counts}"
    yield "Failed in", ", ".join(f"{s} {n:,}" for s, n in run.failures_by_stage.items() if n)
    for name, metric in run.metrics.items():
        error = "" if metric.stderr is None else f" ± {formats.number(metric.stderr)}"
        unscored = f", {metric.unscored:,} unscored" * bool(metric.unscored)
        yield "Mean", f"{name} {formats.number(metric.mean)}{error}{unscored}"


def _print_lines(*lines: tuple[str, object]) -> None:
    for label, text in lines:
        if text:
            click.echo(f"{click.style(label.ljust(12), bold=True)}{text}")
