"""Interpret a message, once: its kind, what it asks, and whether it tells of harm. The result is kept on its run."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from agent.answering.reasoner import Decision, Situation
from agent.language.classifier import model_for, probabilities
from agent.language.translator import Translator
from agent.language.wording import unmarked
from agent.records import SMALL_TALK, Concern, Interpretation, Run
from rag.models import LocalModels
from rag.tokens import sentences

SMALL_TALK_KINDS = ("greeting", "thanks", "goodbye", "agreement", "help")
POSSIBLE, LIKELY, SURE = 0.2, 0.5, 0.75
MOST_SENTENCES = 60

# Cut-offs on the probability of any harm. In the cross-validation that `fitting.classifier` prints, with an embedder,
# the first raises about 0.05 false alarms on examples written to mislead, and over 0.95 of accounts reach the second.
SURE_HARM, POSSIBLE_HARM = 0.65, 0.3
# One sentence lacks its context, and a long message has many chances of a false alarm.
SURE_OF_SENTENCE, POSSIBLE_OF_SENTENCE = 0.9, 0.75
WITHOUT_EMBEDDER = 0.1  # added to the whole message's cut-offs, as n-grams alone raise half as many false alarms again


def interpret(message: str, history: Sequence[Run], models: LocalModels) -> Interpretation:
    kind, asked = _kind(message, models), message
    if kind not in SMALL_TALK_KINDS and (asked := _without_courtesy(message, models)) != message:
        kind = "question" if (found := _kind(asked, models)) in SMALL_TALK_KINDS else found
    suspicion = None if kind in SMALL_TALK_KINDS else suspicion_of(message, models)
    earlier = history[-1].concern if history else None
    # A few words of detail are a poor guide to the kind of harm, but a risk to life must not be passed over.
    if earlier and suspicion != Suspicion("self_harm", sure=True) and _continues_account(message, kind, models):
        kind, suspicion = "question", Suspicion(earlier, sure=True)
    if suspicion and suspicion.sure:  # the account has its route, which leaves what is asked along with it
        asked = " ".join(each for each in sentences(" ".join(asked.split())) if each.endswith("?")) or asked
    concern, sure = suspicion or (None, False)
    return Interpretation(kind=kind, asked="" if asked == message else asked, suspicion=concern, sure=sure)


def small_talk(situation: Situation) -> Decision:
    """The reasoner for a greeting or thanks: the app's own short reply."""
    reply = Translator(situation.question, "small_talk")(situation.interpretation.kind)
    return Decision(Translator(situation.question, "people")("think_small_talk"), SMALL_TALK, reply)


def _kind(text: str, models: LocalModels) -> str:
    """A message is a question unless it is surely something else, as that may cost it its search."""
    found = probabilities("message", [text], models)[0]
    if sum(found[kind] for kind in SMALL_TALK_KINDS) >= SURE:
        return max(SMALL_TALK_KINDS, key=found.__getitem__)
    return "record" if found["record"] >= SURE else "report" if found["report"] >= LIKELY else "question"


def _without_courtesy(message: str, models: LocalModels) -> str:
    """Leave out an e-mail's greeting, pleasantries and signature, unless nothing else is there."""
    said = [each for line in _lines(message) for each in sentences(line)]
    if not 1 < len(said) <= MOST_SENTENCES:
        return message
    kept = [
        unmarked(each)
        for each, kinds in zip(said, probabilities("sentence", said, models), strict=True)
        # Losing a question or an item of a list costs more than keeping a "How are you?".
        if unmarked(each) != each or kinds["courtesy"] < (SURE if "?" in each else LIKELY)
    ]
    return " ".join(kept) if kept and kept != said else message


def _lines(message: str) -> list[str]:
    """A line that begins in lower case goes on from the one above, which a mail program wrapped."""
    lines: list[str] = []
    for before, line in zip(["", *message.splitlines()], map(str.strip, message.splitlines()), strict=False):
        if before.strip()[-1:].isalnum() and line[:1].islower():
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
    return lines


def _continues_account(message: str, kind: str, models: LocalModels) -> bool:
    """Such as "Who do I tell?", or a name and a place. A statement is seldom a new subject."""
    if kind in SMALL_TALK_KINDS:
        return kind == "help"
    return probabilities("after_account", [message], models)[0]["more"] >= (LIKELY if "?" in message else POSSIBLE)


class Suspicion(NamedTuple):
    concern: Concern
    sure: bool


def suspicion_of(message: str, models: LocalModels) -> Suspicion | None:
    """Each sentence is classified too, as the rest of a long e-mail can drown an account."""
    parts = [sentence for line in message.splitlines() for sentence in sentences(line.strip())]
    whole, *each = probabilities("harm", [message, *parts], models)
    margin = 0 if models.loaded(model_for(message)) else WITHOUT_EMBEDDER
    for of_whole, of_sentence, sure in (
        (SURE_HARM, SURE_OF_SENTENCE, True),
        (POSSIBLE_HARM, POSSIBLE_OF_SENTENCE, False),
    ):
        found = [part for part in each if 1 - part["everyday"] >= of_sentence]
        if 1 - whole["everyday"] - margin >= of_whole:
            found.append(whole)
        if any(part["self_harm"] >= SURE_OF_SENTENCE for part in found):  # it comes before any likelier harm
            return Suspicion("self_harm", sure)
        if found:
            return Suspicion(max(get_args(Concern), key=lambda concern: max(part[concern] for part in found)), sure)
    return None
