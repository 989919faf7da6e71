"""The loop's check of a draft: pass it, send it back to be corrected, or give up on it."""

import time
from collections.abc import Generator, Sequence
from dataclasses import replace

from agent.answering.drafts import with_citations
from agent.answering.reasoner import Decision, Reasoner, Situation, quote
from agent.checking.framing import only_asks
from agent.checking.judge import Checked
from agent.checking.outdated import fail_outdated
from agent.checking.quotes import quoted_claims
from agent.checking.split import Statement, split_answer, whole_answer
from agent.checking.verifier import Verifier
from agent.events import Acting, Concluded, Event, Observed
from agent.handbook.handbook import Handbook
from agent.language.voice import Voice
from agent.language.wording import uncited
from agent.llm import ChatModel
from agent.records import (
    ASK_BACK,
    CALCULATE,
    CHECK_CLAIMS,
    ENDINGS,
    FINAL_ANSWER,
    NOT_COVERED,
    SEARCH_HANDBOOK,
    SEARCH_WEB,
    AnswerPart,
    Claim,
    Step,
    cited_numbers,
    tally,
    written,
)

MAX_CORRECTIONS = 3
CHECKING = "Before showing this answer, I check each of its claims against its source."
# "Supported" on a quotation would read as "correct", though it may be the wrong clause.
CHECKING_QUOTES = "Before showing this answer, I check that I have copied the source's words faithfully."
QUOTED = "The quoted words are the source's own."
BUILT_IN = (SEARCH_HANDBOOK, SEARCH_WEB, CALCULATE)


class Checker:
    def __init__(self, handbook: Handbook, model: ChatModel | None, fallback: Reasoner) -> None:
        self._handbook = handbook
        self._verifier = Verifier(handbook.models, model)
        self._fallback = fallback  # says what the handbook does say, when no draft holds

    def review(self, decision: Decision, situation: Situation) -> Generator[Event, None, Concluded | None]:
        """Yields the check as a step. Returns None when the model is to correct its draft."""
        if decision.claims:
            return Concluded("answered", decision.answer, situation.must_answer, list(decision.claims))
        if decision.action == NOT_COVERED:  # a failed check does not show that the handbook is silent
            return self._unverified(decision, situation.checks[-1], situation)
        if decision.action == ASK_BACK:  # what it tells on the way to its question is checked like an answer
            statements = [each for each in split_answer(decision.input) if not only_asks(each.words)]
            if not statements or decision.by == "rules":
                return Concluded("needs_detail", decision.answer, situation.must_answer)
            decision = decision.as_draft()
        elif not (statements := split_answer(decision.draft)) and decision.draft:
            statements = [whole_answer(decision.draft)]
        draft = decision.draft or decision.input
        for earlier in situation.checks:
            if earlier.input.split() == draft.split():  # the model insists, so another round would gain nothing
                return self._unverified(decision, earlier, situation)

        thought = CHECKING if decision.draft else CHECKING_QUOTES
        step = Step(kind="check", thought=thought, by="rules", action=CHECK_CLAIMS, input=draft, status="acting")
        clock = time.perf_counter()
        yield Acting(step)
        checked = self._check(decision, statements, situation)
        step.claims, step.calls, step.notes = checked.claims, checked.calls, checked.notes
        failed = any(claim.failed for claim in step.claims)
        step.status = "error" if failed else "done"
        step.summary = tally(step.claims) if decision.draft or not step.claims else QUOTED
        step.observation = "\n\n".join([step.summary, *(_fault(claim) for claim in step.claims if claim.failed)])
        step.ms = (time.perf_counter() - clock) * 1000
        situation.steps.append(step)
        yield Observed(step)

        if not failed:
            cited, claims = with_citations(decision.draft, step.claims)
            parts = [
                each.model_copy(update={"text": cited}) if each.role == "draft" else each for each in decision.answer
            ]
            return Concluded(ENDINGS[decision.action], parts, situation.must_answer, claims)
        if len(situation.checks) > MAX_CORRECTIONS:
            return self._unverified(decision, step, situation)
        return None

    def _check(self, decision: Decision, statements: list[Statement], situation: Situation) -> Checked:
        if not decision.draft:
            quotes = written(part for part in decision.answer if part.kind == "quote")
            return Checked(quoted_claims(quotes, situation.sources))
        results = [step for step in situation.steps if step.action in situation.tools and step.status == "done"]
        checked = self._verifier.check(
            decision.draft,
            situation.sources,
            situation.question,
            calculations=[(step.input, step.observation) for step in results if step.action == CALCULATE],
            tool_results=[f"{step.input}: {step.observation}" for step in results if step.action not in BUILT_IN],
            statements=statements,
            today=situation.today,
        )
        fail_outdated(checked.claims, decision.draft, situation.question, situation.sources, self._handbook)
        return checked

    def _unverified(self, decision: Decision, check: Step, situation: Situation) -> Concluded:
        say, quotes = Voice(situation.question, "check"), self._what_the_handbook_says(check, situation)
        parts: list[AnswerPart] = []
        for part in decision.answer:  # what rules put around the draft, such as a reporting route, stays
            if part.role == "draft":
                said = say("handbook_says" if quotes else "nothing_settles")
                parts += [AnswerPart(kind="conclusion", label=part.label, text=said), *quotes]
            else:
                parts.append(part)
        return Concluded("unverified", parts, situation.must_answer, check.claims, check.input)

    def _what_the_handbook_says(self, check: Step, situation: Situation) -> Sequence[AnswerPart]:
        if not (handbook := {source.n for source in situation.sources if source.kind == "handbook"}):
            return []
        quoted = self._fallback.decide(replace(situation, must_answer="The draft could not be verified."))
        judges = quoted.answer if quoted.action == FINAL_ANSWER else []
        # A passage that neither the draft nor the judge chose may differ from a claim by being on another matter.
        chosen = {*cited_numbers(check.input), *cited_numbers(written(judges))} if judges else handbook
        quotes = [
            f"{uncited(each.quote)} [{each.source}]"
            for each in check.claims
            if each.quote and each.source in handbook
            if each.verdict == "supported" or (each.verdict == "contradicted" and each.source in chosen)
        ]
        return [quote("\n".join(dict.fromkeys(quotes)))] if quotes else judges


def _fault(claim: Claim) -> str:
    evidence = f"\nSource [{claim.source}] says: {claim.quote}" if claim.quote and claim.source else ""
    return f"Claim: {claim.text}\nVerdict: {claim.verdict}. {claim.reason}{evidence}"
