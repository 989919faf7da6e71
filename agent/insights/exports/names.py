"""What a step and an answer are called, wherever a run is shown."""

import re

from agent import records
from agent.language.dates import spelt
from agent.records import Run

_ACTIONS = {
    records.SEARCH_HANDBOOK: "Search the handbook",
    records.SEARCH_OTHER_DATES: "Search other dates",
    records.READ_SECTION: "Read a section",
    "read_sections": "Read sections",  # in stored runs
    records.LIST_SECTIONS: "List the contents",
    records.FIND_ROUTE: "Look up where to turn",
    records.SEARCH_WEB: "Search the web",
    records.MY_RECORD: "Read your record",
    records.CALCULATE: "Calculate",
    records.FINAL_ANSWER: "Give the answer",
    records.NOT_COVERED: "Say that no answer was found",
    records.ASK_BACK: "Ask a question back",
    records.SMALL_TALK: "Reply without a search",
    records.MATCH_APPROVED: "Look for an approved answer",
    records.CHECK_CLAIMS: "Check the claims",
    records.MAKE_PLAN: "Make a plan",
    records.CHANGE_PLAN: "Change the plan",
    records.KEEP_PLAN: "Keep the plan",
    "": "None that could be read",
}
_NAME = re.compile(r"`?\b([a-z]+_[a-z_]+)\b`?")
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
    return _NAME.sub(lambda found: f"“{_ACTIONS[found[1]]}”" if found[1] in _ACTIONS else found[0], thought)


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
