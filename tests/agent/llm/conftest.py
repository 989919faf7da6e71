import pytest

from agent.llm import retry


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between attempts, recorded instead of slept."""
    waits = []
    monkeypatch.setattr(retry, "pause", lambda seconds, watch: waits.append(seconds))
    return waits
