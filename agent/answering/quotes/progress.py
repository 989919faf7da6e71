"""How far each part of a question has got, and which of its readings the handbook answers better."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.answering.quotes.chance import SURE
from agent.answering.quotes.judge import AnswerJudge, Assessment
from agent.answering.quotes.question import Question
from agent.answering.quotes.searches import PlannedSearch
from agent.answering.reasoner import Situation
from agent.language.wording import title
from agent.records import SEARCH_HANDBOOK, Source, Step
from agent.tools.base import Finding

VAGUE_COUNTS = 0.5  # of its chance, against the same words read with the conversation


@dataclass(frozen=True)
class QuestionPart:
    question: Question
    assessment: Assessment | None
    sources: list[Source]
    searched: bool
    next_search: PlannedSearch | None

    @property
    def answered(self) -> bool:
        return bool(self.assessment and self.assessment.chance)


def progress(plans: Sequence[list[PlannedSearch]], situation: Situation, judge: AnswerJudge) -> list[QuestionPart]:
    """A search that quote mode did not plan, such as a chat model's, counts for every part's likelier reading."""
    steps = [step for step in situation.steps if step.action == SEARCH_HANDBOOK and step.status != "mistake"]
    tried = {_plain(step.input) for step in steps}
    planned = {_plain(search.query) for plan in plans for search in plan}

    def results(question: Question, plan: list[PlannedSearch]) -> list[list[Finding]]:
        own = {_plain(search.query) for search in plan if search.question == question}
        own |= tried - planned if question == plan[0].question else set()
        return [_findings(step, situation) for step in steps if step.status == "done" and _plain(step.input) in own]

    parts = []
    for plan in plans:
        found = {search.question: results(search.question, plan) for search in plan}
        best = better_reading([each for question in found if (each := judge.best(question, found[question]))])
        question = best.question if best else plan[0].question
        untried = (search for search in plan if _plain(search.query) not in tried)
        waiting = next((search for search in untried if _is_worth_making(search, best)), None)
        sources = [each.source for findings in found[question] for each in findings]
        parts.append(QuestionPart(question, best, sources, any(found.values()), waiting))
    return parts


def better_reading(assessments: Sequence[Assessment]) -> Assessment | None:
    """On its own, a follow-up may only change the subject to that of a section: "What about overtime?"."""
    alone = [each for each in assessments if not each.question.topic]
    if alone and alone[0].question.telling[1:] and not any(each.chance for each in assessments):
        return alone[0]  # it has a subject of its own, so the earlier topic's passages would not help
    follows = any(each.question.topic and each.question.leans_back for each in assessments)
    fair = [each for each in assessments if not follows or each.question.topic or _names_its_section(each)]
    return max(fair, key=lambda each: each.chance * (VAGUE_COUNTS if _is_vague(each) else 1), default=None)


def _is_worth_making(search: PlannedSearch, best: Assessment | None) -> bool:
    if not (best and best.chance):
        return True
    return search.question.topic != best.question.topic and (best.chance < SURE or _is_vague(best))


def _is_vague(assessment: Assessment) -> bool:
    """Read alone, "Do I need approval?" has a sure answer somewhere, yet may well be about the earlier topic."""
    return not (assessment.question.topic or assessment.question.telling[1:] or _names_its_section(assessment))


def _names_its_section(assessment: Assessment) -> bool:
    return assessment.question.is_about(title(assessment.source.heading))


def _findings(step: Step, situation: Situation) -> list[Finding]:
    numbered = {source.n: source for source in situation.sources}
    return [Finding(numbered[match.n], match) for match in step.matches]


def _plain(query: str) -> str:
    return " ".join(query.casefold().split())
