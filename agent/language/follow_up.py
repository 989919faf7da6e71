"""Give a follow-up ("and for part-timers?") the topic that it leaves unsaid."""

import re
from collections.abc import Sequence

from rag.tokens import term, terms, words

OPENING = re.compile(
    r"\W*(?:(?:and|but|also|what about|how about|what if|same for|even|only)\b|แล้ว|และ|ส่วน(?!ลด|ตัว))|.*ล่ะ",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"\b(?:it|that|this|they|them|those|these)\b", re.IGNORECASE)
EMPTY_PRONOUN = re.compile(
    r"\b(?:it (?:ok|okay|possible|allowed|true|necessary|mandatory) (?:to|that|if|for)"
    r"|it take to|this (?:year|month|week|company))\b",
    re.IGNORECASE,
)
# At the end of a one-clause question, these have nothing in it to point to.
POINTS_BACK = re.compile(
    r"[^.,;]*\b(?:(?:of|for|from|during|after|before|on|about) (?:it|that|them)|afterwards?|instead|as well)\W*$",
    re.IGNORECASE,
)
SHORT = 3  # terms; a longer question with a pronoun usually names its own topic
LOOK_BACK = 3


def opens_as_follow_up(question: str) -> bool:
    return bool(OPENING.match(question))


def is_follow_up(question: str) -> bool:
    if opens_as_follow_up(question) or POINTS_BACK.match(question):
        return True
    if pronoun := PRONOUN.search(EMPTY_PRONOUN.sub("", question)):
        return len(terms(question)) <= SHORT and len(terms(pronoun.string[: pronoun.start()])) <= 2
    return not terms(question)


def earlier_topic(question: str, history: Sequence[str]) -> str:
    """Nothing unless the question is worded as a follow-up."""
    return topic_before(question, history) if is_follow_up(question) else ""


def topic_before(question: str, history: Sequence[str]) -> str:
    """The key words of the last question that stood alone."""
    if not history:
        return ""
    chain: list[str] = []
    for earlier in reversed(history[-LOOK_BACK:]):
        chain.append(earlier)
        if not is_follow_up(earlier):
            break
    # "Is it paid?" is about the last subject named; "And for interns?" takes that subject's place.
    topic = chain[-1] if opens_as_follow_up(question) else " ".join(reversed(chain))
    said = {"", *terms(question)}
    return " ".join(dict.fromkeys(word for word in words(topic) if term(word) not in said))


def spelt_out(question: str, subject: str) -> str:
    """A follow-up as one question that a model can read: "Is it paid?" becomes "Is sick leave paid?"."""
    if not subject:
        return question
    if PRONOUN.search(EMPTY_PRONOUN.sub("", question)):
        return PRONOUN.sub(lambda _: subject, question, count=1)
    return f"{subject}: {question}"
