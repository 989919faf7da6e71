"""The past questions that an approved answer would have matched, or nearly."""

from dataclasses import dataclass
from typing import Literal

from agent.approved.matching import Matcher, match_weights
from agent.language.wording import folded
from agent.store import ApprovedAnswer
from agent.store.insight_store import InsightStore
from agent.viewer import Viewer
from rag.progress import OnProgress, Progress

LATEST = 1000
MOST_READ = 12
BATCH = 100


@dataclass(frozen=True)
class PastQuestion:
    run_id: str
    question: str
    result: Literal["given", "offered", "neither"]


def past_questions(
    answer: ApprovedAnswer, matcher: Matcher, store: InsightStore, viewer: Viewer, report: OnProgress
) -> list[PastQuestion]:
    """The nearest first, without what is personal and the wordings that HR has ruled on."""
    ruled_on = {folded(each.text) for each in answer.wordings}
    latest = {folded(question): (run_id, question) for run_id, question in store.latest_questions(viewer, LATEST)}
    asked = [each for key, each in latest.items() if key not in ruled_on]
    likeness = matcher.likeness(answer.question, [question for _, question in asked], keep=False)
    nearness: list[float] = []
    for start in range(0, len(asked), BATCH):
        report(Progress("Comparing it with the latest questions.", start / len(asked) / 2))
        nearness += likeness.nearness([question for _, question in asked[start : start + BATCH]])
    least = match_weights(likeness.name).near
    nearest = [asked[i][0] for i in sorted(range(len(asked)), key=lambda i: -nearness[i]) if nearness[i] >= least]
    found = []
    for done, run in enumerate(store.whole_runs(viewer, nearest[:MOST_READ])):
        report(Progress("Reading the nearest questions.", (1 + done / MOST_READ) / 2))
        if not run.is_personal:
            match = matcher.best(run.question, [answer])
            found.append(
                PastQuestion(run.id, run.question, ("given" if match.is_sure else "offered") if match else "neither")
            )
    return found
