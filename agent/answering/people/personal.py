"""Name the rule behind a question about someone's own records."""

from agent.answering.people.clauses import questions_in_turn
from agent.answering.people.labeller import labeller
from agent.answering.people.subjects import subjects_in
from agent.language.voice import Voice
from rag.language import language_of


def rule_behind(question: str, kind: str) -> str:
    """What the handbook can answer: the entitlement, where a leave balance was asked for, or else the subject."""
    if language_of(question) not in ("en", "th") or len(questions_in_turn(question)) > 1:
        return question
    named = [question[each.start : each.end] for each in subjects_in(question, labeller("record-subjects"))]
    if kind == "balance":
        say = Voice(question, "people")
        return say("entitlement", leave=named[0] if named else say("usual_leave"))
    return " ".join(named) or question
