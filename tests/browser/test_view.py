import http.client
import os
import re
import signal
import subprocess
import sys

from playwright.sync_api import expect
from sites import flat, write_lines


def test_view_shows_content_to_this_machine_reloads_and_cleans_up(visit, tmp_path):
    spans = [flat("t1", "s", attributes={"input.value": "plain words"})]
    path = write_lines(tmp_path / "in/spans.jsonl", spans)
    (tmp_path / "tmp").mkdir()
    command = [sys.executable, "-m", "spansite", "view", "--no-browser", path]
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as view:
        try:
            url = re.search(r"http://127\.0\.0\.1:(\d+)/", view.stdout.readline())
            page = visit(f"{url[0]}go.html#t1")
            expect(page.locator(".panel")).to_contain_text("plain words")

            write_lines(path, [*spans, flat("t1", "more", "s", "tool.added")])
            expect(page.get_by_role("treeitem")).to_have_count(2, timeout=30_000)
            page.close()

            stranger = http.client.HTTPConnection("127.0.0.1", int(url[1]))
            stranger.request("GET", "/index.html", headers={"Host": "rebound.example"})
            assert stranger.getresponse().status == 403
        finally:
            view.send_signal(signal.SIGTERM)
    assert view.returncode == 0
    assert not list((tmp_path / "tmp").iterdir())
