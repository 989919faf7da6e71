"""Read the message, once, to tell what kind of reply it needs."""

from collections.abc import Sequence
from dataclasses import replace

from agent.answering.people.clauses import closing_question
from agent.answering.people.concerns import concern_in
from agent.answering.people.correction import corrected
from agent.answering.people.kinds import OWN_RECORD, SMALL_TALK, kind_of
from agent.answering.people.labeller import chances_for, model_for
from agent.answering.people.letter import asked_in
from agent.answering.people.likeness import HarmSign, sign_in
from agent.answering.people.personal import rule_behind
from agent.answering.reasoner import Intent
from agent.answering.topics import is_broad, topics
from agent.checking.figures.question import askers_figures
from agent.records import Run
from rag.models import LocalModels
from rag.tokens import terms

RUNS_READ_AGAIN = 8  # no reasoner looks further back, and reading one costs a model call
LONGEST_DETAIL = 8  # terms; a longer reply to a question back stands by itself
# How like the examples of what follows an account a message must be. A statement is seldom a new subject.
ROUTE_IF_ASKED, ROUTE_IF_STATED = 0.5, 0.2


def read_message(message: str, history: Sequence[Run], models: LocalModels) -> Intent:
    sign = _concern_of(message, history, models)
    if sign and sign.sure:
        return Intent(sign.concern, further=_further_question(message, models))
    return replace(_read_ordinary(message, history, models), possible_concern=sign.concern if sign else None)


def _read_ordinary(message: str, history: Sequence[Run], models: LocalModels) -> Intent:
    if (kind := kind_of(message)) in SMALL_TALK:
        return Intent(small_talk=kind)
    asked = _asked(message, history, models)
    # Someone who gives their own figures wants a sum, for which no record is needed.
    if (kind := kind_of(asked, models)) in OWN_RECORD and not askers_figures(asked):
        return Intent(own_record=True, rewording=rule_behind(asked, kind))
    too_broad = is_broad(asked) and len(topics(asked)) != 1
    rewording = _with_detail(asked, history)
    return Intent(too_broad=too_broad, rewording=rewording, letter=message if message != asked == rewording else "")


def as_understood(history: Sequence[Run], models: LocalModels) -> list[Run]:
    """The earlier runs, each with its question as it was read, so that a follow-up's topic is not "Kind regards"."""
    read = list(history[:-RUNS_READ_AGAIN])
    for run in history[-RUNS_READ_AGAIN:]:
        read.append(run if run.concern else run.model_copy(update={"question": _asked(run.question, read, models)}))
    return read


def _asked(message: str, history: Sequence[Run], models: LocalModels) -> str:
    if history and not history[-1].concern and (again := corrected(message, history[-1].question, models)) != message:
        return again
    return asked_in(message, models)


def _concern_of(question: str, history: Sequence[Run], models: LocalModels) -> HarmSign | None:
    """What the message is an account of. "Who do I tell?", or a name and place, after an account is part of it."""
    if concern := concern_in(question):
        return HarmSign(concern)
    earlier, kind = history[-1].concern if history else None, kind_of(question)
    if kind in SMALL_TALK:
        return HarmSign(earlier) if earlier and kind == "help" else None
    sign = sign_in(question, models)
    if earlier and _only_for_route(question, models):
        # A few words of detail are a poor guide to the kind of harm, but a risk to life must not be passed over.
        return sign if sign == HarmSign("self_harm") else HarmSign(earlier)
    return sign


def _only_for_route(text: str, models: LocalModels) -> bool:
    asks = "?" in text or bool(closing_question(text))
    # Wording alone cannot tell a name and a place from a new subject.
    if not terms(text) or not (asks or models.get(model_for(text))):
        return True
    return chances_for("route", text, models)["more"] >= (ROUTE_IF_ASKED if asks else ROUTE_IF_STATED)


def _further_question(message: str, models: LocalModels) -> str:
    """A closing question on some other rule, as in "He hit me. Can I take sick leave?"."""
    question = closing_question(message) or (message if message.rstrip().endswith("?") else "")
    if not question or concern_in(question) or _only_for_route(question, models):
        return ""
    # Likeness alone can be a false alarm, which must not cost the answer to the message as a whole.
    return question if concern_in(message) else message


def _with_detail(reply: str, history: Sequence[Run]) -> str:
    """A reply to a question back ("Part-time") completes the question that led to it."""
    if history and history[-1].outcome == "needs_detail" and len(terms(reply)) <= LONGEST_DETAIL:
        return reply if closing_question(reply) else f"{history[-1].question} ({reply})"
    return reply
