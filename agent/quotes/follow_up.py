"""Give a follow-up ("and for part-timers?") the topic that it leaves unsaid."""

import re
from collections.abc import Sequence

from agent.records import Run
from rag.tokens import term, terms, words

OPENING = re.compile(r"\W*(?:and|but|also|what about|how about|what if|same for|even|only)\b", re.IGNORECASE)
PRONOUN = re.compile(r"\b(?:it|that|this|they|them|those|these)\b", re.IGNORECASE)
EMPTY_PRONOUN = re.compile(
    r"\b(?:it (?:ok|okay|possible|allowed|true|necessary|mandatory) (?:to|that|if|for)"
    r"|it take to|this (?:year|month|week|company))\b",
    re.IGNORECASE,
)
SHORT = 3  # terms; a longer question with a pronoun usually names its own topic
LOOK_BACK = 3


def is_follow_up(question: str) -> bool:
    if OPENING.match(question):
        return True
    if pronoun := PRONOUN.search(EMPTY_PRONOUN.sub("", question)):
        return len(terms(question)) <= SHORT and len(terms(pronoun.string[: pronoun.start()])) <= 2
    return not terms(question)


def earlier_topic(question: str, history: Sequence[Run]) -> str:
    """The key words of the last question that stood alone; nothing if this one does."""
    if not history or not is_follow_up(question):
        return ""
    chain: list[str] = []
    for run in reversed(history[-LOOK_BACK:]):
        chain.append(run.question)
        if not is_follow_up(run.question):
            break
    # "Is it paid?" is about the last subject named; "And for interns?" takes that subject's place.
    topic = chain[-1] if OPENING.match(question) else " ".join(reversed(chain))
    said = {"", *terms(question)}
    return " ".join(dict.fromkeys(word for word in words(topic) if term(word) not in said))


def standalone(question: str, history: Sequence[Run]) -> str:
    """The search query for a question, given the conversation's earlier runs."""
    return f"{question} {earlier_topic(question, history)}".strip()
