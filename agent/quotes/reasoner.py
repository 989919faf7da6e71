"""Quote mode: rules drive the loop, and the answer is the handbook's own sentences."""

from collections.abc import Iterator

from agent.handbook import Handbook
from agent.quotes.choose import Candidate, Question, best_candidate, quote
from agent.quotes.follow_up import earlier_topic, standalone
from agent.quotes.key_words import key_words
from agent.reasoners.base import Decision, Situation
from agent.records import FINAL_ANSWER, NOT_COVERED, SEARCH_HANDBOOK
from rag.tokens import term

NOT_FOUND = "I could not find this in the handbook. Try other words, or ask HR."
NOT_SEARCHED = "The handbook was not searched, so I cannot say what it holds on this. Please ask again."
WORDS_SHOWN = 6


class QuoteReasoner:
    """Never searches the web. It can also finish a run that a chat model began."""

    def __init__(self, handbook: Handbook) -> None:
        self._handbook = handbook

    def decide(self, situation: Situation) -> Decision:
        rarity = self._handbook.load().rarity
        topic = earlier_topic(situation.question, situation.history)
        question = Question(situation.question, key_words(situation.question, rarity), key_words(topic, rarity))
        best = best_candidate(question, [source for source in situation.sources if source.kind == "handbook"])
        if best and best.answers:
            return Decision(_why_it_answers(best), FINAL_ANSWER, quote(question, best.source))

        searches = [step for step in situation.steps if step.action == SEARCH_HANDBOOK and step.status != "mistake"]
        if not situation.must_answer and SEARCH_HANDBOOK in situation.tools:
            tried = [step.input.casefold().split() for step in searches]
            for thought, query in self._searches(question, situation):
                if query.casefold().split() not in tried:
                    return Decision(thought, SEARCH_HANDBOOK, query)
        if not any(step.status == "done" for step in searches):
            return Decision("No search of the handbook was completed, so I cannot quote it.", NOT_COVERED, NOT_SEARCHED)
        return Decision(_why_none_answers(best), NOT_COVERED, NOT_FOUND)

    def _searches(self, question: Question, situation: Situation) -> Iterator[tuple[str, str]]:
        """The thought and the query of each search worth making, in order."""
        rarity = self._handbook.load().rarity
        absent = [key for key in (*question.keys, *question.topic) if not rarity(key.stem)]
        others = list(dict.fromkeys(other for key in absent for other in key.alike if rarity(term(other))))
        adding = f" I add {_listed(others)}, as the handbook words it differently." if others else ""
        query = " ".join([standalone(question.text, situation.history), *others])
        if question.topic:
            topic = _listed([key.word for key in question.topic])
            yield f"This follows on from an earlier question, so I search with its words too: {topic}.{adding}", query
            if question.keys:
                yield "No passage joins this to the earlier topic, so I search for it alone.", question.text
        else:
            subject = [key.word for key in question.keys if not key.framing]
            yield f"I will look in the handbook for {_listed(subject) or 'the words of the question'}.{adding}", query


def _why_it_answers(best: Candidate) -> str:
    lacking = f", though not {_listed(best.missing, 'or')}" if best.missing else ""
    matching = _listed(best.found) or "the question's words"
    return f"The section “{best.source.heading}” matches {matching}{lacking}, so I quote it."


def _why_none_answers(nearest: Candidate | None) -> str:
    if nearest is None:
        return "No passage shares a key word with the question, so I will not guess."
    lack = f"does not mention {_listed(nearest.missing, 'or')}" if nearest.missing else "matches too little of it"
    return f"The section nearest to the question, “{nearest.source.heading}”, {lack}, so I will not guess."


def _listed(words: list[str], joiner: str = "and") -> str:
    quoted = [f"“{word}”" for word in words[:WORDS_SHOWN]]
    return f"{', '.join(quoted[:-1])} {joiner} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)
