"""What a step and an answer are called, wherever a run is shown."""

import re

from agent.language.dates import spelt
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
    MY_RECORD,
    NOT_COVERED,
    READ_SECTION,
    SEARCH_HANDBOOK,
    SEARCH_OTHER_DATES,
    SEARCH_WEB,
    SMALL_TALK,
    Run,
)

_ACTIONS = {
    SEARCH_HANDBOOK: "Search the handbook",
    SEARCH_OTHER_DATES: "Search other dates",
    READ_SECTION: "Read a section",
    "read_sections": "Read sections",  # in stored runs
    LIST_SECTIONS: "List the contents",
    FIND_ROUTE: "Look up where to turn",
    SEARCH_WEB: "Search the web",
    MY_RECORD: "Read your record",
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
# Outcome -> (heading, tone)
_HEADINGS = {
    "failed": ("No answer", "bad"),
    "interrupted": ("Interrupted", "caution"),
    "not_covered": ("No answer found", "caution"),
    "unverified": ("Not verified", "caution"),
    "needs_detail": ("One question first", ""),
    "small_talk": ("Reply", ""),
}


def action_name(action: str) -> str:
    return _ACTIONS.get(action, action)


def with_action_names(thought: str) -> str:
    """A model may call an action by its name in the prompt, such as search_context."""
    return re.sub(r"`?\b([a-z]+_[a-z_]+)\b`?", lambda name: _quoted_action(name[1]) or name[0], thought)


def _quoted_action(action: str) -> str:
    return f"“{_ACTIONS[action]}”" if action in _ACTIONS else ""


def answer_heading(run: Run) -> tuple[str, str]:
    """Return the heading, and its tone: "bad", "caution", "from-hr" or none."""
    cited = {source.kind for source in run.cited_sources}
    if run.concern and run.answer and not run.approved:
        return "Where to turn", ""
    if run.withheld:
        return "No longer shown", "caution"
    if "record" in cited and run.outcome == "not_covered":
        return "Your record · no answer found in the handbook", ""
    if run.outcome in _HEADINGS:
        return _HEADINGS[run.outcome]
    if run.approved_on:
        return f"Approved by HR · {spelt(run.approved_on)}", "from-hr"
    if cited == {"web"} or (not cited and any(source.kind == "web" for source in run.sources)):
        return "From the web: not company policy", "caution"
    if "web" in cited:
        return "Answer · web sources are not company policy", ""
    if "record" in cited and run.is_quoted:
        return f"Answer · quoted from your record{' and the handbook' if 'handbook' in cited else ''}", ""
    return ("Answer · quoted from the handbook" if run.is_quoted and cited else "Answer"), ""
