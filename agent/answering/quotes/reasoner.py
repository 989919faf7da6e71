"""Quote mode: rules drive the loop, and the answer is the handbook's own sentences."""

from dataclasses import dataclass, replace
from itertools import zip_longest

from agent.answering.quotes.answer import PART_CHARS, write
from agent.answering.quotes.assessment import MOST_SUGGESTED, Assessment
from agent.answering.quotes.excerpt import shortened
from agent.answering.quotes.judge import AnswerJudge
from agent.answering.quotes.question import Question, questions_in
from agent.answering.quotes.searches import PlannedSearch, searches_for
from agent.answering.quotes.sections import quote_section, section_named
from agent.answering.quotes.sums.arithmetic import arithmetic
from agent.answering.quotes.sums.steps import by_own_figure
from agent.answering.reasoner import Decision, Situation, ending
from agent.handbook.handbook import Handbook
from agent.language.voice import Voice
from agent.language.wording import title, uncited
from agent.records import CALCULATE, FINAL_ANSWER, NOT_COVERED, SEARCH_HANDBOOK, AnswerPart, Source, Step
from agent.tools.base import Finding

PART_SHOWN = 120  # characters


@dataclass(frozen=True)
class QuestionPart:
    """How far one part of the question has got."""

    question: Question
    assessment: Assessment | None
    sources: list[Source]
    searched: bool
    untried: list[PlannedSearch]

    @property
    def answered(self) -> bool:
        return bool(self.assessment and self.assessment.answers)


class QuoteReasoner:
    """Never searches the web. It can also finish a run that a chat model began."""

    def __init__(self, handbook: Handbook, any_time: bool = False) -> None:
        """With `any_time`, its sources are whole passages, whatever their dates."""
        self._handbook = handbook
        self._any_time = any_time
        self._judge = AnswerJudge(handbook.corpus)

    def decide(self, situation: Situation) -> Decision:
        say, index = Voice(situation.question, "quotes"), self._handbook.corpus.index()
        if decision := _calculation(situation, say):
            return decision
        questions = questions_in(situation.question, [run.question for run in situation.history], index)
        if len(questions) == 1 and (decision := self._section(questions[0], situation, say)):
            return decision

        plans = [searches_for(question, index, say) for question in questions]
        if len(plans) > 1:
            for number, plan in enumerate(plans, start=1):
                thought = say("search_part", count=len(plans), number=number, part=plan[0].question.typed)
                plan[0] = replace(plan[0], thought=thought)
        planned = {_plain(search.query) for plan in plans for search in plan}
        parts = [self._progress(plan, planned, situation) for plan in plans]
        text, models = questions[0].text, self._handbook.models
        if not parts[1:] and (decision := by_own_figure(text, parts[0].sources, situation, models)):
            return decision
        # Every part gets its first search before any gets a second.
        waiting = sorted((part for part in parts if not part.answered and part.untried), key=lambda part: part.searched)
        if waiting and _may_use(SEARCH_HANDBOOK, situation):
            return Decision(waiting[0].untried[0].thought, SEARCH_HANDBOOK, waiting[0].untried[0].query)
        return self._conclusion(parts, say)

    def _section(self, question: Question, situation: Situation, say: Voice) -> Decision | None:
        passages = (self._handbook.corpus if self._any_time else self._handbook).passages
        if not (section := section_named(question, passages)):
            return None
        if answer := quote_section(section, passages, situation.sources, PART_CHARS, say):
            return ending(say("section", section=title(section)), FINAL_ANSWER, *answer)
        if not situation.steps and _may_use(SEARCH_HANDBOOK, situation):
            return Decision(say("search_section", section=title(section)), SEARCH_HANDBOOK, section)
        return None

    def _progress(self, plan: list[PlannedSearch], planned: set[str], situation: Situation) -> QuestionPart:
        """A search that quote mode did not plan, such as a chat model's, counts for every part."""
        steps = [step for step in situation.steps if step.action == SEARCH_HANDBOOK and step.status != "mistake"]
        tried = {_plain(step.input) for step in steps}
        others = planned - {_plain(search.query) for search in plan}
        done = [step for step in steps if step.status == "done" and _plain(step.input) not in others]
        results = [_results(step, situation) for step in done]
        question = plan[0].question
        assessment = self._judge.best(question, results)
        if question.topic and not (assessment and assessment.answers) and _plain(plan[-1].query) in tried and plan[1:]:
            # On its own, a follow-up may only change the subject to that of a section: "What about overtime?"
            alone = self._judge.best(question.alone, results[-1:])
            if alone and alone.answers and question.is_about(title(alone.source.heading)):
                question, assessment = question.alone, alone
        untried = [search for search in plan if _plain(search.query) not in tried]
        return QuestionPart(
            question, assessment, [each.source for found in results for each in found], bool(done), untried
        )

    def _conclusion(self, parts: list[QuestionPart], say: Voice) -> Decision:
        if not any(part.searched for part in parts):
            return Decision(say("no_search"), NOT_COVERED, say("not_searched"))
        if not any(part.answered for part in parts) and all(part.searched for part in parts):
            return _declined(parts, say)
        found = sum(part.answered for part in parts)
        thoughts = [say("parts", found=found, count=len(parts))] if len(parts) > 1 else []
        answers = []
        for part in parts:
            if part.assessment and part.answered:
                picks = self._judge.picks(part.question, part.assessment)
                also = self._judge.also(part.question, part.assessment, part.sources)
                answer = write(part.question, part.assessment.source, picks, also, part.sources, say)
                is_one_rule = len(parts) == 1 and [each.kind for each in answer] == ["quote"]
                if is_one_rule and (word := self._judge.yes_or_no(part.question, part.assessment)):
                    answer.insert(0, AnswerPart(kind="conclusion", text=say(word)))
                thoughts += [say("variants")] * any(each.role == "by_group" for each in answer)
            else:
                asked = uncited(shortened(part.question.typed, PART_SHOWN))
                missing = say("part_not_found" if part.searched else "part_not_searched", part=asked)
                answer = [AnswerPart(kind="conclusion", text=missing)]
            thoughts += [_why(part.assessment, say)] * part.searched
            answers.append(tuple(answer))
        whole = (each for answer in dict.fromkeys(answers) for each in answer)
        return ending(" ".join(thoughts), FINAL_ANSWER if found else NOT_COVERED, *whole)


def _calculation(situation: Situation, say: Voice) -> Decision | None:
    if not (asked := arithmetic(situation.question)):
        return None
    step = next((step for step in situation.steps if step.action == CALCULATE and step.input == asked), None)
    if step is None:
        return Decision(say("calculate"), CALCULATE, asked) if _may_use(CALCULATE, situation) else None
    if step.status == "done":
        return ending(say("calculated"), FINAL_ANSWER, AnswerPart(kind="working", text=step.observation))
    return Decision(say("not_calculable"), NOT_COVERED, say("no_result", cause=step.observation))


def _why(assessment: Assessment | None, say: Voice) -> str:
    if assessment is None:
        return say("no_passage")
    return say(assessment.signal, assessment.words, section=title(assessment.source.heading), chance=assessment.chance)


def _results(step: Step, situation: Situation) -> list[Finding]:
    numbered = {source.n: source for source in situation.sources}
    return [Finding(numbered[match.n], match) for match in step.matches]


def _declined(parts: list[QuestionPart], say: Voice) -> Decision:
    """Failing to find something never shows that the handbook lacks it, so that is not what is said."""
    by_place = zip_longest(*(part.assessment.near for part in parts if part.assessment))
    near = list(dict.fromkeys(source.n for place in by_place for source in place if source))[:MOST_SUGGESTED]
    said = say("not_clear" if near else "not_found")
    return Decision(_why(parts[0].assessment, say), NOT_COVERED, said, suggested=near)


def _may_use(tool: str, situation: Situation) -> bool:
    return tool in situation.tools and not situation.must_answer


def _plain(query: str) -> str:
    return " ".join(query.casefold().split())
