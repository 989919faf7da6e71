"""Policy Desk from Python."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from agent.desk.desk import Desk
from agent.desk.privacy import GEMINI_NOT_NAMED
from agent.desk.session import open_session
from agent.records import Mode, Run, new_id
from agent.request import Request
from agent.settings import load_settings
from agent.tools.base import tool_from
from agent.viewer import LOCAL_USER

log = logging.getLogger(__name__)


class ReActAgent:
    """Answers questions from a handbook. An argument that is left out comes from the settings."""

    def __init__(
        self,
        max_steps: int | None = None,
        *,
        docs: str | Path | None = None,
        model: str | None = None,
        tools: Sequence[Callable[..., object]] = (),
    ) -> None:
        settings = load_settings(max_steps=max_steps, docs=docs, model=model)
        desk = Desk(settings, tools=[tool_from(function) for function in tools])
        self._session = open_session(desk, LOCAL_USER)
        self._names_model = bool(model)

    def run(
        self,
        question: str,
        *,
        follows: Run | None = None,
        mode: Mode = "react",
        as_of: date | None = None,
        web_query: str = "",
    ) -> Run:
        """Answer the question and save the run. `follows` makes it a follow-up to an earlier run.

        With `mode="plan"`, the answer is a report. With `as_of`, it gives the rules in force on that day.
        With `web_query`, the web is first searched for those words.
        """
        conversation_id = follows.conversation_id if follows else new_id()
        session = self._session
        if session.needs_consent():
            session = session.unattended(self._names_model)
            if session.settings.provider != "gemini":
                log.warning(GEMINI_NOT_NAMED)
        return session.ask(Request(question, conversation_id, mode=mode, as_of=as_of, web_query=web_query))
