import pytest

from agent.request import Request
from tests.support.desks import ScriptableDesk, at
from tests.support.scripted import ScriptedModel


@pytest.fixture
def chat():
    """Ask a scripted model about the sample, in one conversation. `chat.model` is the last model."""

    def chat(message, *replies, desk=None):
        desk = desk or own_desk
        chat.model = desk.model = ScriptedModel(*replies) if replies else None
        return at(desk).ask(Request(message, "talk"))

    own_desk = ScriptableDesk()
    return chat
