"""One real question about the sample handbook, and what its run says of the model."""

import re
from dataclasses import dataclass
from typing import Literal

from agent.records import Run

TRIAL_QUESTION = "How many days of annual leave do I get?"
SLOW_SECONDS = 30

_RIGHT = re.compile(r"\b(?:15|fifteen)\b", re.I)
_TRY_ANOTHER = "Try a larger model."


@dataclass(frozen=True)
class TrialResult:
    tone: Literal["good", "poor", "failed", "stopped"]
    text: str


def trial_result(run: Run) -> TrialResult:
    if run.outcome == "interrupted":
        return TrialResult("stopped", "The test was stopped.")
    if run.outcome == "failed":
        return TrialResult("failed", f"The test failed. {run.error}")
    seconds = max(1, round(run.ms / 1000))
    took = f"{seconds} second{'s' if seconds > 1 else ''}"
    if run.is_quoted:
        return TrialResult(
            "poor", f"The model gave no usable answer, so quote mode had to step in. That took {took}. {_TRY_ANOTHER}"
        )
    if run.outcome != "answered" or not _RIGHT.search(run.answer):
        return TrialResult(
            "poor", f"The model replied in {took}, but without the right answer, which is 15 days. {_TRY_ANOTHER}"
        )
    slow = " People will wait about that long for each answer." if seconds > SLOW_SECONDS else ""
    return TrialResult("good", f"The model answered rightly, in its own words, in {took}.{slow}")
