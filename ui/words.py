"""What the pages call things."""

import re
from datetime import datetime

from agent import clock
from agent.records import (
    ASK_BACK,
    CALCULATE,
    CHANGE_PLAN,
    CHECK_CLAIMS,
    FINAL_ANSWER,
    FIND_ROUTE,
    KEEP_PLAN,
    LIST_SECTIONS,
    MAKE_PLAN,
    MATCH_APPROVED,
    NOT_COVERED,
    READ_SECTION,
    SEARCH_HANDBOOK,
    SEARCH_OTHER_DATES,
    SEARCH_WEB,
    SMALL_TALK,
    Run,
)
from agent.store import RunSummary
from rag.documents import HEADING_SEPARATOR

WEB_NOTICE = "Sends these words to DuckDuckGo. What it finds is not company policy."

# Outcome -> (name, badge colour)
OUTCOMES = {
    "answered": ("Answered", "green"),
    "not_covered": ("Not covered", "orange"),
    "needs_detail": ("Needs a detail", "violet"),
    "small_talk": ("Small talk", "gray"),
    "unverified": ("Unverified", "red"),
    "failed": ("Failed", "red"),
    "interrupted": ("Interrupted", "gray"),
    "running": ("Running", "blue"),
}

_ACTIONS = {
    SEARCH_HANDBOOK: "Search the handbook",
    SEARCH_OTHER_DATES: "Search other dates",
    READ_SECTION: "Read a section",
    "read_sections": "Read sections",  # in stored runs
    LIST_SECTIONS: "List the contents",
    FIND_ROUTE: "Look up where to turn",
    SEARCH_WEB: "Search the web",
    CALCULATE: "Calculate",
    FINAL_ANSWER: "Give the answer",
    NOT_COVERED: "Say that no answer was found",
    ASK_BACK: "Ask a question back",
    SMALL_TALK: "Reply without a search",
    MATCH_APPROVED: "Look for an approved answer",
    CHECK_CLAIMS: "Check the claims",
    MAKE_PLAN: "Make a plan",
    CHANGE_PLAN: "Change the plan",
    KEEP_PLAN: "Keep the plan",
    "": "None that could be read",
}


def action_name(action: str) -> str:
    return _ACTIONS.get(action, action)


def with_action_names(thought: str) -> str:
    """A model may call an action by its name in the prompt, such as search_context."""
    return re.sub(r"`?\b([a-z]+_[a-z_]+)\b`?", lambda name: _quoted_action(name[1]) or name[0], thought)


def _quoted_action(action: str) -> str:
    return f"“{_ACTIONS[action]}”" if action in _ACTIONS else ""


def model_name(model: str) -> str:
    provider, _, name = model.partition(":")
    if provider == "gemini":
        return f"Gemini ({name})" if name else "Gemini"
    if provider == "openai":
        return f"{name} (server)" if name else "The server's first model"
    return "Quote mode" if provider == "quotes" else model


def section_name(heading: str) -> str:
    return heading.replace(HEADING_SEPARATOR, " › ")


def when_and_model(run: Run | RunSummary) -> str:
    return f"{moment(run.started_at)} · {model_name(run.model)}"


def outcome_badge(outcome: str) -> str:
    name, colour = OUTCOMES[outcome]
    return f":{colour}-badge[{name}]"


def moment(time: datetime) -> str:
    local = clock.local(time)
    return f"{local.day} {local:%b %Y, %H:%M}"


def duration(ms: float) -> str:
    return f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.0f} ms"
