"""The clause finder as the reasoner: code drives the loop, and the answer is the handbook's own sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import zip_longest

from agent.answering.finder.question import PlannedSearch, Question, questions_in, searches_for, topics_so_far
from agent.answering.finder.quoting import as_text, best_sentences, cuts_a_list, variants_of
from agent.answering.finder.scorer import SURE, Assessment, Scorer, better_reading
from agent.answering.reasoner import Decision, Situation, concluding, note, quote
from agent.checking.verifier import quoted_claims
from agent.language.sentences import source_sentences, split
from agent.language.translator import Translator
from agent.language.wording import title, uncited
from agent.records import (
    CALCULATE,
    FINAL_ANSWER,
    NOT_COVERED,
    READ_SECTION,
    SEARCH_HANDBOOK,
    SEARCH_WEB,
    SMALL_TALK,
    AnswerPart,
    Claim,
)
from agent.tools.calculator import is_sum
from agent.tools.handbook import HandbookTools, queries_in
from rag.tokens import terms

PART_CHARS = 590  # of the marked sentences for one question, which leaves room for the citation
LEAST_FOR_AN_OFFICE = 280  # with many offices the answer grows, so that no rule is cut short
MOST_SHOWN = 3  # sections, cited or offered
QUESTION_SHOWN = 120  # characters
LONGEST_HEADING = 120  # characters
WEB_RESULTS_QUOTED = 3

OPENINGS = ("what is", "what's", "what’s", "whats", "how much is", "calculate", "compute", "work out", "คำนวณ", "คิด")
THAI_EQUALS, THAI_ASKS = "เท่ากับ", "เท่า"  # Thai asks at the end
SPOKEN_SIGNS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
SPOKEN_SIGNS |= {"บวก": "+", "ลบ": "-", "คูณ": "*", "หาร": "/"}


@dataclass
class Result:
    """How far one of a message's questions has got."""

    question: Question
    assessment: Assessment | None
    query: str  # the first that was searched for it; empty until then
    next_search: PlannedSearch | None

    @property
    def answer(self) -> Assessment | None:
        return self.assessment if self.assessment and self.assessment.probability else None


class ClauseFinder:
    """For one run. It never searches the web."""

    def __init__(self, tools: HandbookTools) -> None:
        self._tools, corpus = tools, tools.handbook.corpus
        self.scorer = Scorer(corpus)
        # Each step asks again.
        self._questions_in = cache(partial(questions_in, corpus=corpus))
        self._searches_for = cache(lambda *readings: searches_for(readings, corpus.index()))
        self._best = cache(lambda asked, queries: self.scorer.best(asked, [tools.found(each).hits for each in queries]))

    def __call__(self, situation: Situation) -> Decision:
        say, people = Translator(situation.question, "quotes"), Translator(situation.question, "people")
        if decision := _calculation(situation, say) or _whole_sections(situation, self._tools):
            return decision
        results = self._results(situation)
        # Every question gets its first search before any gets a second.
        waiting = [each for each in results if not each.query] or [each for each in results if each.next_search]
        if waiting and not situation.must_answer:
            queries = [each.next_search.query for each in waiting if each.next_search]
            return Decision(_why_search(waiting, say), SEARCH_HANDBOOK, "\n".join(queries))
        if situation.interpretation.sure and all(each.assessment and each.assessment.is_vague for each in results):
            return Decision(people("think_route_answers"), NOT_COVERED)
        if situation.interpretation.sure and "?" not in situation.asked:
            for each in results:  # an account of harm is near many a rule that it does not ask about
                if each.answer and each.answer.probability < SURE:
                    each.assessment = replace(each.answer, probability=0.0)
        decision = self._conclusion(results, situation, say)
        if situation.interpretation.kind == "report" and decision.action == NOT_COVERED:
            # One search for several topics may find nothing, which does not show that the handbook is silent.
            return Decision(people("think_too_broad"), SMALL_TALK, people("too_broad"))
        if situation.interpretation.kind == "record":
            return decision.saying(AnswerPart(kind="note", text=people("no_records"), role="aside"), *decision.answer)
        return decision

    def questions(self, situation: Situation) -> list[list[Question]]:
        """Return the readings of each thing that the message asks."""
        return self._questions_in(situation.asked, tuple(topics_so_far(situation.history)))

    def _results(self, situation: Situation) -> list[Result]:
        searches = (step.input for step in situation.steps if step.action == SEARCH_HANDBOOK)
        tried, results = {query for text in searches for query in queries_in(text)}, []
        for readings in self.questions(situation):
            plan = self._searches_for(*readings)
            done = [search for search in plan if search.query in tried]
            queries = {each.question: tuple(s.query for s in done if s.question == each.question) for each in done}
            best = better_reading([each for question in queries if (each := self._best(question, queries[question]))])
            waiting = next((each for each in plan if each not in done and _is_worth_making(each, best)), None)
            question = best.question if best else readings[0]
            results.append(Result(question, best, queries.get(question, ("",))[0], waiting))
        return results

    def _conclusion(self, results: Sequence[Result], situation: Situation, say: Translator) -> Decision:
        parts: list[AnswerPart] = []
        claims: list[Claim] = []
        for result in results:
            if result.answer:
                quoted, own_claims = self._quote(result.answer, result.query, situation, say)
                parts, claims = parts + quoted, claims + [each for each in own_claims if each not in claims]
            elif any(each.answer for each in results):
                asked = uncited(result.question.typed[:QUESTION_SHOWN])
                parts.append(concluding(say("part_not_found", part=asked)))
                situation.unanswered[parts[-1]] = asked
        # Those for a question that has no answer come first.
        near = [each.assessment.near for each in sorted(results, key=lambda each: bool(each.answer)) if each.assessment]
        cited = {claim.source for claim in claims}
        offered = (self._tools.section_of(passage) for rank in zip_longest(*near) for passage in rank if passage)
        numbers = dict.fromkeys(situation.number(section).n for section in offered)
        suggested = [n for n in numbers if n not in cited][: max(MOST_SHOWN - len(cited), len(results) - 1)]
        thought = " ".join(dict.fromkeys(_why(each.assessment, say) for each in results))
        if not claims:
            # Failing to find something never shows that the handbook lacks it, so that is not what is said.
            return Decision(thought, NOT_COVERED, say("not_clear" if suggested else "not_found"), suggested=suggested)
        return Decision(thought, FINAL_ANSWER, claims=claims, suggested=suggested).saying(*dict.fromkeys(parts))

    def _quote(
        self, answer: Assessment, query: str, situation: Situation, say: Translator
    ) -> tuple[list[AnswerPart], list[Claim]]:
        """The rule as each office has it, and last as it stands for everyone."""
        rules = variants_of(answer, query, self._tools.handbook, self.scorer)
        parts, claims, is_cut = [], [], False
        if sum(bool(name) for name, _ in rules) > 1:
            parts.append(AnswerPart(kind="note", text=say("depends"), role="by_group"))
        for name, rule in rules:
            section = situation.number(self._tools.section_of(rule.passage))
            found, room = split(section.text), max(PART_CHARS // len(rules), LEAST_FOR_AN_OFFICE)
            if cuts_a_list(found, chosen := best_sentences(rule, section, room)):
                chosen = best_sentences(rule, section, room - len(say("list_goes_on")) - 2)
                is_cut = is_cut or cuts_a_list(found, chosen)
            sentences = [found[i].text for i in chosen]
            section.mark(*sentences)
            label = uncited(name) or (say("general") if len(rules) > 1 else "")
            text = f"{as_text(found, chosen)} [{section.n}]"
            parts.append(AnswerPart(kind="quote", label=label and f"{label}:", text=text))
            claims += quoted_claims(section, sentences)
        return [*parts, *([note(say("list_goes_on"))] if is_cut else [])], claims


def _calculation(situation: Situation, say: Translator) -> Decision | None:
    if not (asked := arithmetic(situation.asked)):
        return None
    step = next((step for step in situation.steps if step.action == CALCULATE and step.input == asked), None)
    if step is None:
        return Decision(say("calculate"), CALCULATE, asked)
    if step.status == "done":
        return Decision(say("calculated"), FINAL_ANSWER).saying(AnswerPart(kind="working", text=step.observation))
    return Decision(say("not_calculable"), NOT_COVERED, say("no_result", cause=step.observation))


def _is_worth_making(search: PlannedSearch, best: Assessment | None) -> bool:
    if not best:
        return True
    is_other_reading = search.question.topic != best.question.topic
    if not best.probability:  # a judge's search already knows other words for a thing
        return is_other_reading or not best.is_judged
    return is_other_reading and (best.probability < SURE or not best.names_its_section)


def _why_search(waiting: Sequence[Result], say: Translator) -> str:
    first = waiting[0]
    thought = say(first.next_search.thought) if first.next_search else ""
    if not first.query:
        return say("search_parts", count=len(waiting)) if len(waiting) > 1 else thought
    learned = "nothing_yet" if not first.assessment else "possible" if first.answer else "unsettled"
    return f"{thought} {say(learned, section=title(first.assessment.passage.heading) if first.assessment else '')}"


def _why(assessment: Assessment | None, say: Translator) -> str:
    if assessment is None:
        return say("no_passage")
    thought = "read" if assessment.probability else "unread" if assessment.near else "far"
    return say(thought, section=title(assessment.passage.heading), chance=min(assessment.probability, 0.99))


def arithmetic(question: str) -> str:
    """The sum to work out, if the question is nothing else."""
    text = " ".join(question.lower().split())
    for opening in OPENINGS:
        before, found, after = text.partition(opening)
        text = after if found and not terms(before) else text
    before, found, after = text.replace(THAI_EQUALS, THAI_ASKS).partition(THAI_ASKS)
    if found and set(terms(after)) <= {THAI_ASKS, "ไร", "ไหร่"}:
        text = before.removesuffix("ได้").removesuffix("เป็น")
    for spoken, sign in SPOKEN_SIGNS.items():
        text = text.replace(spoken, sign)
    text = text.lstrip(": ").rstrip("?=. ")
    return text if is_sum(text) else ""


def _whole_sections(situation: Situation, tools: HandbookTools) -> Decision | None:
    """A message that is just a heading, such as "Employee benefits", gets all that stands under it."""
    topic = situation.asked.strip(" ?.")
    if len(topic) > LONGEST_HEADING or not (named := tools.sections_named(topic)):
        return None
    say = Translator(topic, "report")
    if not situation.steps:
        return Decision(say("think_read", topic=topic), READ_SECTION, topic)
    sections = [situation.sources[match.n - 1] for match in situation.steps[0].matches]
    parts, claims = [], []
    for section in sections:
        name = " – ".join(filter(None, [section.label, title(section.heading) if len(sections) > 1 else ""]))
        lines = [f"**{uncited(name)}**"] if name else []
        parts.append(quote("\n".join([*lines, f"{uncited(section.plain)} [{section.n}]"])))
        claims += quoted_claims(section, source_sentences(section.text))
    unread = [each.heading for each in sections if each.is_excerpt] + [each.heading for each in named[len(sections) :]]
    if unread:
        parts.append(note(uncited(say("more", headings="; ".join(map(title, unread))))))
    return Decision(say("think_all", topic=topic), FINAL_ANSWER, claims=claims).saying(*parts)


def quote_the_web(situation: Situation) -> Decision:
    """The reasoner after a web search that the asker agreed to: it gives the top results as they are."""
    say = Translator(situation.question, "quotes")
    if next(step for step in situation.steps if step.action == SEARCH_WEB).status != "done":
        return Decision(say("web_failed"), NOT_COVERED, say("web_unavailable"))
    if not (results := [source for source in situation.sources if source.kind == "web" and source.text.strip()]):
        return Decision(say("web_empty"), NOT_COVERED, say("web_nothing"))
    quotes = [quote(f"{uncited(' '.join(each.text.split()))} [{each.n}]") for each in results[:WEB_RESULTS_QUOTED]]
    return Decision(say("web_found"), FINAL_ANSWER).saying(note(say("from_web")), *quotes)
