"""How much the desk is used and how well it does: counts over time, the weekly check, and the week's summary."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from statistics import NormalDist
from typing import Any, Literal

from agent import clock
from agent.language.dates import spelt
from agent.records import Run, Source
from agent.store import Judgement, RunFilter, RunStore
from agent.store.insight_store import Counted, Counts, section_key
from agent.viewer import Viewer

Unit = Literal["day", "week", "month", "year"]
SHORTEST_CHART = 14  # days
LONGEST: dict[Unit, int] = {"day": 45, "week": 200, "month": 1500}  # days that a chart in each unit can hold

SAMPLE_SIZE = 10
DAYS_SAMPLED = 7
DAYS_POOLED = 90  # one week's ten say little by themselves
MOST_CANDIDATES = 60  # of which the personal ones and the reports are passed over
Z = NormalDist().inv_cdf(0.975)

Kind = Literal["inbox", "withheld", "overdue", "rated_down", "weekly_check", "no_policy"]


@dataclass(frozen=True)
class Interval:
    since: date
    until: date
    outcomes: Counter[str]


@dataclass(frozen=True)
class Use:
    unit: Unit
    spans: list[Interval]
    counts: Counts
    median_ms: float


@dataclass(frozen=True)
class WeeklySample:
    marked: dict[str, Judgement]  # since Monday, by run id, the latest last
    waiting: list[Run]

    @property
    def done(self) -> int:
        return sum(verdict != "unsure" for verdict in self.marked.values())


@dataclass(frozen=True)
class Accuracy:
    model: str
    right: int
    marked: int

    @property
    def share(self) -> float:
        return self.right / self.marked

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval, which holds for small samples and for shares near 0 or 1."""
        centre = self.right + Z**2 / 2
        spread = Z * math.sqrt(self.right * (1 - self.share) + Z**2 / 4)
        total = self.marked + Z**2
        return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)

    @property
    def margin(self) -> str:
        return "likely {:.0%} to {:.0%}".format(*self.interval)

    def to_json(self) -> dict[str, Any]:
        low, high = (round(end, 3) for end in self.interval)
        return {"model": self.model, "right": self.right, "marked": self.marked, "low": low, "high": high}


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
    topics: Sequence[tuple[str, Counted]]  # the sections that answers came from, by heading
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
            lines += ["", "Asked about", *(f"- {heading}: {runs.count:,}" for heading, runs in self.topics)]
        lines += ["", "To do"]
        for each in self.to_do:
            question = f" “{' '.join(each.question.split())}”" if each.question and with_questions else ""
            lines.append(f"- {each.summary}{question}")
        return "\n".join(lines if self.to_do else [*lines, "- Nothing."])

    def to_json(self) -> dict[str, Any]:
        shown = ("kind", "count", "question", "label", "summary")
        return {
            "since": self.since.isoformat(),
            "until": self.until.isoformat(),
            **{name: getattr(self, name) for name in ("questions", "answered", "not_covered")},
            "accuracy": [each.to_json() for each in self.accuracy],
            "topics": [{"topic": heading, "count": runs.count} for heading, runs in self.topics],
            "to_do": [{name: getattr(each, name) for name in shown} for each in self.to_do],
        }


def use_of(store: RunStore, viewer: Viewer, since: date | None) -> Use:
    """Spans are in local days, which SQL cannot work out alike in every database, so each is counted on its own."""
    today = clock.today()
    first = since or min(store.insights.first_day(viewer) or today, today - timedelta(SHORTEST_CHART - 1))
    unit: Unit = next((unit for unit, days in LONGEST.items() if (today - first).days < days), "year")
    spans, total = [], Counts(Counter(), Counter(), Counter())
    for start, end in _spans(first, today, unit):
        # The last span is left open, for runs stamped by a clock that is ahead.
        counts = store.insights.counts(viewer, RunFilter(since=start, until=end if end < today else None))
        spans.append(Interval(start, end, counts.outcomes))
        total = Counts(total.outcomes + counts.outcomes, total.ratings + counts.ratings, total.times + counts.times)
    median = store.insights.nth_quickest_ms(viewer, RunFilter(since=since), total.times.total() // 2)
    return Use(unit, spans, total, median)


def most_cited(store: RunStore, viewer: Viewer, since: date | None, limit: int | None) -> list[tuple[Source, Counted]]:
    counted = store.insights.sections(viewer, RunFilter(since=since), limit)
    examples = store.insights.whole_runs(viewer, list({each.example_id for each in counted}))
    sources = {section_key(source): source for run in examples for source in run.sources}
    return [(sources[each.key], each) for each in counted if each.key in sources]


def _spans(first: date, last: date, unit: Unit) -> Iterator[tuple[date, date]]:
    while first <= last:
        following = {
            "day": first + timedelta(1),
            "week": first + timedelta(7 - first.weekday()),
            "month": (first.replace(day=1) + timedelta(31)).replace(day=1),
            "year": date(first.year + 1, 1, 1),
        }[unit]
        yield first, min(following - timedelta(1), last)
        first = following


def weekly_sample(store: RunStore, viewer: Viewer) -> WeeklySample:
    """Return what has been marked this week, and the answers that would bring that to ten."""
    today = clock.today()
    monday = clock.local(datetime.combine(today - timedelta(today.weekday()), time.min))
    marked = store.spot_checks.marked_since(viewer, monday)
    wanted = SAMPLE_SIZE - WeeklySample(marked, []).done
    since = today - timedelta(DAYS_SAMPLED - 1)
    runs = store.insights.whole_runs(viewer, store.spot_checks.unmarked(viewer, since, MOST_CANDIDATES))
    shown = (run.without_record_office() for run in runs if not (run.is_personal or run.plan))
    return WeeklySample(marked, list(islice(shown, max(wanted, 0))))


def accuracy(store: RunStore, viewer: Viewer, since: date | None) -> list[Accuracy]:
    """Return one for each model with a marked answer, the most marked first."""
    counts = store.spot_checks.by_model(viewer, since).items()
    found = [Accuracy(model, each["right"], each["right"] + each["wrong"]) for model, each in counts]
    return sorted((each for each in found if each.marked), key=lambda each: (-each.marked, each.model))
