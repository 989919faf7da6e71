"""The nginx configuration that Compose uses, run directly."""

import os
import shutil
import subprocess
import threading
import urllib.request
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from string import Template

import pytest
from playwright.sync_api import expect

from tests.support.browser import ask, click, submit, visit
from tests.support.postgres import new_postgres_url, postgres, postgres_url  # noqa: F401
from tests.support.servers import ROOT, free_port, listens, wait_for_start

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX or os.name == "nt", reason="nginx is not installed")


@contextmanager
def nginx(folder, first_port, second_port):
    """Yields its address. Requests are logged in access.log."""
    port = free_port()
    ports = {"LISTEN": port, "APP_1": first_port, "APP_2": second_port}
    template = Template((ROOT / "deploy" / "nginx.conf.template").read_text())
    site = template.safe_substitute({name: f"127.0.0.1:{port}" for name, port in ports.items()})
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ {scratch}\n{site} }}")
    with (folder / "access.log").open("a") as log:
        server = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], stdout=log)
    try:
        wait_for_start(server, lambda: listens(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def test_two_processes_serve_as_one_and_outlast_faults(serve, page, postgres, postgres_url, tmp_path):  # noqa: F811
    apps = [serve(POLICYDESK_DATABASE_URL=postgres_url, POLICYDESK_HOME=tmp_path / name) for name in "ab"]
    policy = "<h1>Bicycle loan</h1><p>The company lends up to 9,000 baht for a bicycle.</p>"
    (tmp_path / "Bicycles.html").write_text(f"{policy}<!-- {'past the usual limit of 1 MB ' * 50_000} -->")
    with nginx(tmp_path, *(app.port for app in apps)) as url:
        visit(page, f"{url}/documents")
        page.locator("input[type=file]").set_input_files(tmp_path / "Bicycles.html")
        expect(page.get_by_text("1 file saved and in use.")).to_be_visible()
        click(page.get_by_role("link", name="Ask"))
        expect(ask(page, "How much does the company lend for a bicycle?")).to_contain_text("9,000 baht")

        served_by = {line.split()[-1] for line in (tmp_path / "access.log").read_text().splitlines()}
        [used] = [app for app in apps if f"127.0.0.1:{app.port}" in served_by]
        used.kill()
        visit(page)
        expect(page.locator(".pd-answer")).to_contain_text("9,000 baht")

        with ExitStack() as outage:
            postgres.crash()
            outage.callback(postgres.start)
            submit(page, "Is there a bicycle loan?")
            expect(page.get_by_text("cannot reach its database")).to_be_visible()
        expect(page.locator(".pd-answer").nth(1)).to_contain_text("9,000 baht")
        click(page.get_by_role("link", name="Documents").first)
        expect(page.get_by_role("button", name="Bicycles.html")).to_be_visible()


def test_new_browsers_are_spread_and_cannot_say_who_they_are(tmp_path):
    received = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append((self.server.server_port, str(self.headers)))
            self.send_response(204)
            self.end_headers()

    headers = dict.fromkeys(["X-Forwarded-Email", "X-Auth-Request-Groups", "Remote-User"], "hr@example.com")
    token = {"Authorization": "Bearer pd_1"}
    token |= {"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "ask"}
    with ExitStack() as stack:
        apps = [stack.enter_context(HTTPServer(("127.0.0.1", 0), Recorder)) for _ in range(2)]
        for app in apps:
            threading.Thread(target=app.serve_forever, daemon=True).start()
            stack.callback(app.shutdown)
        url = stack.enter_context(nginx(tmp_path, *(app.server_port for app in apps)))
        for _ in range(40):
            urllib.request.urlopen(urllib.request.Request(url, headers=headers | {"Cookie": "kept=yes"})).close()
        browsers, received[:] = received[:], []
        for _ in range(10):
            urllib.request.urlopen(urllib.request.Request(f"{url}/api/v1/runs", headers=token)).close()
    assert len({port for port, _ in received}) == 1
    assert all(f"{name}: {value}" in sent for _, sent in received for name, value in token.items())
    assert len({port for port, _ in browsers}) == 2
    assert all("kept=yes" in sent and "hr@example.com" not in sent for _, sent in browsers)
