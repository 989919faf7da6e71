"""`rclone serve webdav` on loopback: a real server for a folder."""

import shutil
import subprocess

import pytest

from tests.support.servers import free_port, listens, wait_for_start

needs_rclone = pytest.mark.skipif(not shutil.which("rclone"), reason="rclone is not on the PATH")


class WebDav:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.source = f":webdav,url='http://127.0.0.1:{self.port}':"
        self.log = folder.with_suffix(".log")

    def start(self, *flags):
        command = ["rclone", "serve", "webdav", self.folder, f"--addr=127.0.0.1:{self.port}", "--dir-cache-time=0"]
        self._process = subprocess.Popen([*command, "-v", f"--log-file={self.log}", *flags])
        wait_for_start(self._process, lambda: listens(self.port), self.log.read_text)
        return self

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
