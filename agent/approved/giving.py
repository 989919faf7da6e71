"""Give a question its approved answer before any reasoner sees it, or offer one that may be its answer."""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from agent.answering.audience import Audience, naming_labels
from agent.answering.reasoner import Situation, note, quote
from agent.approved.grounds import changes_to, in_force, with_own_rule
from agent.approved.matching import Matched, Matcher
from agent.events import Acting, Concluded, Event, Observed
from agent.handbook import Handbook
from agent.language.follow_up import earlier_topic, spelt_out
from agent.language.labels import covers
from agent.language.translator import Translator
from agent.language.wording import uncited
from agent.records import MATCH_APPROVED, AnswerPart, Offer, Run, Step, now
from agent.store import ApprovedAnswer


@dataclass(frozen=True)
class Approvals:
    """The approved answers as one asker may be given them."""

    answers: Callable[[], Sequence[ApprovedAnswer]]
    matcher: Matcher
    handbook: Handbook  # the asker's own, so a clause that is for HR only, or for another office, is not in it
    audience: Audience

    def look_up(self, situation: Situation, run: Run) -> Generator[Event, None, Concluded | None]:
        """Return the approved answer if it is surely this question's. One that may be is put on the run as an offer."""
        started_at, started = now(), time.perf_counter()
        earlier = [each.asked for each in situation.history if not each.is_personal]
        # Without an e-mail's frame, and as it was typed. Each has the subject that a follow-up leaves unsaid.
        question, typed = (spelt_out(q, earlier_topic(q, earlier)) for q in (situation.asked, situation.question))
        if not (match := self._match(question, typed)):
            return None
        answer, say = match.answer, Translator(situation.question, "approved")
        is_given = match.is_sure and self._is_surely_theirs(answer)
        step = Step(kind="approved", thought=say("think"), by="rules", action=MATCH_APPROVED, input=question)
        # It names HR's own question only: another accepted wording may be what a colleague typed.
        step.summary = say("same" if is_given else "like", question=answer.question, chance=match.probability)
        step.observation, step.started_at, step.ms = step.summary, started_at, (time.perf_counter() - started) * 1000
        yield Acting(step)
        yield Observed(step)
        # Each with today's id, as its name alone may also be that of a removed file for HR only.
        files = dict.fromkeys(each.file for each in (*answer.clauses, *(answer.sections or ())))
        rests_on = [(file, own[-1].document_id if (own := self.handbook.corpus.file(file)) else "") for file in files]
        if is_given:
            run.approved, run.approved_on = answer.id, answer.approved_on
            run.approved_question, run.rests_on = answer.question, rests_on
            return naming_labels(self._conclusion(answer, situation), situation, self.audience)
        shown = {"question": answer.question, "answer": answer.text, "label": answer.label}
        run.offers = [Offer(id=answer.id, approved_on=answer.approved_on, rests_on=rests_on, **shown)]
        return None

    def _match(self, question: str, typed: str) -> Matched | None:
        day, label = self.handbook.day, self.audience.label or self._office_without_documents
        theirs = [each for each in self.answers() if not each.label or covers(each.label, label)]
        theirs = [each for each in theirs if (each.since or day) <= day <= (each.until or day)]
        # One for their own office, or for this period, comes before one for everyone and always.
        theirs.sort(key=lambda each: (bool(each.label) != bool(label), not (each.since or each.until)))
        own = [each for each in theirs if each.label and label]
        if own and (match := self.matcher.best(question, own, typed=typed)) and match.is_sure:
            return match if self._stands(match.answer) else None  # everyone's must not stand in for it
        return self.matcher.best(question, theirs, self._stands, typed) if theirs else None

    def _is_surely_theirs(self, answer: ApprovedAnswer) -> bool:
        if self.audience.label:
            return not with_own_rule(answer, self.handbook)
        return not answer.label or bool(self._office_without_documents)

    @property
    def _office_without_documents(self) -> str:
        office, labels = self.audience.office, [*self.handbook.corpus.labels, *self.audience.left_out]
        return "" if not office or any(label and covers(label, office) for label in labels) else office

    def _stands(self, answer: ApprovedAnswer) -> bool:
        return not changes_to(answer, self.handbook)

    def _conclusion(self, answer: ApprovedAnswer, situation: Situation) -> Concluded:
        found = [(clause, source) for clause in answer.clauses if (source := in_force(clause, self.handbook))]
        cited = [(clause, f"[{situation.number(source).n}]") for clause, source in found]
        marks = "".join(dict.fromkeys(mark for _, mark in cited))
        written = AnswerPart(kind="conclusion", text=f"{uncited(answer.answer)} {marks}".strip())
        parts = [written] if answer.answer else [quote(f"{uncited(clause.text)} {mark}") for clause, mark in cited]
        if answer.label:
            parts.append(note(Translator(situation.question, "documents")("applies_to", label=uncited(answer.label))))
        return Concluded("answered", parts)
