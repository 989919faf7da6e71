"""Ask each question, and mark the run by whether its answer states the expected facts."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agent.errors import UnknownLabel
from agent.insights.evaluation.questions import ListedQuestion, read_cases
from agent.language.labels import covers
from agent.language.numbers import BELOW_HUNDRED, DIGITS, value_of
from agent.language.wording import plain_text
from agent.records import CITATION, Run, cited_numbers
from agent.request import Ask, Request
from agent.store import EvalQuestion

Grade = Literal["right", "wrong", "declined", "failed"]
UP_TO_CITATIONS = re.compile(r".+?(?:(?:\s*\[\d{1,3}\])+|$)", re.DOTALL)

# A time or a clause's number, a number, a Latin word, or one letter of a script that has no spaces.
TOKEN = re.compile(
    rf"(?P<parts>\d+(?::\d+)+|\d+(?:\.\d+){{2,}})|(?P<number>(?=\d)(?:{DIGITS})|\b{BELOW_HUNDRED})"
    r"|[a-z\u00df-\u024f\u1e00-\u1eff]+|[\w\u0e31-\u0e4e%$€£฿]"
)


@dataclass(frozen=True)
class Mark:
    case: ListedQuestion
    run: Run

    @property
    def grade(self) -> Grade:
        """Declining is right where no fact is expected. Asking back gives no answer, so it counts as declining."""
        if self.run.outcome in ("failed", "interrupted"):
            return "failed"
        if not self.case.facts:
            return "right" if self.run.outcome == "not_covered" else "wrong"
        if self.run.outcome in ("not_covered", "needs_detail"):
            return "declined"
        stated = all(any(_gives(self.run, wording) for wording in fact) for fact in self.case.facts)
        return "right" if stated else "wrong"


def _gives(run: Run, fact: str) -> bool:
    """Whether the answer gives this asker the fact: as their own rule, and undisputed."""
    if any(len({states(side, fact) for side in conflict.quotes}) > 1 for conflict in run.conflicts):
        return False
    by_label = _said_by_label(run)
    theirs = [
        states(text, fact) for label, text in by_label.items() if not label or (run.label and covers(label, run.label))
    ]
    if run.label or any(theirs):
        return any(theirs)
    # With no office given, the fact must hold whichever is theirs.
    has_general_rule = bool(cited_numbers(by_label[""]))
    offices = [states(text, fact) for label, text in by_label.items() if label]
    return bool(offices) and all(offices) and not has_general_rule


def _said_by_label(run: Run) -> dict[str, str]:
    """The answer's words, by the label of the source that they cite. Those that cite none are for everyone."""
    disputed = {n for conflict in run.conflicts for n in conflict.sources}
    # Another time's rule and the sides of a conflict are quoted beside the answer, and are no part of it.
    notes = (part for part in run.parts if part.kind == "note")
    beside = [part for part in notes if part.role == "other_time" or disputed & set(cited_numbers(part.text))]
    texts = [part.written for part in run.parts if part not in beside] if run.parts else [run.answer]
    said = {"": ""}
    for text in texts:
        for stretch in UP_TO_CITATIONS.findall(text):
            labels = {source.label for n in cited_numbers(stretch) if (source := run.source(n))}
            for label in labels or {""}:
                said[label] = f"{said.get(label, '')} {stretch}"
    return said


def listed_questions(questions: Sequence[EvalQuestion]) -> list[ListedQuestion]:
    """Through the reader of `policydesk eval`, so that a fact means the same in both."""
    lines = [json.dumps({"question": each.question, "expected": each.expected}) for each in questions]
    cases = read_cases("The test list", "\n".join(lines).encode())
    return [replace(case, label=each.label, as_of=each.as_of) for case, each in zip(cases, questions, strict=True)]


def mark_each(ask: Ask, cases: Iterable[ListedQuestion]) -> Iterator[Mark]:
    for case in cases:
        request = Request(case.question, label=case.label, as_of=case.as_of)
        try:
            for earlier in case.history:
                ask(replace(request, question=earlier))
            run = ask(request)
        except UnknownLabel as error:  # the other questions are still worth asking
            run = Run(question=case.question, outcome="failed", error=str(error), label=case.label)
        yield Mark(case, run)


def states(answer: str, fact: str) -> bool:
    """Whole words and numbers only, so "5 days" is in neither "15 days" nor "7.5 days"."""
    wanted = _tokens(fact)
    return bool(wanted) and f" {wanted} " in f" {_tokens(CITATION.sub(' ', answer))} "


def _tokens(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    tokens: list[str] = []
    for found in TOKEN.finditer(text):
        token = _spelling(found)
        repeats = found["number"] and tokens[-1:] == [token] and text[found.start() - 1] == "("  # "fifteen (15) days"
        tokens += [] if repeats else [token]
    return f" {' '.join(tokens)} ".replace(" per cent ", " % ").replace(" percent ", " % ").strip()


def _spelling(token: re.Match[str]) -> str:
    if token["number"]:
        return str(value_of(token[0]))
    if token["parts"]:
        return plain_text(token[0]).removeprefix("0")
    return token[0].removesuffix("s") if len(token[0]) > 3 else token[0]
