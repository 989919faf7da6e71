"""Find the questions among a message's clauses."""

import re

from agent.answering.quotes.shape import asks
from rag.sentences import THAI_GAP, sentences

JOINT = re.compile(rf"[.,;!]* (?:and|so|but) |[.,;!](?: |(?=[a-z]{{2}}))|(?<=\?) |และ|{THAI_GAP}", re.I)


def questions_in_turn(text: str) -> list[str]:
    """The text, cut before each clause that asks except the first."""
    cuts = _before_asking(text)[1:]
    starts, ends = [0, *(start for _, start in cuts)], [*(end for end, _ in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def closing_question(text: str) -> str:
    """The last sentence, from its first clause that asks."""
    last = "".join(sentences(" ".join(text.split()))[-1:])
    return next((last[start:] for _, start in _before_asking(last)), "")


def _before_asking(text: str) -> list[tuple[int, int]]:
    """The span of the joint before each clause that asks."""
    joints = [(0, 0), *(joint.span() for joint in JOINT.finditer(text))]
    ends = [*(start for start, _ in joints[1:]), len(text)]
    return [joint for joint, end in zip(joints, ends, strict=True) if asks(text[joint[1] : end])]
