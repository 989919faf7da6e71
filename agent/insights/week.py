"""What was asked lately, and what HR should do about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from agent.insights.gaps import Gap
from agent.insights.spot_checks import DAYS_POOLED, Accuracy
from agent.language.dates import spelt

MOST_TOPICS = 8
GAPS_TRIED = 12
GAPS_LISTED = 5
Kind = Literal["inbox", "withheld", "overdue", "rated_down", "weekly_check", "no_policy"]


@dataclass(frozen=True)
class AskedAbout:
    """A section that answers came from."""

    heading: str
    count: int
    key: str


@dataclass(frozen=True)
class ToDo:
    kind: Kind
    count: int
    question: str = ""  # of a gap, in the words of someone who asked
    label: str = ""  # the office of whoever asked it
    run_id: str = ""  # where they did

    @property
    def asked(self) -> str:
        return f"asked {self.count:,} times" if self.count > 1 else "asked once"

    @property
    def summary(self) -> str:
        """Without anyone's words, so that it can be mailed."""
        n, many = self.count, self.count > 1
        return {
            "inbox": f"{n:,} {'questions are' if many else 'question is'} waiting for a reply.",
            "withheld": f"{n:,} approved {'answers are' if many else 'answer is'} withheld for your review.",
            "overdue": f"{n:,} {'policies are' if many else 'policy is'} overdue for review.",
            "rated_down": f"{n:,} {'answers were' if many else 'answer was'} rated down or marked wrong.",
            "weekly_check": f"{n:,} random {'answers are' if many else 'answer is'} waiting for the weekly check.",
            "no_policy": f"No answer was found to a question that was {self.asked}.",
        }[self.kind]


@dataclass(frozen=True)
class Week:
    since: date
    until: date
    questions: int
    answered: int
    not_covered: int
    accuracy: Sequence[Accuracy]
    topics: Sequence[AskedAbout]
    to_do: Sequence[ToDo]

    @property
    def title(self) -> str:
        return f"Policy Desk, {spelt(self.since)} to {spelt(self.until)}"

    def text(self, with_questions: bool) -> str:
        asked = f"{self.questions:,} question{'' if self.questions == 1 else 's'}"
        lines = [self.title, "", f"{asked}: {self.answered:,} answered, {self.not_covered:,} with no answer found."]
        if self.accuracy:
            lines += ["", f"Right, of the answers checked in {DAYS_POOLED} days"]
            lines += [f"- {each.model}: {each.right:,} of {each.marked:,}, {each.margin}" for each in self.accuracy]
        if self.topics:
            lines += ["", "Asked about", *(f"- {each.heading}: {each.count:,}" for each in self.topics)]
        lines += ["", "To do"]
        for each in self.to_do:
            question = f" “{' '.join(each.question.split())}”" if each.question and with_questions else ""
            lines.append(f"- {each.summary}{question}")
        return "\n".join(lines if self.to_do else [*lines, "- Nothing."])

    def to_json(self) -> dict[str, Any]:
        return {
            "since": self.since.isoformat(),
            "until": self.until.isoformat(),
            **{name: getattr(self, name) for name in ("questions", "answered", "not_covered")},
            "accuracy": [each.to_json() for each in self.accuracy],
            "topics": [{"topic": each.heading, "count": each.count} for each in self.topics],
            "to_do": [
                {name: getattr(each, name) for name in ("kind", "count", "question", "label", "summary")}
                for each in self.to_do
            ],
        }


def gaps_to_close(gaps: Sequence[Gap]) -> list[ToDo]:
    """The most asked. What is personal is not repeated, and one that is now answered needs nothing."""
    still_open = [gap for gap in gaps if gap.closed_by == "" and gap.questions]
    return [
        ToDo("no_policy", gap.count, gap.topic, gap.example.label, gap.example.runs.example_id)
        for gap in still_open[:GAPS_LISTED]
    ]
