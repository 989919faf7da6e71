"""Waiting for a state, never for a length of time."""

import time

PATIENCE_SECONDS = 60


def until(condition):
    """Return the condition's first true value, or fail the test."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "What the test waits for did not happen"
        time.sleep(0.02)
    return value
