"""spansite.toml as people write and save it, and the settings that change a site's look."""

import pytest
from sites import files_of, flat, run, write_lines

from spansite.pipeline import workers

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg"/>'


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "spans.jsonl", [flat(f"t{n}", "s") for n in range(3)])

    def build(settings):
        data = settings if isinstance(settings, bytes) else settings.encode()
        (tmp_path / "spansite.toml").write_bytes(data)
        return run("build", "spans.jsonl")

    return build


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('titel = "x"', "spansite.toml: unknown key 'titel'. Did you mean 'title'?"),
        ("Max-Files = 500", "Did you mean 'max_files'?"),
        ("[samplng]", "Did you mean 'sampling'?"),
        ("[check]\nmin_passrate = 1", "check: unknown key 'min_passrate'. Did you mean 'min_pass_"),
        ("[prices.x]\ninput = 1\nouput = 1", "prices.x: unknown key 'ouput'. Did you mean 'output"),
        ("[check.quality]\ncompletness = 1", "Did you mean 'completeness'?"),
        ('[names]\nmodle = ["x"]', "Did you mean 'model'?"),
        ("[privacy]\nzzz = 1", "Choose from: allow, patterns."),
        ("rate = 0.5", "It belongs under [sampling]."),
        ('[sampling]\ntitle = "x"', "It belongs at the top"),
        ("[check]\nmin_pass_rate = 80", "write 80% as 0.8"),
        ("[check.quality]\ncompleteness = 99", "write 99% as 0.99"),
        ('base_url = "example.org/evals"', "such as https://example.org/evals"),
        ('logo = "spans.jsonl"', "logo: spans.jsonl must end in one of .svg"),
        ('logo = "absent.png"', "absent.png: No such file"),
        ('css = "absent.css"', "absent.css: No such file"),
        ('templates = "absent"', "The templates folder absent does not exist."),
        ("\ntitle = Hello", "not valid TOML: Invalid value (at line 2"),
        ("show_content = true", "only by the --show-content flag"),
        ("show-content = true", "only by the --show-content flag"),
        ("[privacy]\nshow_content = true", "only by the --show-content flag"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(build, tmp_path, settings, message):
    done = build(settings)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not (tmp_path / "site_out").exists()


def test_a_limit_on_a_count_may_be_above_one(build):
    assert build("[check.quality]\nsensitive_values = 5").exit_code == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_file_is_read_as_editors_save_it(build, tmp_path, encoding, newline):
    settings = '# Notre évaluation\ntitle = "Qualité du café"\n\n[sampling]\nrate = 0.5\n'
    build(settings)
    plain = files_of(tmp_path / "site_out")
    assert "Qualité du café".encode() in plain["index.html"]
    assert build(settings.replace("\n", newline).encode(encoding)).exit_code == 0
    assert files_of(tmp_path / "site_out") == plain


def test_paths_are_relative_to_the_file_and_named_inputs_win(build, tmp_path):
    write_lines(tmp_path / "project" / "spans.jsonl", [flat("only", "s")])
    (tmp_path / "project" / "own.toml").write_text('inputs = ["spans.jsonl"]')
    assert "1 trace," in run("stats", "--config", "project/own.toml").stdout
    assert "3 traces," in run("stats", "--config", "project/own.toml", "spans.jsonl").stdout


def test_title_logo_css_and_templates_reach_every_page(build, tmp_path):
    (tmp_path / "logo.SVG").write_bytes(LOGO)
    (tmp_path / "own.css").write_text(":root { --radius: 2px; }")
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "_colophon.html.jinja").write_text("<footer>© {{ site.title }}</footer>")
    build('title = "R&D"\nlogo = "logo.SVG"\ncss = "own.css"\ntemplates = "own"')

    site = files_of(tmp_path / "site_out")
    (logo,) = (name for name, data in site.items() if data == LOGO)
    (sheet,) = (data for name, data in site.items() if name.endswith(".css"))
    assert sheet.index(b"--radius: 8px") < sheet.index(b"--radius: 2px")
    for name, root in [("index.html", ""), ("trace/t0.html", "../")]:
        page = site[name].decode()
        assert "· R&amp;D</title>" in page
        assert f'<link rel="icon" href="{root}{logo}">' in page
        assert f'<img src="{root}{logo}"' in page
        assert "<footer>© R&amp;D</footer>" in page


@pytest.mark.parametrize("in_workers", [False, True])
@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        (b"\n{% if %}", "own/trace.html.jinja, line 2", "Expected an expression"),
        (b"\n\n{{ view.nope }}", "own/trace.html.jinja, line 3", "no attribute 'nope'"),
        (b"{{ 1 / 0 }}", "own/trace.html.jinja, line 1", "division by zero"),
        (b'{% include "absent" %}', "own/trace.html.jinja, line 1", "TemplateNotFound: absent"),
        ("text".encode("utf-16"), "own", "'utf-8' codec"),
    ],
)
def test_a_broken_template_is_named_and_the_site_survives(
    build, tmp_path, monkeypatch, in_workers, source, place, cause
):
    build("")
    before = files_of(tmp_path / "site_out")
    if in_workers:
        write_lines(tmp_path / "spans.jsonl", [flat(f"t{n}", "s") for n in range(300)])
        monkeypatch.setattr(workers, "PARALLEL_BYTES", 0)
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "trace.html.jinja").write_bytes(source)

    exported = ("export", "t0", "spans.jsonl", "-o", "t0.html")
    for done in (build('templates = "own"'), run(*exported)):
        assert done.exit_code == 2
        assert done.stderr.startswith(f"error: {place}: A template failed.")
        assert cause in done.stderr
    assert files_of(tmp_path / "site_out") == before


def test_other_failures_are_not_blamed_on_templates(build, tmp_path):
    (tmp_path / "own").mkdir()
    assert "error: absent.css: No such" in build('templates = "own"\ncss = "absent.css"').stderr
