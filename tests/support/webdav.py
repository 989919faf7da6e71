"""`rclone serve webdav` on loopback: a real server for a folder."""

import shutil
import socket
import subprocess
import time

import pytest

from tests.support.browser import free_port

needs_rclone = pytest.mark.skipif(not shutil.which("rclone"), reason="rclone is not on the PATH")


class WebDav:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.source = f":webdav,url='http://127.0.0.1:{self.port}':"
        self.log = folder.with_suffix(".log")

    def start(self, *flags):
        command = ["rclone", "serve", "webdav", self.folder, f"--addr=127.0.0.1:{self.port}", "--dir-cache-time=0"]
        self._process = subprocess.Popen([*command, "-v", f"--log-file={self.log}", *flags])
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.02)
        raise RuntimeError(f"rclone did not start:\n{self.log.read_text()}")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
