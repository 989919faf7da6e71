"""A question that is only a sum, and needs no handbook."""

from agent.tools.calculator import is_sum
from rag.tokens import terms

OPENINGS = ("what is", "what's", "what’s", "whats", "how much is", "calculate", "compute", "work out", "คำนวณ", "คิด")
THAI_EQUALS, THAI_ASKS = "เท่ากับ", "เท่า"  # Thai asks at the end
SPOKEN_SIGNS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
SPOKEN_SIGNS |= {"บวก": "+", "ลบ": "-", "คูณ": "*", "หาร": "/"}


def arithmetic(question: str) -> str:
    """The sum to work out, if the question is nothing else."""
    text = " ".join(question.lower().split())
    for opening in OPENINGS:
        before, found, after = text.partition(opening)
        text = after if found and not terms(before) else text
    before, found, after = text.replace(THAI_EQUALS, THAI_ASKS).partition(THAI_ASKS)
    if found and set(terms(after)) <= {THAI_ASKS, "ไร", "ไหร่"}:
        text = before.removesuffix("ได้").removesuffix("เป็น")
    for spoken, sign in SPOKEN_SIGNS.items():
        text = text.replace(spoken, sign)
    text = text.lstrip(": ").rstrip("?=. ")
    return text if is_sum(text) else ""
