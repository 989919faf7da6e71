"""What quote mode's judge does for a chat model: it finds the best passages first, and an answer if the model fails."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from agent.answering.chat.transcript import groundwork_of
from agent.answering.drafts import without_failed
from agent.answering.quotes.chance import SURE
from agent.answering.quotes.judge import MOST_SUGGESTED
from agent.answering.quotes.progress import QuestionPart
from agent.answering.quotes.reasoner import QuoteReasoner, next_search
from agent.answering.reasoner import Decision, Situation, note
from agent.language.sentences import split
from agent.language.voice import Voice
from agent.language.wording import one_line
from agent.records import CALCULATE, FINAL_ANSWER, Claim, Source

MOST_SEARCHES = 3  # the model keeps some of the run's steps for itself
PASSAGES_SHOWN = 3  # a small model reads slowly, and takes its figures from any passage in sight


class Backing:
    def __init__(self, quotes: QuoteReasoner) -> None:
        self._quotes = quotes

    def groundwork(self, situation: Situation) -> Decision | None:
        """A search for each part and reading of the question, then the asker's own sum. Rewording is the model's."""
        parts = self._quotes.parts(situation)
        unsearched = [part if _needs_search(part) else replace(part, next_search=None) for part in parts]
        if len(situation.steps) < MOST_SEARCHES and (search := next_search(unsearched, situation)):
            return search
        own = self._quotes.own_figure(parts, situation)
        return own if own and own.action == CALCULATE else None

    def best_passages(self, situation: Situation) -> list[Source]:
        """Of those that the groundwork found: the best for each part in turn, and each office's own."""
        if not (steps := groundwork_of(situation)):
            return []
        parts = self._quotes.parts(replace(situation, steps=steps))
        ranked = _in_turn([[part.assessment.source, *part.sources] for part in parts if part.assessment])
        best = ranked if situation.wants_overview else ranked[: max(PASSAGES_SHOWN, 2 * len(parts))]
        for_each_label = {source.label: source for source in reversed(ranked)}
        return [source for source in ranked if source in best or source is for_each_label[source.label]]

    def finds_nothing(self, situation: Situation) -> bool:
        parts = self._quotes.parts(situation)
        return not (any(_has_a_lead(part, situation) for part in parts) or self._quotes.own_figure(parts, situation))

    def worth_reading(self, situation: Situation) -> list[int]:
        judged = [part.assessment for part in self._quotes.parts(situation) if part.assessment]
        near = _in_turn([[each.source] if each.chance else each.near for each in judged])
        return [source.n for source in near[:MOST_SUGGESTED]]

    def decide(self, situation: Situation) -> Decision | None:
        """The next step towards an answer without the model. None if there is none to be sure of."""
        parts = self._quotes.parts(situation)
        if situation.checks and (kept := _what_holds(parts, situation)):
            return kept
        own = self._quotes.own_figure(parts, situation)
        if not (own or any(part.assessment and part.assessment.chance >= SURE for part in parts)):
            return None
        decision = self._quotes.decide(situation)
        if decision.action != FINAL_ANSWER:
            return decision
        why = Voice(situation.question, "check")("draft_failed" if situation.checks else "gave_up")
        return decision.saying(*decision.answer, note(why))


def _has_a_lead(part: QuestionPart, situation: Situation) -> bool:
    """A bare topic gives the judge little to go on, so a heading that names it will do."""
    named = situation.wants_overview and any(part.question.is_about(source.heading) for source in part.sources)
    return part.answered or named


def _needs_search(part: QuestionPart) -> bool:
    return bool(part.next_search and part.next_search.thought != "search_reworded")


def _in_turn(lists: Sequence[Sequence[Source]]) -> list[Source]:
    return list({source.n: source for place in zip_longest(*lists) for source in place if source}.values())


def _what_holds(parts: Sequence[QuestionPart], situation: Situation) -> Decision | None:
    check, say = situation.checks[-1], Voice(situation.question, "check")
    rest, claims = without_failed(check.input, check.claims)
    on_topic = situation.wants_overview and any(_has_a_lead(part, situation) for part in parts)
    if not claims or not (on_topic or all(_answers(part, rest, check.claims) for part in parts)):
        return None
    kept = Decision(say("think_left_out"), FINAL_ANSWER, rest, claims=claims).as_draft()
    return kept.saying(*kept.parts, note(say("left_out")))


def _answers(part: QuestionPart, rest: str, claims: Sequence[Claim]) -> bool:
    """With no reader to say, the sentence that quote mode would give must bear out a claim, and fail none."""
    if not (best := part.assessment):
        return False
    if reading := best.gauges.read(part.question, best.source.model_copy(update={"text": one_line(rest)})):
        return reading["answerable"] > 0
    sentence = split(best.source.text)[best.picks()[0]].text
    verdicts = {claim.verdict for claim in claims if claim.quote and claim.quote in sentence}
    return verdicts == {"supported"}
