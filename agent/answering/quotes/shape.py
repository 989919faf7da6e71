"""What a question's form tells: two questions in one, and the kind of answer wanted."""

import re

from agent.language.dates import ENGLISH_MONTHS
from agent.language.numbers import BELOW_HUNDRED, either
from rag.language import is_english
from rag.sentences import sentences

MAX_PARTS = 3

WH = r"(?:how|what|when|where|who|whom|which|why)"
AUXILIARY = r"(?:is|are|am|do|does|did|can|could|may|must|should|will|would)"
ASKING = rf"(?:(?:(?:in|on|at|by|to|for|after|above|over) )?{WH}\b|{AUXILIARY} \w)"
OPENS_ASKING = re.compile(rf"\W*(?:(?:and|also|so)\b\W*|(?:if|when)\b[^,]*, )?{ASKING}", re.I)
JOINT = re.compile(rf"(?:[,;]? and(?: also)?|[,;] also|;),? (?={ASKING})", re.I)
THAI_ASKING = re.compile("กี่|เท่าไ|ไหม|มั้ย|หรือไม่|หรือเปล่า|อย่างไร|ยังไง|เมื่อไ|อะไร|ใคร|ไหน|บ้าง")
THAI_JOINT = re.compile("และ|(?<= )(?:แล้ว|ส่วน)")

FIGURE = re.compile(rf"\d|\b(?:{BELOW_HUNDRED}|half|once|twice)\b", re.I)
ASKS_AMOUNT = re.compile(
    r"\bhow (?:many|much|long|soon|far|early|fast|big)\b|\bwhat (?:percent\w*|share|amount|age|rate)\b"
    r"|\b(?:maximum|minimum|max|amount|limit|cap)\b|กี่|เท่าไ",
    re.I,
)
ASKS_TIME_OF_DAY = re.compile(r"\bwhat time\b|\b(?:what|which) (?:are the \w+ )?hours\b|กี่โมง", re.I)
TIME_OF_DAY = re.compile(r"\d[:.]\d\d|\d ?[ap]\.?m\b|\b(?:noon|midnight)\b", re.I)
ASKS_WHEN = re.compile(r"(?:^|[.?,] )when\b|\bhow often\b|\bdeadline\b|เมื่อไ|บ่อย", re.I)
MONTH = either(set(ENGLISH_MONTHS) - {"may"})
WHEN = re.compile(rf"{FIGURE.pattern}|\b(?:\w*day|week|month|quarter|year|annual|{MONTH}|immediate|before|after)", re.I)


def parts(question: str) -> list[str]:
    """Each thing that is asked. A sentence that only sets the scene stays with the question after it, or the last."""
    found: list[str] = []
    scene = ""
    for sentence in sentences(" ".join(question.split())):
        clauses = _clauses(sentence)
        if asks(clauses[0]) or (sentence.endswith("?") and not is_english(question)):
            found += [f"{scene}{clauses[0]}", *clauses[1:]]
            scene = ""
        else:
            scene += f"{sentence} "
    return [*found[:-1], f"{found[-1]} {scene}".strip()] if 1 < len(found) <= MAX_PARTS else [question]


def wanted(question: str) -> re.Pattern[str] | None:
    """What a sentence must hold to be the kind of answer that was asked for."""
    kinds = ((ASKS_TIME_OF_DAY, TIME_OF_DAY), (ASKS_WHEN, WHEN), (ASKS_AMOUNT, FIGURE))
    return next((answer for asking, answer in kinds if asking.search(question)), None)


def _clauses(sentence: str) -> list[str]:
    clauses = [clause.strip() for clause in (THAI_JOINT if THAI_ASKING.search(sentence) else JOINT).split(sentence)]
    # "When and how do I apply?" is one question.
    if len(clauses) == 1 or not all(asks(clause) and not re.fullmatch(WH, clause, re.I) for clause in clauses):
        return [sentence]
    return [clause if clause.endswith("?") or THAI_ASKING.search(clause) else f"{clause}?" for clause in clauses]


def asks(clause: str) -> bool:
    return bool(OPENS_ASKING.match(clause) or THAI_ASKING.search(clause))
