"""What reaches the terminal: no traceback for a routine event, and no control codes from input."""

import json
import signal
import socket
import struct
import subprocess
import sys

import pytest
from sites import flat, run, write_lines

from spansite.cli.server import Server

posix = pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="It needs POSIX.")

INTERRUPTS = {
    "again after the clean-up": "api.build = stop; atexit.register(stop)",
    "again while it exits": "api.build = stop; sys.exit = after_stop(sys.exit)",
    "while the pipeline loads": "sys.meta_path.insert(0, StopsAtPydantic)",
}


@posix
@pytest.mark.parametrize("when", INTERRUPTS)
def test_ctrl_c_ends_in_one_line_whenever_it_comes(tmp_path, when):
    script = f"""
import atexit, signal, sys
from spansite.cli import main
{"from spansite import api" if "api" in INTERRUPTS[when] else ""}
signal.signal(signal.SIGINT, signal.default_int_handler)
stop = lambda *_, **__: signal.raise_signal(signal.SIGINT)
after_stop = lambda then: lambda *given: (stop(), then(*given))
class StopsAtPydantic:
    find_spec = lambda name, *_: stop() if name == "pydantic" else None
{INTERRUPTS[when]}
main(["build", "in"])
"""
    command = [sys.executable, "-c", script]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "Interrupted. Nothing was changed.\n")


@posix
def test_ctrl_c_is_left_to_the_parent_while_a_worker_starts(tmp_path):
    for name in "ab":
        write_lines(tmp_path / f"in/{name}.jsonl", [flat(name, "s")])
    (tmp_path / "main.py").write_text("""
import multiprocessing, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
if __name__ == "__main__":
    from spansite import stats
    from spansite.pipeline import workers
    multiprocessing.set_start_method("spawn")
    workers.PARALLEL_BYTES, workers._cores = 0, lambda: 2
    print(stats("in").figures.traces)
else:
    signal.raise_signal(signal.SIGINT)
""")
    command = [sys.executable, "main.py"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (ended.stdout, ended.stderr) == ("2\n", "")


@posix
@pytest.mark.parametrize("options", [[], ["--keep-going"], ["--keep-going", "--strict"]])
def test_a_files_name_stays_text(tmp_path, options):
    record = json.dumps(flat("t", "s"))
    (tmp_path / "a\x1b]0;title\x07\n::error::b.jsonl").write_text(f"{record}\n{{bad\n{record}\n")
    said = run("stats", tmp_path, *options).stderr
    assert "a\\x1b]0;title\\x07" in said
    assert "\n::error::" not in said


@posix
def test_view_says_nothing_when_a_browser_leaves_during_a_download(tmp_path, capsys):
    write_lines(tmp_path / "large.js", ["x" * 20_000_000])
    with Server(tmp_path, 0) as server:
        server.daemon_threads = False  # So that closing it waits for the answer to end.
        with socket.create_connection(server.server_address) as browser:
            browser.sendall(b"GET /large.js HTTP/1.0\r\nHost: localhost\r\n\r\n")
            server.handle_request()
            assert browser.recv(12) == b"HTTP/1.0 200"
            browser.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert capsys.readouterr().err == ""
