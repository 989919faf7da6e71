"""The replies that put the person before the query."""

from dataclasses import replace

from agent.answering.people.route import route_among, route_query
from agent.answering.reasoner import Decision, Reasoner, Situation, ending, note, quote
from agent.errors import ModelError
from agent.handbook.handbook import Handbook
from agent.language.voice import Voice
from agent.language.wording import uncited
from agent.records import (
    ASK_BACK,
    CITATION,
    FINAL_ANSWER,
    NOT_COVERED,
    SEARCH_HANDBOOK,
    SMALL_TALK,
    AnswerPart,
    Concern,
)
from rag.language import language_of


class SmallTalkReasoner:
    def decide(self, situation: Situation) -> Decision:
        reply = Voice(situation.question, "small_talk")(situation.intent.small_talk)
        return Decision(Voice(situation.question, "people")("think_small_talk"), SMALL_TALK, reply)


class RouteReasoner:
    """For an account of harm: where to turn comes first. `further` answers a question asked along with it."""

    def __init__(self, concern: Concern, handbook: Handbook, own_reply: str, further: Reasoner) -> None:
        """`own_reply` is HR's, in place of the app's opening words."""
        self._own_reply = uncited(own_reply)
        self._concern = concern
        self._handbook = handbook
        self._further = further

    def decide(self, situation: Situation) -> Decision:
        say, concern = Voice(situation.question, "people"), self._concern
        if not situation.steps:
            return Decision(say("think_search"), SEARCH_HANDBOOK, route_query(concern, self._handbook))
        found = [situation.sources[match.n - 1] for match in situation.steps[0].matches]
        not_a_report = note(say("not_a_report"))
        # Someone who cannot read HR's words must still be told to call for help.
        is_understood = self._own_reply and language_of(self._own_reply) == language_of(situation.question)
        opening = "\n".join(filter(None, ["" if is_understood else say(concern), self._own_reply]))
        if route := route_among(found, concern, self._handbook):
            quotes = [quote(f"{uncited(source.text)} [{source.n}]") for source in route]
            leading_in = note(("\n" if self._own_reply else " ").join([opening, say("route")]))
            decision = ending(say("think_route"), FINAL_ANSWER, leading_in, *quotes, not_a_report)
        elif self._own_reply:
            decision = ending(say("think_own_reply"), FINAL_ANSWER, note(opening), not_a_report)
        else:
            decision = ending(
                say("think_no_route"), NOT_COVERED, note(say(concern)), note(say("no_route")), not_a_report
            )
        return self._then_answer(situation, decision, say) if situation.intent.further else decision

    def _then_answer(self, situation: Situation, route: Decision, say: Voice) -> Decision:
        """The reasoner gets the question alone, and the route stands whatever becomes of it."""
        failed = route.saying(*route.parts, note(say("also_failed")))
        try:
            alone = replace(situation, question=situation.intent.further, steps=situation.steps[1:])
            decision = self._further.decide(alone)
        except ModelError as error:
            return replace(failed, notes=[str(error)], calls=getattr(error, "calls", []))
        if not decision.gives_result:
            gives_up = situation.must_answer or decision.action == ASK_BACK
            return replace(failed, calls=decision.calls) if gives_up else decision
        cited = set(CITATION.findall(decision.input))
        # Where the account itself was tried as a question, finding nothing is no news.
        in_vain = decision.action == NOT_COVERED and situation.intent.further == situation.question
        if in_vain or (cited and cited <= set(CITATION.findall(route.input))):
            return replace(route, calls=decision.calls)
        action = FINAL_ANSWER if FINAL_ANSWER in (route.action, decision.action) else NOT_COVERED
        first, *rest = decision.answer
        return replace(decision, action=action).saying(
            *route.parts, first.model_copy(update={"label": say("also")}), *rest
        )


def where_to_turn(situation: Situation) -> str:
    """The quiet line under the answer to what may be an account of harm; empty for any other message."""
    if not (concern := situation.intent.possible_concern):
        return ""
    return Voice(situation.question, "people")("if_struggling" if concern == "self_harm" else "if_mistreated")


def framed(decision: Decision, situation: Situation) -> Decision:
    """With what the rules say around a result, whichever reasoner reached it."""
    say, intent = Voice(situation.question, "people"), situation.intent
    if intent.too_broad and decision.action == NOT_COVERED:
        # One search for several topics may find nothing, which does not show that the handbook is silent.
        advice = replace(decision, thought=say("think_too_broad"), by="rules", action=SMALL_TALK)
        return advice.saying(AnswerPart(kind="conclusion", text=say("too_broad")))
    if intent.own_record and decision.gives_result:
        decision = decision.saying(note(say("no_records")), *decision.answer)
    if intent.possible_concern and decision.gives_result:
        decision = decision.saying(*decision.answer, note(where_to_turn(situation)))
    if situation.hr_contact and (decision.action == NOT_COVERED or (intent.concern and decision.gives_result)):
        contact = AnswerPart(kind="note", label=say("contact"), text=situation.hr_contact)
        return decision.saying(*decision.answer, contact)
    return decision
