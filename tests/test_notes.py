import pytest
from sites import flat, run, write_lines


@pytest.fixture
def build(tmp_path):
    spans = [flat("t1", "root", attributes={"execution_id": "e1", "tenant": "a"})]
    spans += [flat("t1", "pay", "root", "tool.pay", status={"code": "error"})]
    write_lines(tmp_path / "in/spans.jsonl", [*spans, flat("t2", "s", attributes={"tenant": "b"})])
    row = {"run": "main", "case_id": "c1", "execution_id": "e1", "passed": False}
    write_lines(tmp_path / "in/results.jsonl", [row])
    (tmp_path / "spansite.toml").write_text('inputs = ["in"]\nnotes = "notes"')
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/other.md").write_text("# Other")

    def build(text, *options):
        (tmp_path / "notes/note.md").write_text(text)
        site = tmp_path / "site"
        done = run("build", "--config", tmp_path / "spansite.toml", "-o", site, *options)
        page = site / "note/note.html"
        return done, page.read_text() if page.exists() else ""

    return build


@pytest.mark.parametrize(
    ("target", "href"),
    [
        ("trace:t1", "../trace/t1.html"),
        ("trace:e1", "../trace/t1.html"),
        ("span:e1/pay", "../trace/t1.html#span-pay"),
        ("case:c1", "../trace/t1.html"),
        ("case:main/c1", "../trace/t1.html"),
        ("why:main/c1", "../trace/t1.html#span-pay"),
        ("run:main?stage=tool", "../run/main.html?stage=tool#cases"),
        ("other.md", "../note/other.html"),
        ("traces.html?status=error", "../traces.html?status=error"),
        ("https://example.com/", "https://example.com/"),
    ],
)
def test_links(build, target, href):
    assert f'<a href="{href}">see</a>' in build(f"[see]({target})")[1]


@pytest.mark.parametrize(
    "target", ["trace:t9", "span:t1/none", "case:c9", "why:main/c9", "run:x", "gone.md", "x.html"]
)
def test_a_link_to_nothing_fails_the_build(build, target):
    done, page = build(f"[see]({target})")
    assert (done.exit_code, page) == (2, "")
    assert "note.md links to" in done.stderr


def test_markup_stays_text_and_images_are_local(build, tmp_path):
    (tmp_path / "notes/plot.png").write_bytes(b"pixels")
    _, page = build("# Title\n\n<script>x</script> ![plot](plot.png)")
    assert "&lt;script&gt;" in page
    assert '<img src="../assets/image.' in page
    assert build("![plot](https://example.com/plot.png)")[0].exit_code == 2


def test_notes_about_other_tenants_stay_out_of_a_selection(build):
    done, page = build("[see](trace:t1)", "--where", "tenant=b")
    assert (done.exit_code, page) == (0, "")
    assert "notes link to traces outside the selection" in done.stderr


def test_why_leads_to_the_repeat_that_failed(build, tmp_path):
    passed = {"run": "main", "case_id": "c1", "trace_id": "t2", "passed": True}
    write_lines(
        tmp_path / "in/results.jsonl", [passed, passed | {"trace_id": "t1", "passed": False}]
    )
    assert '<a href="../trace/t1.html#span-pay">see</a>' in build("[see](why:main/c1)")[1]


@pytest.mark.parametrize(("text", "heading"), [("# Own\n\nText", "Own"), ("Text", "note")])
def test_a_note_has_one_heading(build, text, heading):
    page = build(text)[1]
    assert page.count("<h1>") == page.count(f"<h1>{heading}</h1>") == 1
