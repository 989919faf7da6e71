"""Quote mode's answer after a web search that the asker agreed to: the top results, as they are."""

from agent.answering.reasoner import Decision, Situation, ending, note, quote
from agent.language.translator import Translator
from agent.language.wording import uncited
from agent.records import FINAL_ANSWER, NOT_COVERED, SEARCH_WEB

RESULTS_QUOTED = 3


class WebQuoteReasoner:
    def decide(self, situation: Situation) -> Decision:
        say = Translator(situation.question, "quotes")
        search = next(step for step in situation.steps if step.action == SEARCH_WEB)
        if search.status != "done":
            return Decision(say("web_failed"), NOT_COVERED, say("web_unavailable"))
        results = [source for source in situation.sources if source.kind == "web" and source.text.strip()]
        if not results:
            return Decision(say("web_empty"), NOT_COVERED, say("web_nothing"))
        quotes = [f"{uncited(' '.join(source.text.split()))} [{source.n}]" for source in results[:RESULTS_QUOTED]]
        return ending(say("web_found"), FINAL_ANSWER, note(say("from_web")), *map(quote, quotes))
