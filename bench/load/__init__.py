"""Fifty signed-in people over Streamlit's WebSocket and two in Chromium, with a model that takes 1 s a call."""

from collections.abc import Iterator
from pathlib import Path

from bench.report import Figure


def measure(documents: Path) -> Iterator[Figure]:
    from bench.load import cases  # which needs Playwright, as the rest of this package does not

    return cases.measure(documents)
