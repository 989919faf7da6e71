"""What the pages call things."""

from datetime import datetime

from agent import clock
from agent.records import Run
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


def model_name(model: str) -> str:
    provider, _, name = model.partition(":")
    if provider == "gemini":
        return f"Gemini ({name})" if name else "Gemini"
    if provider == "openai":
        return f"{name} (server)" if name else "The server's first model"
    return "Quote mode" if provider == "quotes" else model


def section_name(heading: str) -> str:
    return heading.replace(HEADING_SEPARATOR, " › ")


def dotted(*facts: str | None) -> str:
    """One line of those that are not empty."""
    return " · ".join(filter(None, facts))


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
