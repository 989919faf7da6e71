"""Other Policy Desk processes on the test's home or database."""

import os
import subprocess
import sys
from contextlib import contextmanager
from textwrap import dedent

from tests.support.servers import ROOT

_OPENING = """
import sys
from agent.records import Run
from agent.store import RunStore
from agent.viewer import LOCAL_USER as ME
print("ready", flush=True)
sys.stdin.readline()
"""


@contextmanager
def processes(code, count=1, **settings):
    """Each runs the code once all have done their imports, so that they really overlap."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"} | settings
    command = [sys.executable, "-c", _OPENING + dedent(code)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    started = [subprocess.Popen(command, env=environment, **pipes) for _ in range(count)]
    try:
        assert [process.stdout.readline() for process in started] == ["ready\n"] * count
        for process in started:
            print(file=process.stdin, flush=True)
        yield started
    finally:
        for process in started:
            process.kill()
            process.communicate()
