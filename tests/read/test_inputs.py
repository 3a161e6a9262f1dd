import io
import os
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from spansite.model.problems import SpansiteError
from spansite.read import find_inputs


@pytest.fixture
def find(tmp_path, monkeypatch):
    for folder in ("work", "scratch"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def find(*paths, skip=()):
        return find_inputs(list(map(Path, paths)), tmp_path / "scratch", list(map(Path, skip)))

    return find


def write(*names, text=None):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or str(path))


def labels(inputs):
    return [each.label for each in inputs]


def test_a_folder_is_walked_in_order_without_hidden_or_skipped_entries(find):
    write("d/b", "d/a/z", "d/c", "d/.git/x", "d/.env", "d/out/index.html", "d/spansite.toml")
    found = find("d", skip=["d/out", "d/spansite.toml"])
    assert labels(found) == ["d/a/z", "d/b", "d/c"]
    assert [(each.named, each.size) for each in found] == [(False, 5), (False, 3), (False, 3)]


def test_links_are_followed_and_loops_end(find):
    write("d/a", "elsewhere/b")
    for name, target in {"up": ".", "self": "self", "gone": "x", "on": "../elsewhere"}.items():
        Path("d", name).symlink_to(target)
    assert labels(find("d")) == ["d/a", "d/on/b"]


def test_one_file_is_read_once_however_it_is_named(find):
    write("d/a")
    Path("link").symlink_to("d/a")
    (found,) = find("d", "d/../d/a", "link", Path("d/a").resolve())
    assert found.named


def test_equal_files_in_two_folders_are_both_read(find):
    write("1/run", "2/run", text="same")
    assert labels(find(".")) == ["1/run", "2/run"]


def test_standard_input_is_kept_for_workers(find, monkeypatch):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(b"data")))
    (found,) = find("-", "-")
    assert (found.label, found.size, found.path.read_bytes()) == ("stdin", 4, b"data")


def test_a_pipe_is_read_only_if_it_is_named(find):
    os.mkfifo("pipe")
    assert find(".") == []
    threading.Thread(target=Path("pipe").write_text, args=["data"], daemon=True).start()
    assert find("pipe")[0].path.read_text() == "data"


@pytest.mark.parametrize(
    ("missing", "advice"),
    [
        ("runs/trace.json", "Did you mean runs/traces.jsonl?"),
        ("rusn/traces.jsonl", "Did you mean runs?"),
        ("runs/zzz", "nearest folder that does is .*runs"),
    ],
)
def test_a_missing_path_names_the_nearest(find, missing, advice):
    write("runs/traces.jsonl")
    with pytest.raises(SpansiteError, match=f"{missing} does not exist.*{advice}"):
        find(missing)
