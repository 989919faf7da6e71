"""Turn a sum, or a limit that settles the question, into quote mode's next step."""

from collections.abc import Sequence
from decimal import Decimal

from agent.answering.quotes.answer import PART_CHARS
from agent.answering.quotes.excerpt import cite, excerpt
from agent.answering.quotes.sums.advisers import Advisers
from agent.answering.quotes.sums.choose import SOURCES_TRIED, work_out
from agent.answering.quotes.sums.limit import Settled, settle
from agent.answering.quotes.sums.sum import OwnSum, label_of
from agent.answering.reasoner import Decision, Situation, ending, quote
from agent.language.sentences import split
from agent.language.voice import Voice
from agent.language.wording import title
from agent.records import CALCULATE, FINAL_ANSWER, AnswerPart, Source
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import LARGE_READER


class OwnFigure:
    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self._found: dict[tuple[object, ...], OwnSum | Settled | None] = {}  # each step of a run asks again

    def decide(self, question: str, sources: Sequence[Source], situation: Situation) -> Decision | None:
        """`sources` are the search's results, best first. None leaves the rule to be found and quoted."""
        sources = sources[:SOURCES_TRIED]
        # Where offices have rules of their own, one figure would be wrong for some, so each rule is quoted.
        if len({source.label for source in sources}) != 1:
            return None
        asked = (question, *((source.n, source.text) for source in sources))
        if asked not in self._found:
            in_english = is_english(question) and is_english(sources[0].text)  # the models read nothing else
            advisers = (
                Advisers(self._models.reranker(), self._models.loaded(LARGE_READER)) if in_english else Advisers()
            )
            self._found[asked] = settle(question, sources, advisers) or work_out(question, sources, advisers)
        found, say = self._found[asked], Voice(situation.question, "sums")
        if isinstance(found, OwnSum):
            return _calculation(found, situation, say)
        return _verdict(found, say) if found else None


def _calculation(found: OwnSum, situation: Situation, say: Voice) -> Decision | None:
    step = next((step for step in situation.steps if (step.action, step.input) == (CALCULATE, found.expression)), None)
    if step is None and CALCULATE in situation.tools and not situation.must_answer:
        return Decision(say(found.kind, section=title(found.source.heading)), CALCULATE, found.expression)
    if step is None or step.status != "done":
        return None
    return ending(say("worked_out"), FINAL_ANSWER, *found.parts(Decimal(step.observation.rpartition(" = ")[2]), say))


def _verdict(found: Settled, say: Voice) -> Decision:
    source, limit = found.source, found.limit
    opening, sentences = say("yes" if found.yes else "no"), split(source.text)
    pick = next(at for at, sentence in enumerate(sentences) if limit.sentence in sentence.text)
    clause = label_of(source) + excerpt(sentences, [pick], PART_CHARS - len(opening + label_of(source)))
    thought = say("compared", section=title(source.heading), limit=limit.phrase)
    return ending(thought, FINAL_ANSWER, AnswerPart(kind="conclusion", text=opening), quote(cite(clause, source)))
