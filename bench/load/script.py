"""What the people ask, and what the stand-in model replies."""

import json
import re
from collections.abc import Iterator
from itertools import count

from agent.prompts import judge
from bench.documents import questions
from tests.support.model_server import Request

# Each question names an office of its own, so a page or a run that holds someone else's shows it.
OFFICE = re.compile(r"in office (\d+)")
ECHO = "I was asked about the rule"
REWORDINGS = {
    " may ": " can ",
    " need ": " require ",
    " must ": " have to ",
    " pays ": " covers ",
    " tells ": " informs ",
}
_SENTENCE = re.compile(r"[A-Z][^.|\n\[\]]{30,200}\.")
_SOURCE = re.compile(r"^\[(\d+)\]", re.MULTILINE)


def distinct_questions() -> Iterator[str]:
    for office in count(1000):
        yield f"{questions(1, seed=office)[0].removesuffix('?')} in office {office}?"


def echo_of(question: str) -> str:
    return f"{ECHO} in office {OFFICE.findall(question)[-1]}"


def reply(request: Request) -> str:
    """A model answers in its own words, so its answer is never passed word for word and needs the whole check."""
    rules, last = request.messages[0][1], request.messages[-1][1]
    if rules == judge.RULES:
        sources, _, claims = last.partition(f"\n{judge.STATEMENTS}\n")
        quote = next((each for each in _SENTENCE.findall(sources) if _reworded(each) in claims), "")
        return json.dumps({"verdicts": [{"claim": 1, "quote": quote, "reason": "It says so.", "verdict": "supported"}]})
    thought = f"{echo_of(last)}."
    parts = _SOURCE.split(last.rpartition("<observation>")[2])  # what earlier turns cited stands above it
    for number, passage in zip(parts[1::2], parts[2::2], strict=True):
        for sentence in _SENTENCE.findall(passage):
            if any(word in sentence for word in REWORDINGS):
                answer = f"{_reworded(sentence)} [{number}]."
                return json.dumps({"thought": thought, "action": "final_answer", "input": answer})
    return json.dumps({"thought": thought, "action": "not_covered", "input": "The handbook does not cover this."})


def _reworded(sentence: str) -> str:
    for word, other in REWORDINGS.items():
        sentence = sentence.replace(word, other)
    return sentence.removesuffix(".")
