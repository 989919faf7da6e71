"""The app's own short reply to a greeting or thanks."""

from agent.answering.reasoner import Decision, Situation
from agent.language.translator import Translator
from agent.records import SMALL_TALK


class SmallTalkReasoner:
    def decide(self, situation: Situation) -> Decision:
        reply = Translator(situation.question, "small_talk")(situation.interpretation.kind)
        return Decision(Translator(situation.question, "people")("think_small_talk"), SMALL_TALK, reply)
