"""What a question's form tells: whether it asks anything, and whether it is two questions in one."""

import re

from rag.tokens import sentences, term, words

MAX_PARTS = 6
SELF = frozenset(["i", "im", "i'm", "me", "we"])

WH = r"(?:how|what|when|where|who|whom|which|why)s?"
AUXILIARY = r"(?:is|are|am|do|does|did|can|could|may|must|should|will|would)"
ASKING = rf"(?:(?:(?:in|on|at|by|to|for|after|above|over) )?{WH}\b|{AUXILIARY} \w)"
OPENS_ASKING = re.compile(rf"\W*(?:(?:and|also|so)\b\W*|(?:if|when)\b[^,]*, )?{ASKING}", re.I)
JOINT = re.compile(rf"(?:[,;]? and(?: also)?|[,;] also|;),? (?={ASKING})", re.I)
THAI_ASKING = re.compile("กี่|เท่าไ|ไหม|มั้ย|หรือไม่|หรือเปล่า|อย่างไร|ยังไง|เมื่อไ|อะไร|ใคร|ไหน|บ้าง")
THAI_JOINT = re.compile("และ|(?<= )(?:แล้ว|ส่วน)")


def parts(question: str) -> list[str]:
    """Each thing that is asked. A sentence that only sets the scene stays with the question after it, or the last."""
    found: list[str] = []
    scene = ""
    for sentence in sentences(" ".join(question.split())):
        clauses = _clauses(sentence)
        if clauses[1:] or asks(clauses[0]) or sentence.endswith("?"):
            found += [f"{scene}{clauses[0]}", *clauses[1:]]
            scene = ""
        else:
            scene += f"{sentence} "
    last = min(len(found), MAX_PARTS) - 1
    return [*found[:last], " ".join([*found[last:], scene]).strip()] if last > 0 else [question]


def _clauses(sentence: str) -> list[str]:
    clauses = [clause.strip() for clause in (THAI_JOINT if THAI_ASKING.search(sentence) else JOINT).split(sentence)]
    # "When and how do I apply?" is one question.
    first, *others = clauses
    if not (others and words(first)[1:] and (asks(first) or is_topic(first)) and all(map(asks, others))):
        return [sentence]
    return [clause if clause.endswith("?") or THAI_ASKING.search(clause) else f"{clause}?" for clause in clauses]


def is_topic(clause: str) -> bool:
    """As typed into a search box: "sick leave limit". An account opens with a small word or a past tense."""
    first = "".join(words(clause)[:1])
    return first.isascii() and bool(term(first)) and not first.endswith("ed") and SELF.isdisjoint(words(clause.lower()))


def asks(clause: str) -> bool:
    return bool(OPENS_ASKING.match(clause) or THAI_ASKING.search(clause))
