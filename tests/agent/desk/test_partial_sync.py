"""A sync with the real rclone, from a server that fails in the ways that Drive and SharePoint do."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

import psutil
import pytest

from agent.handbook.sync import affected
from tests.agent.desk.test_syncing import PAY, answer, leave, open_to_employees, synced_from, until
from tests.support.desks import at
from tests.support.webdav import needs_rclone

pytestmark = needs_rclone


class Dav(BaseHTTPRequestHandler):
    """`files` holds (name, text) pairs. Each is listed one byte longer than it is, as SharePoint may."""

    def do_PROPFIND(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        folder = unquote(self.path).lstrip("/")
        if folder in self.server.forbidden:
            return self._send(403, "Forbidden")
        inside = [(name.removeprefix(folder), text) for name, text in self.server.files if name.startswith(folder)]
        folders = {"", *(name.partition("/")[0] + "/" for name, _ in inside if "/" in name)}
        rows = [(name, "<resourcetype><collection/></resourcetype>") for name in sorted(folders)]
        rows += [
            (name, f"<getcontentlength>{len(text) + 1}</getcontentlength>") for name, text in inside if "/" not in name
        ]
        body = "".join(
            f"<response><href>/{quote(folder + name)}</href><propstat><prop>{facts}</prop>"
            "<status>HTTP/1.1 200 OK</status></propstat></response>"
            for name, facts in rows
        )
        return self._send(207, f'<multistatus xmlns="DAV:">{body}</multistatus>')

    def do_GET(self):
        self.server.fetched.append(name := unquote(self.path).lstrip("/"))
        if name in self.server.stalled:
            self.server.closing.wait(60)
        elif name in self.server.forbidden:
            self._send(403, "Forbidden")
        else:
            self._send(200, dict(self.server.files)[name], missing=50 * (name in self.server.cut))

    def _send(self, status, text, missing=0):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode()) + missing))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def dav():
    with ThreadingHTTPServer(("127.0.0.1", 0), Dav) as server:
        server.files = [("leave.md", leave(15)), ("pay/pay.md", PAY)]
        server.forbidden, server.stalled, server.cut, server.fetched = [], [], [], []
        server.closing = threading.Event()
        server.source = f":webdav,url='http://127.0.0.1:{server.server_port}':"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def not_taken(desk):
    status = at(desk).sync.run()
    assert not status.error
    return status.not_taken


@pytest.mark.parametrize("fault", ["forbidden", "cut"])
def test_a_file_that_fails_is_named_and_keeps_its_copy_while_the_others_sync(dav, fault):
    assert not_taken(desk := synced_from(dav.source)) == {}
    long_name = "ก" * 120 + ".md"
    dav.files = [("leave.md", leave(18)), ("meals.md", "Lunch is free."), (long_name, "Too long for a disk.")]
    getattr(dav, fault).append("leave.md")
    assert not_taken(desk).keys() == {"leave.md", long_name}
    assert open_to_employees(desk) == ["leave.md", "meals.md"] and "15 days" in answer(desk)
    getattr(dav, fault).clear()
    assert not_taken(desk).keys() == {long_name} and "18 days" in answer(desk)


def test_a_folder_that_cannot_be_listed_keeps_its_files(dav):
    not_taken(desk := synced_from(dav.source))
    dav.files[0], dav.forbidden = ("leave.md", leave(18)), ["pay/"]
    assert "403" in not_taken(desk)["pay"]
    assert open_to_employees(desk) == ["leave.md", "pay/pay.md"] and "18 days" in answer(desk)


def test_a_second_file_of_one_name_is_named_and_replaces_nothing(dav):
    not_taken(desk := synced_from(dav.source))
    dav.files.append(("leave.md", leave(3)))
    assert "two of this name" in not_taken(desk)["leave.md"]
    assert "15 days" in answer(desk)


def test_what_is_never_read_is_named_and_not_downloaded(dav):
    dav.files += [("old.DOC", "x"), ("photos.zip", "x"), ("~$draft.doc", "x")]
    named = not_taken(synced_from(dav.source))
    assert named.keys() == {"old.DOC", "photos.zip"} and "save it as a Word" in named["old.DOC"]
    assert sorted(dav.fetched) == ["leave.md", "pay/pay.md"]


def test_a_sync_that_gets_nothing_fails_and_names_a_file(dav):
    dav.forbidden = ["leave.md", "pay/pay.md"]
    assert "leave.md was not taken" in at(synced_from(dav.source)).sync.run().error


def test_a_name_that_windows_respells_keeps_its_copy():
    assert affected(["UK： pay/a.md", "UK/a.md", "Why？.md"], ["UK: pay", "Why?.md"]) == {
        "UK： pay/a.md",
        "Why？.md",
    }


def test_a_lapsed_google_sign_in_is_explained(dav, monkeypatch):
    monkeypatch.setattr(Dav, "do_PROPFIND", lambda self: self._send(400, '{\n "error": "invalid_grant"\n}'))
    assert "Testing" in at(synced_from(dav.source)).sync.run().error


def test_the_next_sync_removes_what_a_killed_one_left_but_not_a_live_ones_files(dav, home):
    def downloaded():
        return list((home / "scratch").rglob("pay.md"))

    desk, dav.stalled = synced_from(dav.source), ["leave.md"]
    command = [sys.executable, "-c", "from cli.main import main; main(['sync'])"]
    with subprocess.Popen(command, env=os.environ | {"POLICYDESK_SYNC_FROM": dav.source}) as first:
        try:
            until(lambda: downloaded() and "leave.md" in dav.fetched)
            [child] = psutil.Process(first.pid).children()
            dav.stalled = []
            not_taken(desk)
        finally:
            first.kill()
    assert downloaded()
    if os.name != "nt":
        assert not [each for each in psutil.wait_procs([child], 5)[1] if each.status() != psutil.STATUS_ZOMBIE]
    not_taken(desk)
    assert not list((home / "scratch").iterdir())
