"""The guided tour. Each stop runs live, and is then held to what it promised. Most have a recording too."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from agent.records import CALCULATE, LIST_SECTIONS, READ_SECTION, SEARCH_HANDBOOK, Mode, Run
from agent.request import Request

# A strong model's runs on the sample, one a line, as `policydesk ask --json` prints them.
RECORDINGS = Path(__file__).resolve().parents[2] / "data" / "tour-recordings.jsonl"
LOOKS = (SEARCH_HANDBOOK, READ_SECTION, LIST_SECTIONS)


@dataclass(frozen=True)
class Stop:
    name: str
    point: str  # what to watch for
    text: str
    shows: Callable[[Run], bool] | None = None  # None: the text is a draft to check, not a question
    mode: Mode = "react"
    for_a_model: str = ""  # the question, where a chat model would settle the other in one look

    def with_a_model(self) -> "Stop":
        return replace(self, text=self.for_a_model or self.text)

    def request(self) -> Request:
        return Request(self.text, mode=self.mode)

    def recording(self) -> Run | None:
        return _recordings().get(self.with_a_model().text)


@cache
def _recordings() -> dict[str, Run]:
    runs = map(Run.model_validate_json, RECORDINGS.read_text("utf-8").splitlines())
    return {run.question: run for run in runs}


def _answered_after(run: Run, *actions: str) -> int:
    """Count the run's uses of these actions, if it was answered."""
    used = sum(step.action in actions and step.status == "done" for step in run.steps)
    return used if run.outcome == "answered" else 0


STOPS = (
    Stop(
        "Direct answer",
        "The assistant thinks, searches the handbook, reads what it finds and checks its answer before giving it.",
        "How many days of annual leave do I get?",
        lambda run: _answered_after(run, *LOOKS) == 1,
    ),
    Stop(
        "Second look",
        "When one look does not settle the question, the assistant goes round the loop again, to search or to read on.",
        "How long is ordination leave, and do we have pet insurance?",
        lambda run: _answered_after(run, *LOOKS) > 1,
        for_a_model="How long is ordination leave, and what else is in the handbook?",
    ),
    Stop(
        "Calculation",
        "Each sum goes to a calculator before the answer is shown, so no result is a guess.",
        "What is 5% of 42,000?",
        lambda run: _answered_after(run, CALCULATE) > 0,
    ),
    Stop(
        "Not covered",
        "When the handbook is silent, the assistant says so. The web is the next step, and only if you ask for it.",
        "Do we have pet insurance?",
        lambda run: run.outcome == "not_covered",
    ),
    Stop(
        "Wrong draft",
        "This reply was written wrong on purpose. Each of its claims is checked against the handbook.",
        "Full-time employees get 25 days of paid annual leave a year. You may work from home up to 2 days a week.",
    ),
    Stop(
        "Report",
        "A larger request is split into tasks. Each goes round the same loop, and the results become one report.",
        "Write a briefing for new managers on sick leave, working from home and performance reviews",
        lambda run: sum(task.status == "answered" for task in run.plan) > 1,
        mode="plan",
    ),
)
