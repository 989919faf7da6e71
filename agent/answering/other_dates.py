"""The second search, among rules of every date. It finds what has ended or is still to come on the question."""

import time
from collections.abc import Generator

from agent.answering.finder.reasoner import ClauseFinder
from agent.answering.reasoner import Situation
from agent.events import Acting, Event, Observed
from agent.handbook.dates.timeline import Clause, clauses_of
from agent.handbook.handbook import Handbook
from agent.language.dates import spelt
from agent.language.translator import Translator
from agent.records import SEARCH_HANDBOOK, SEARCH_OTHER_DATES, Step
from agent.tools.handbook import queries_in

AS_GOOD = 0.05  # a sentence this near the best, as a share of the spread of its passage's scores, answers as well


def search_other_dates(
    situation: Situation, handbook: Handbook, finder: ClauseFinder
) -> Generator[Event, None, list[Clause]]:
    """Repeat the run's first search without its dates. No reasoner is shown the result, which is no evidence."""
    searches = (step for step in situation.steps if step.action == SEARCH_HANDBOOK and step.status == "done")
    if not (first := next(searches, None)) or not handbook.has_other_times:
        return []
    if situation.interpretation.sure and "?" not in situation.asked:  # an account of harm that asks about no rule
        return []
    query = queries_in(first.input)[0]
    say, clock = Translator(situation.question, "dates"), time.perf_counter()
    step = Step(
        kind="dates",
        task=situation.task,
        thought=say("think_other_dates"),
        by="rules",
        action=SEARCH_OTHER_DATES,
        input=query,
        status="acting",
    )
    yield Acting(step)
    found = [
        clause
        for clause in _answering_at_any_time(query, situation, handbook, finder)
        if handbook.standing(clause) != "in_force" and not handbook.still_says(clause)
    ]
    rules = f"{len(found)} rule{'s' if len(found) > 1 else ''} on this, not in force on {spelt(handbook.day)}."
    step.summary = rules if found else "No rule of another time answers this better."
    step.observation = "\n\n".join([step.summary, *(f"{clause.passage.file}: {clause.text}" for clause in found)])
    step.status, step.ms = "done", (time.perf_counter() - clock) * 1000
    yield Observed(step)
    return found


def _answering_at_any_time(query: str, situation: Situation, handbook: Handbook, finder: ClauseFinder) -> list[Clause]:
    """The sentences that the clause finder would mark first if dates played no part."""
    hits = handbook.find_at_any_time(query)
    question = finder.questions(situation)[0][0]
    if not (best := finder.scorer.best(question, [hits])) or not best.probability:
        return []
    scores = best.features.sentence_scores(question, best.passage.heading, best.passage.text)
    least = max(scores) - AS_GOOD * (max(scores) - min(scores))
    return [clause for clause, score in zip(clauses_of(best.passage), scores, strict=True) if score >= least]
