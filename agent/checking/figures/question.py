"""Tell what a question states about the asker from the policy figures that it only suggests."""

import re
from collections.abc import Iterator, Sequence

from agent.language.figures.mentions import Mention, mentions_in
from agent.language.groups import ANY_STAFF
from agent.language.sentences import source_sentences
from agent.language.wording import plain_text
from rag.tokens import terms, words

LOOK = 120
# A figure that follows one of these is the asker's own, even inside a question.
OWN = re.compile(
    r"\b(?:if|with|after|since|when|given|on|for|of|at|from|what(?:'s| is)|calculate|how (?:much|many))\b[^,;?]*$"
    r"|\b(?:i|we|she|he|they)(?:'ve|'m| have| has| am)?"
    r" (?:been|worked|used|taken|took|spent|paid|joined|started)\b[^,;?]*$"
    r"|(?:ถ้า|หาก|มาแล้ว|ทำงานมา|อายุงาน|เงินเดือน|ไปแล้ว|ใช้ไป|ของ)\D{0,20}$"
)
POLICY = re.compile(
    r"\b(?:entitled|entitlement|allowed|allowance|limit|maximum|minimum|policy|handbook|heard|told|says?|said|true|think"
    r"|(?<!if )(?:i|we|employees|staff) (?:\w+ )?(?:get|receive))\b(?:(?!\b(?:if|with|after|when|on|for)\b)[^,;?])*$"
    r"|(?:มีสิทธิ์?|ได้ยิน)\D{0,20}$"
)
YES_OR_NO = re.compile(
    r"(?:^|[,;] ?)\W{0,3}(?:(?:so|and|but) )?(?:do|does|is|are|can|could|may|will|would|should|must|am|did|was)"
    r"(?:n't)?\b"
)
TAG = re.compile(r"[^,;.?\d]{0,40}(?:, ?(?:right|correct|yes|isn't it|don't (?:i|we))|ใช่|ไหม|มั้ย|หรือเปล่า|หรือไม่|เหรอ|吗)")
SERVICE = frozenset(
    [
        "been",
        "here",
        "since",
        "ago",
        "with",
        *terms("service served tenure joined started worked employed employment hired"),
    ]
) | {"ทำงาน", "อายุ"}
STARTING = frozenset(["since", "began", "first", "เริ่ม", *terms("joined started hired employed")])
WORKING = frozenset(["work", "works", "working", "do", "contracted", "i'm", "am"])
ELSEWHERE = frozenset(terms("home remote remotely wfh office overtime"))
DENYING = frozenset(["not", "longer", "was", "were", "formerly", "passed", "finished", "completed", "after", "outside"])


def askers_figures(question: str) -> list[Mention]:
    return [
        mention for sentence in source_sentences(question) for mention in mentions_in(sentence) if _is_stated(mention)
    ]


def staff_in(text: str) -> set[str]:
    """The kinds of staff that it names, other than in "I am not part-time"."""
    return {str(each.lastgroup) for each in ANY_STAFF.finditer(affirmed(text))}


def affirmed(text: str) -> str:
    """Without the words that it denies or puts in the past: "not part-time", "passed my probation"."""
    said = text.split()
    kept = (word for at, word in enumerate(said) if not DENYING & {w.lower() for w in said[max(at - 2, 0) : at]})
    return " ".join(kept)


def speaks_of_service(text: str) -> bool:
    return bool(SERVICE.intersection([*words(text.lower()), *terms(text)]))


def near_service(mention: Mention) -> bool:
    before, after = mention.sentence[: mention.figure.start].split(), mention.sentence[mention.figure.end :].split()
    reach = 6 if after[:1] == ["and"] else 3  # "7 years and 3 months of service"
    return speaks_of_service(" ".join([*before[-7:], *after[:reach]]))


def is_service(mention: Mention) -> bool:
    """Whether it is how long the asker has worked here."""
    figure = mention.figure
    if figure.kind == "ordinal":
        return mention.sentence.startswith(" year", figure.end)
    is_length = figure.kind == "duration" and figure.scale[0] == "month" and not (figure.per or figure.vague)
    is_age = mention.sentence.startswith((" old", "-old"), figure.end)
    return is_length and not is_age and (figure.bound == "after" or near_service(mention))


def is_start_date(mention: Mention) -> bool:
    before = mention.sentence[: mention.figure.start].lower()
    return mention.figure.kind == "date" and bool(STARTING.intersection([*words(before), *terms(before)]))


def time_worked(asked: Sequence[Mention]) -> Iterator[Mention]:
    """The asker's days or hours a week, or their part of a full week. Days worked from home are neither."""
    for mention in asked:
        figure, sentence = mention.figure, mention.sentence
        weekly = figure.unit in ("day", "hour") and (figure.per == "week" or sentence.startswith(" week", figure.end))
        before = sentence[: figure.start].lower().split()
        works = WORKING & set(before if weekly else before[-2:]) or "part_time" in staff_in(sentence)
        elsewhere = ELSEWHERE & mention.nearby
        if figure.unit == "fte" or ((weekly or figure.kind == "percent") and works and not elsewhere):
            yield mention


def _is_stated(mention: Mention) -> bool:
    figure, sentence = mention.figure, mention.sentence
    before = plain_text(sentence[max(figure.start - LOOK, 0) : figure.start])
    after = plain_text(sentence[figure.end : figure.end + LOOK])
    if POLICY.search(before):
        return False
    if YES_OR_NO.search(before) or TAG.match(after):
        # "Is the notice period for managers 30 days?" suggests; "Do I qualify after 3 years?" states.
        own = OWN.search(before)
        return bool(own and (len(own[0].split()) <= 2 or re.search(r"\b(?:if|i|my)\b", own[0])) and own[0] != "of ")
    return True
