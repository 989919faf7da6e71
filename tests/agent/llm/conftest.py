import pytest

from agent.llm import sending


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between attempts, recorded instead of slept."""
    waits = []
    monkeypatch.setattr(sending, "pause", lambda seconds, watch: waits.append(seconds))
    return waits
