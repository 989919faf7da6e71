"""Tell what kind of message this is, with the weights that `fitting.messages` makes from the examples."""

from agent.answering.people.labeller import chances_for, labeller, words_in
from rag.models import LocalModels

SMALL_TALK = ("help", "thanks", "goodbye", "greeting", "agreement")
OWN_RECORD = ("balance", "record")
BROAD = ("report", "listing")
QUESTION = "question"
LIKELY = 0.5
SURE = 0.7  # for a record, as the rule behind it is then answered in the question's place


def kind_of(message: str, models: LocalModels | None = None) -> str:
    """One of the kinds in kinds.toml. Without `models` it goes by the wording alone, and waits for nothing."""
    return surest(chances_for("kinds", message, models), words_in(message), labeller("kinds").vocabulary)


def surest(chances: dict[str, float], said: set[str], words_of_small_talk: frozenset[str]) -> str:
    """Small talk gets no search, so one word that no small talk has ("Hi, parking?") rules it out."""
    only_talk = said and said <= words_of_small_talk
    for family, enough in ((SMALL_TALK if only_talk else (), LIKELY), (OWN_RECORD, SURE), (BROAD, LIKELY)):
        if sum(chances[kind] for kind in family) >= enough:
            return max(family, key=chances.__getitem__)
    return QUESTION
