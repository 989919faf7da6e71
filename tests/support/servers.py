"""Ports on loopback, for the programs that tests start."""

import itertools
import os
import random
import socket
from contextlib import suppress
from pathlib import Path

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
# Below those that the system hands out, and apart for each worker, so none is taken before its program has started.
# None comes twice, so a thread left over from one test cannot reach the server of another.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = range(10_000 + _WORKER, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
_unused = itertools.islice(itertools.cycle(_PORTS), random.SystemRandom().randrange(len(_PORTS)), None)


def free_port():
    while True:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port := next(_unused)))
            return port


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for_start(process, is_up, log=str):
    """`log` gives what the program has said, in case it ends or hangs instead."""
    try:
        until(lambda: process.poll() is not None or is_up())
        assert process.poll() is None
    except AssertionError:
        process.kill()
        process.wait()
        raise RuntimeError(f"{process.args} did not start:\n{log()}") from None
