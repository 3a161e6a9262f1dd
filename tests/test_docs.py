"""The manual's examples run, and it leaves nothing out. Run this file to refresh settings.md."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import get_args

import click
import pytest
from sites import DEMO_CONFIG, REPOSITORY, flat, write_lines

import spansite
from spansite.cli import main
from spansite.model.bundle import FORMAT_VERSION
from spansite.pipeline.job import Options
from spansite.publish import figures
from spansite.read.results.result_row import ResultRow
from spansite.settings import Price, QualityName, Settings

DOCS = REPOSITORY / "docs"
PAGES = [
    *(REPOSITORY / name for name in ("README.md", "CHANGELOG.md", "fixtures/README.md")),
    *sorted(DOCS.glob("*.md")),
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SETTINGS_HEADER = "| Setting | Default | Means |\n|---|---|---|\n"
# These install, deploy, serve until stopped or rewrite the checkout.
NOT_RUN = ("pip ", "make ", "npx ", "export ", "cd ", "spansite view", "python -m ", ".venv/")


def text(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def examples(*languages):
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        for language, code in FENCE.findall(page.read_text("utf-8"))
        if language in languages and page.stem != "performance"
    ]


def named_in(page):
    """Every word that the page sets as code."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", FENCE.sub("", page)))))


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    return subprocess.run(
        ["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The folder of a reader who has followed the tutorial, with the demo and a tenant's data."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "agent.py").write_text(dict(FENCE.findall(text("tutorial")))["python"])
    shell("python agent.py baseline && python agent.py candidate", folder).check_returncode()
    (folder / "fixtures").symlink_to(DEMO_CONFIG.parent)
    owner = {"tenant.id": "acme", "deployment.environment.name": "staging"}
    write_lines(folder / "data" / "spans.jsonl", [flat("t", "s", at=10**7, attributes=owner)])
    return folder


@pytest.mark.parametrize("code", examples("sh"))
def test_shell_examples_run(project, code):
    lines = code.replace("\\\n", "").splitlines()
    done = shell("\n".join(["set -e", *(x for x in lines if not x.startswith(NOT_RUN))]), project)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("code", examples("console"))
def test_console_examples_print_what_is_shown(project, code):
    lines = code.splitlines()
    done = shell("\n".join(line[2:] for line in lines if line.startswith("$ ")), project)
    shown = [line for line in lines if not line.startswith("$ ")]
    assert [line for line in shown if line not in done.stdout.splitlines()] == []


def test_the_api_example_runs(project):
    (project / "report.py").write_text(dict(FENCE.findall(text("commands")))["python"])
    (project / "returns.html").unlink(missing_ok=True)
    assert shell("python report.py", project).stdout.startswith("baseline 1.0\ncandidate 0.66")
    assert (project / "returns.html").is_file()


@pytest.mark.parametrize("code", examples("toml"))
def test_settings_examples_are_accepted(project, tmp_path, code):
    if "pages_build_output_dir" in code:
        assert tomllib.loads(code) == tomllib.loads((REPOSITORY / "wrangler.toml").read_text())
    else:
        (tmp_path / "spansite.toml").write_text(code, "utf-8")
        digest = spansite.stats(project / "evals", config=tmp_path / "spansite.toml")
        assert digest.figures.traces == 6


@pytest.mark.parametrize(
    ("page", "language", "spans", "results"),
    [("inputs", "json", 2, 0), ("results", "json", 0, 1), ("results", "csv", 0, 1)],
)
def test_input_examples_are_read(tmp_path, page, language, spans, results):
    (tmp_path / "example").write_text(dict(FENCE.findall(text(page)))[language])
    found = spansite.stats(tmp_path / "example").figures
    assert (found.spans, sum(run.failed for run in found.runs)) == (spans, results)


def test_bash_completes_commands_and_options(project):
    line = re.search(r"`(eval .*bash_source.*?)`", text("commands"))[1]
    ask = 'COMP_WORDS=({}); COMP_CWORD={}; COMPREPLY=(); _spansite_completion spansite; echo "$COMPREPLY"'  # noqa: E501
    asked = ask.format("spansite bu", 1), ask.format("spansite build --show", 2)
    assert shell("\n".join([line, *asked]), project).stdout == "build\n--show-content\n"


@pytest.mark.parametrize("name", main.commands)
def test_every_command_lists_exactly_its_options(name):
    sections = dict(re.findall(r"^## (.+)\n((?s:.*?))(?=^## )", text("commands"), re.MULTILINE))
    page = sections[name] + sections["Shared options"] * (name != "schema")
    first_cells = " ".join(re.findall(r"^\| (`-.*?) \|", page, re.MULTILINE))
    options = [p for p in main.commands[name].params if isinstance(p, click.Option)]
    assert set(re.findall(r"`(-[\w-]+)", first_cells)) == {o for p in options for o in p.opts}


FIGURES = (figures.Figures, figures.RunFigures, figures.MetricFigures, figures.ComparisonFigures)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands", [*spansite.__all__, *Options.__annotations__]),
        ("commands", [name for struct in FIGURES for name in struct.__struct_fields__]),
        ("results", ResultRow.model_fields),
        ("quality", get_args(QualityName)),
    ],
)
def test_every_name_is_documented(page, names):
    assert set(names) - named_in(text(page)) == set()


def test_every_key_is_documented():
    keys = re.findall(r'\["(.)", "', (REPOSITORY / "static/js/keys.js").read_text("utf-8"))
    assert keys
    assert [key for key in keys if f"`{key}`" not in text("site")] == []


def setting_rows(model=Settings, prefix=""):
    for name, field in model.model_fields.items():
        if hasattr(field.annotation, "model_fields"):
            yield from setting_rows(field.annotation, f"{name}.")
            continue
        assert field.description, f"{prefix}{name} needs a docstring"
        is_empty = field.default in (None, "", [], {})
        default = "required" if field.is_required() else f"`{json.dumps(field.default)}`"
        yield f"| `{prefix}{name}` | {'' if is_empty else default} | {field.description} |\n"
        if Price in get_args(field.annotation):
            yield from setting_rows(Price, f"{name}.MODEL.")


def refreshed_settings():
    prose = text("settings").partition(SETTINGS_HEADER)[0]
    return prose + SETTINGS_HEADER + "".join(setting_rows())


def test_the_table_of_settings_is_current():
    assert text("settings") == refreshed_settings(), "run: python tests/test_docs.py"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page_and_has_the_demos_figures(demo):
    readme = " ".join(PAGES[0].read_text("utf-8").split())
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name}) |" not in readme] == []
    found = json.loads((demo / "summary.json").read_text())
    runs, (change,) = found["runs"], found["comparisons"]
    assert (
        f"{found['traces']} traces, {found['spans']:,} spans and "
        f"{sum(run['results'] for run in runs)} results in {len(runs)} runs. Its candidate release "
        f"passes {runs[1]['passed']} of {change['paired']} cases against the baseline's "
        f"{runs[0]['passed']}: it fixes {change['fixed']} and breaks {change['regressed']}"
    ) in readme


def test_the_changelog_has_this_version_and_its_stored_formats():
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    newest = (REPOSITORY / "CHANGELOG.md").read_text("utf-8").split("\n## ")[1]
    assert newest.startswith(version)
    assert f"#the-bundle) | {FORMAT_VERSION} |" in newest


if __name__ == "__main__":
    (DOCS / "settings.md").write_text(refreshed_settings(), "utf-8")
