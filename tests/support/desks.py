"""Sessions on a test's desk."""

from agent.desk import Desk, open_session
from agent.settings import load_settings
from agent.viewer import LOCAL_USER


def at(desk, viewer=LOCAL_USER):
    return open_session(desk, viewer)


def confirm_amendments(desk):
    documents = at(desk).documents
    for file in (shelf := documents.shelf()).open_amendments:
        documents.change(shelf, file, amends=True)


class ScriptableDesk(Desk):
    """In quote mode until a test sets `model`."""

    def __init__(self, models=None, **settings):
        self.model = None
        super().__init__(load_settings(**settings), models=models, chat_model=lambda settings: self.model)
