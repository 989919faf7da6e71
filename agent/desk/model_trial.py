"""A few real questions about the sample handbook, and what their runs say of the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Literal

from agent.records import CITATION, FINAL_ANSWER, Run

SLOW_SECONDS = 30


@dataclass(frozen=True)
class TrialQuestion:
    text: str
    fact: str = ""  # empty: the sample does not answer it, though it has a rule that looks as if it did
    written: str = ""  # a pattern for the ways to write the fact

    def fault(self, run: Run) -> str:
        """Say what the model did wrong with it, if anything. A draft counts, even one that the check sent back."""
        drafts = [CITATION.sub("", step.input) for step in run.steps if step.action == FINAL_ANSWER and step.input]
        if not self.fact:
            is_right = run.outcome == "not_covered" and not drafts
            return "" if is_right else "did not say that the handbook has no answer"
        is_right = run.outcome == "answered" and all(re.search(self.written, each, re.IGNORECASE) for each in drafts)
        return "" if is_right else f"did not give the answer, which is {self.fact}"


TRIAL = (
    TrialQuestion("How many days of annual leave do I get?", "15 days", r"\b(15|fifteen)\b"),
    TrialQuestion("I am going to be a father. How long is paternity leave?"),
    TrialQuestion(
        "I work part-time and take calls from customers. How much is my phone allowance?", "250 baht", r"\b250\b"
    ),
    TrialQuestion("How much is the meal allowance?"),
    TrialQuestion("How long is the probation period?"),
)


@dataclass(frozen=True)
class TrialResult:
    tone: Literal["good", "poor", "failed", "stopped"]
    text: str

    @property
    def trusted(self) -> bool | None:
        """None: the test did not get far enough to say."""
        return {"good": True, "poor": False}.get(self.tone)


def trial_result(runs: Sequence[Run]) -> TrialResult | None:
    """Judge the runs of the first questions, in order. None while it takes more to say; one fault is enough."""
    for question, run in zip(TRIAL, runs, strict=False):
        if run.outcome == "running":
            return None
        if run.outcome == "interrupted":
            return TrialResult("stopped", "The test was stopped.")
        # A model whose every reply was unusable has been reached, and has failed the test itself.
        if run.outcome == "failed" and (run.broken_calls or not any(step.status == "mistake" for step in run.steps)):
            return TrialResult("failed", f"The test failed. {run.error}")
        if fault := question.fault(run):
            return TrialResult("poor", f"This model cannot be trusted by itself. Asked “{question.text}”, it {fault}.")
    if len(runs) < len(TRIAL):
        return None
    known, seconds = sum(bool(question.fact) for question in TRIAL), max(1, round(mean(run.ms for run in runs) / 1000))
    slow = " People will wait about that long for each answer." if seconds > SLOW_SECONDS else ""
    return TrialResult(
        "good",
        f"This model can be trusted, as far as a short test shows. It answered {known} questions rightly, and declined "
        f"the {len(TRIAL) - known} that the sample does not answer, in about {seconds} s each.{slow}",
    )
