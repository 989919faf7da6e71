"""What a question's form tells: whether it asks anything, and whether it is two questions in one."""

import re

from agent.language.numbers import BELOW_HUNDRED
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


def _clauses(sentence: str) -> list[str]:
    clauses = [clause.strip() for clause in (THAI_JOINT if THAI_ASKING.search(sentence) else JOINT).split(sentence)]
    # "When and how do I apply?" is one question.
    if len(clauses) == 1 or not all(asks(clause) and not re.fullmatch(WH, clause, re.I) for clause in clauses):
        return [sentence]
    return [clause if clause.endswith("?") or THAI_ASKING.search(clause) else f"{clause}?" for clause in clauses]


def asks(clause: str) -> bool:
    return bool(OPENS_ASKING.match(clause) or THAI_ASKING.search(clause))
