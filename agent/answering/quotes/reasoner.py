"""Quote mode: code drives the loop, and the answer is the handbook's own sentences."""

from functools import cache, partial
from itertools import zip_longest

from agent.answering.people.replies import where_to_turn
from agent.answering.quotes.answer import PART_CHARS, write
from agent.answering.quotes.choices import choices_for
from agent.answering.quotes.excerpt import shortened
from agent.answering.quotes.judge import MOST_SUGGESTED, AnswerJudge, Assessment
from agent.answering.quotes.progress import QuestionPart, progress
from agent.answering.quotes.question import Question, questions_in, topics_so_far
from agent.answering.quotes.searches import PlannedSearch, searches_for
from agent.answering.quotes.sections import quote_section, section_named
from agent.answering.quotes.sums.arithmetic import arithmetic
from agent.answering.quotes.sums.steps import OwnFigure
from agent.answering.reasoner import Decision, Situation, ending
from agent.handbook.handbook import Handbook
from agent.language.voice import Voice
from agent.language.wording import title, uncited
from agent.records import ASK_BACK, CALCULATE, FINAL_ANSWER, NOT_COVERED, SEARCH_HANDBOOK, AnswerPart
from rag.documents import Passage

PART_SHOWN = 120  # characters


class QuoteReasoner:
    """Never searches the web. It can also finish a run that a chat model began."""

    def __init__(self, handbook: Handbook, any_time: bool = False) -> None:
        """With `any_time`, its sources are whole passages, whatever their dates."""
        self._handbook = handbook
        self._any_time = any_time
        self._judge = AnswerJudge(handbook.corpus)
        self._own_figure = OwnFigure(handbook.models)
        self._questions_in = cache(partial(questions_in, corpus=handbook.corpus))  # each step of a run asks again

    def decide(self, situation: Situation) -> Decision:
        say = Voice(situation.question, "quotes")
        if decision := _calculation(situation, say):
            return decision
        asked = self._asked(situation)
        if not asked[1:] and (decision := self._section(asked[0][0], situation, say)):
            return decision

        parts = self.parts(situation)
        if not parts[1:] and (decision := self._for_one_question(parts[0], situation, say)):
            return decision
        return next_search(parts, situation) or _conclusion(parts, say, PART_CHARS - len(where_to_turn(situation)))

    def parts(self, situation: Situation) -> list[QuestionPart]:
        """Each thing that is asked, and how far the searches so far answer it."""
        index = self._handbook.corpus.index()
        return progress([searches_for(readings, index) for readings in self._asked(situation)], situation, self._judge)

    def own_figure(self, parts: list[QuestionPart], situation: Situation) -> Decision | None:
        return None if parts[1:] else self._own_figure.decide(parts[0].question.text, parts[0].sources, situation)

    def _asked(self, situation: Situation) -> list[list[Question]]:
        return self._questions_in(situation.question, tuple(topics_so_far(situation.history)))

    @property
    def _passages(self) -> list[Passage]:
        return (self._handbook.corpus if self._any_time else self._handbook).passages

    def _section(self, question: Question, situation: Situation, say: Voice) -> Decision | None:
        if not (section := section_named(question, self._passages)):
            return None
        if answer := quote_section(section, self._passages, situation.sources, PART_CHARS, say):
            return ending(say("section", section=title(section)), FINAL_ANSWER, *answer)
        if not situation.steps and _may_use(SEARCH_HANDBOOK, situation):
            return Decision(say("search_section", section=title(section)), SEARCH_HANDBOOK, section)
        return None

    def _for_one_question(self, part: QuestionPart, situation: Situation, say: Voice) -> Decision | None:
        if decision := self.own_figure([part], situation):
            return decision
        may_follow_on = part.next_search and part.next_search.question.topic
        if may_follow_on or not situation.may_ask_back or not (choices := choices_for(part, self._passages)):
            return None
        *others, last = map(uncited, choices)
        which = say("which", others=", ".join(others), last=last)
        question = AnswerPart(kind="conclusion", text=which, choices=tuple(choices))
        return ending(say("ambiguous", count=len(choices)), ASK_BACK, question)


def next_search(parts: list[QuestionPart], situation: Situation) -> Decision | None:
    """Every part gets its first search before any gets a second."""
    for part in sorted(parts, key=lambda part: part.searched):
        if part.next_search and _may_use(SEARCH_HANDBOOK, situation):
            why = _why_search(part, part.next_search, parts, Voice(situation.question, "quotes"))
            return Decision(why, SEARCH_HANDBOOK, part.next_search.query)
    return None


def _calculation(situation: Situation, say: Voice) -> Decision | None:
    if not (asked := arithmetic(situation.question)):
        return None
    step = next((step for step in situation.steps if step.action == CALCULATE and step.input == asked), None)
    if step is None:
        return Decision(say("calculate"), CALCULATE, asked) if _may_use(CALCULATE, situation) else None
    if step.status == "done":
        return ending(say("calculated"), FINAL_ANSWER, AnswerPart(kind="working", text=step.observation))
    return Decision(say("not_calculable"), NOT_COVERED, say("no_result", cause=step.observation))


def _why_search(part: QuestionPart, search: PlannedSearch, parts: list[QuestionPart], say: Voice) -> str:
    if parts[1:] and not part.searched:
        thought = "search_side" if part.question.is_side else "search_part"
        return say(thought, count=len(parts), number=parts.index(part) + 1, part=part.question.typed)
    if not part.searched:
        return say(search.thought)
    learned = "nothing_yet" if not part.assessment else "possible" if part.answered else "unsettled"
    section = title(part.assessment.source.heading) if part.assessment else ""
    return f"{say(search.thought)} {say(learned, section=section)}"


def _conclusion(parts: list[QuestionPart], say: Voice, room: int) -> Decision:
    if not any(part.searched for part in parts):
        return Decision(say("no_search"), NOT_COVERED, say("not_searched"))
    if not any(part.answered for part in parts) and all(part.searched for part in parts):
        return _declined(parts, say)
    found = sum(part.answered for part in parts)
    thoughts = [say("parts", found=found, count=len(parts))] if len(parts) > 1 else []
    answers = []
    for part in parts:
        if part.assessment and part.answered:
            answer = write(part.assessment, part.sources, say, room)
            is_one_rule = {(each.kind, each.label) for each in answer} == {("quote", answer[0].label)}
            if is_one_rule and not parts[1:] and (word := part.assessment.yes_or_no()):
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


def _why(assessment: Assessment | None, say: Voice) -> str:
    if assessment is None:
        return say("no_passage")
    thought = "read" if assessment.chance else "unread" if assessment.near else "far"
    return say(thought, section=title(assessment.source.heading), chance=min(assessment.chance, 0.99))


def _declined(parts: list[QuestionPart], say: Voice) -> Decision:
    """Failing to find something never shows that the handbook lacks it, so that is not what is said."""
    by_place = zip_longest(*(part.assessment.near for part in parts if part.assessment))
    near = list(dict.fromkeys(source.n for place in by_place for source in place if source))[:MOST_SUGGESTED]
    said = say("not_clear" if near else "not_found")
    return Decision(_why(parts[0].assessment, say), NOT_COVERED, said, suggested=near)


def _may_use(tool: str, situation: Situation) -> bool:
    return tool in situation.tools and not situation.must_answer
