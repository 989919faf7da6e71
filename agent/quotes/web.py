"""Quote mode's "Search the web" button: one search that the user asked for, and its top results as they are."""

from agent.quotes.choose import cite
from agent.quotes.follow_up import standalone
from agent.reasoners.base import Decision, Situation
from agent.records import FINAL_ANSWER, NOT_COVERED, SEARCH_WEB

RESULTS_QUOTED = 3


class WebQuoteReasoner:
    def decide(self, situation: Situation) -> Decision:
        search = next((step for step in situation.steps if step.action == SEARCH_WEB), None)
        if search is None:
            if SEARCH_WEB not in situation.tools:
                return Decision(
                    "Web search is turned off.", NOT_COVERED, "Web search is off. Turn it on, and try again."
                )
            if situation.must_answer:
                return Decision(situation.must_answer, NOT_COVERED, "The web was not searched. Please try again.")
            query = standalone(situation.question, situation.history)
            return Decision("You asked for a web search, so I look outside the handbook.", SEARCH_WEB, query)
        if search.status != "done":
            reply = "The web was unavailable, so I could not look this up. Try again later."
            return Decision("The web search failed, so there is nothing to quote.", NOT_COVERED, reply)
        results = [source for source in situation.sources if source.kind == "web" and source.text.strip()]
        if not results:
            reply = "The web search found nothing on this. Try other words."
            return Decision("The web search gave no results to quote.", NOT_COVERED, reply)
        quotes = [cite(" ".join(source.text.split()), source) for source in results[:RESULTS_QUOTED]]
        answer = "\n\n".join(["From the web, not company policy:", *quotes])
        return Decision("The web search gave results. I quote the first ones, unchecked.", FINAL_ANSWER, answer)
