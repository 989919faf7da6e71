"""A stand-in for DuckDuckGo on loopback.

    with WebServer() as web:  # ddgs in this process now talks to it
        web.results = [("Title", "https://example.org/page", "Snippet")]
        web.statuses = [200, 200, 202]  # one for each search, then 200
        ...
        assert web.queries == ["what was sent"]

For another process, add `web.environment(folder)` to its environment.
"""

import os
import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qs

PYTHON = (
    "Python (programming language)",
    "https://example.org/python",
    "Python is a general-purpose programming language.",
)
NEVER_ANSWERS = 0  # as a status


class WebServer:
    def __init__(self, results=(PYTHON,), statuses=()):
        self.results = list(results)
        self.statuses = list(statuses)
        self.queries, self.regions = [], []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.web = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/html/"
        self._patch = patch("ddgs.engines.duckduckgo.Duckduckgo.search_url", self.url)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self._patch.start()
        return self

    def __exit__(self, *_):
        self._patch.stop()
        self.stop()

    def stop(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def environment(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "sitecustomize.py").write_text(
            f"from ddgs.engines.duckduckgo import Duckduckgo\nDuckduckgo.search_url = {self.url!r}\n"
        )
        return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}

    def page(self):
        results = "".join(
            f'<div class="result__body"><h2>{escape(title)}</h2><a href="{escape(url)}">{escape(snippet)}</a></div>'
            for title, url, snippet in self.results
        )
        return f"<html><body>{results}</body></html>"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        web = self.server.web
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        web.queries.append(form["q"][0])
        web.regions += form["l"]
        status = web.statuses.pop(0) if web.statuses else 200
        if status == NEVER_ANSWERS:
            web.closing.wait(30)
            return
        body = (web.page() if status == 200 else "<html><body>Prove that you are human.</body></html>").encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
