"""The weekly check: a random sample of answers for HR to mark, and the share of them that was right."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from statistics import NormalDist
from typing import Any

from agent import clock
from agent.records import Run
from agent.store import Judgement, RunStore
from agent.viewer import Viewer

SAMPLE_SIZE = 10
DAYS_SAMPLED = 7
DAYS_POOLED = 90  # one week's ten say little by themselves
MOST_CANDIDATES = 60  # of which the personal ones and the reports are passed over
Z = NormalDist().inv_cdf(0.975)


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


def recent_accuracy(store: RunStore, viewer: Viewer) -> list[Accuracy]:
    return accuracy(store, viewer, clock.today() - timedelta(DAYS_POOLED - 1))
