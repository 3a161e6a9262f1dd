"""The wheel holds everything: installed outside the checkout, it builds the same demo."""

import os
import shutil
import subprocess
import sys

from sites import DEMO_CONFIG, REPOSITORY, files_of

SOURCES = ("pyproject.toml", "README.md", "LICENSE", "generator", "templates", "static")


def test_the_wheel_builds_the_demo(tmp_path, demo):
    source, target = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    for path in map(REPOSITORY.joinpath, SOURCES):  # A copy, since a build litters its folder.
        (shutil.copytree if path.is_dir() else shutil.copy)(path, source / path.name)

    def python(*arguments, **environment):
        command = [sys.executable, *map(str, arguments)]
        subprocess.run(command, cwd=tmp_path, env=os.environ | environment, check=True)

    python("-m", "build", "--wheel", "--no-isolation", source)
    (wheel,) = source.glob("dist/*.whl")
    quick = ("--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check")
    python("-m", "pip", "install", *quick, "--target", target, wheel)

    # Without `site`, the editable install cannot stand in for a file that the wheel lacks.
    libraries = [path for path in sys.path if path.endswith("-packages")]
    command = (target / "bin" / "spansite", "build", "--config", DEMO_CONFIG, "--show-content")
    python("-S", *command, PYTHONPATH=os.pathsep.join([str(target), *libraries]))
    assert files_of(tmp_path / "site_out") == files_of(demo)
    assert (target / "spansite" / "py.typed").is_file()
    assert (target / "spansite" / "templates" / "check.md.jinja").is_file()
