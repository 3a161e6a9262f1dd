"""Serves a site to this machine alone, and tells its pages when to reload."""

from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from ..render.assets import STATIC
from ..render.shelves import data_script

_RELOAD, _EDITION = "/.reload.js", "/.edition.js"


class Server(ThreadingHTTPServer):
    def __init__(self, site: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), partial(_Handler, directory=str(site)))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.edition = 0


class _Handler(SimpleHTTPRequestHandler):
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # A browser drops its requests when it leaves a page.
            super().handle()

    def send_head(self) -> BinaryIO | None:
        # Any web page can aim its own host name at 127.0.0.1, and would then read the site.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, "Unexpected Host")
            return None
        route = urlsplit(self.path).path
        if route == _RELOAD:
            return self._send((STATIC / "js" / "reload.js").read_bytes(), "text/javascript")
        if route == _EDITION:
            return self._send(data_script(self.server.edition), "text/javascript")
        path = Path(self.translate_path("/index.html" if route == "/" else self.path))
        if "\0" in str(path) or not path.is_file():
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        content = path.read_bytes()
        if path.suffix == ".html":
            content += (
                f'<script src="{_RELOAD}" data-edition="{self.server.edition}"></script>'.encode()
            )
        return self._send(content, self.guess_type(path))

    def _send(self, content: bytes, content_type: str) -> BinaryIO:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        # The data is in scripts, which any origin could otherwise load.
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()
        return BytesIO(content)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not news."""
