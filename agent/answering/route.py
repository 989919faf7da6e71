"""Where to turn, for an account of harm: the handbook's section on it, and the words around that."""

import json
from collections.abc import Generator
from dataclasses import replace
from itertools import chain
from typing import Literal
from weakref import WeakKeyDictionary

from agent.answering.reasoner import Situation
from agent.events import Concluded, Event, Routed
from agent.handbook.handbook import Handbook
from agent.handbook.sections import section_around
from agent.language.sentences import source_sentences
from agent.language.translator import Translator, phrases
from agent.language.wording import title, uncited
from agent.records import FIND_ROUTE, AnswerPart, Concern, Match, Step, cited_numbers, written
from agent.settings import Settings
from agent.tools.handbook import HandbookTools
from rag.documents import Passage
from rag.language import is_english, language_of
from rag.tokens import terms

RouteKind = Literal["reporting", "support"]
ROUTE_FOR: dict[Concern, RouteKind] = {"harassment": "reporting", "violence": "reporting", "self_harm": "support"}
CANDIDATES = 4  # for each query
PASSAGES_SAMPLED = 20
# Any grievance procedure will do for a complaint, but a list of perks is no support.
LEAST_SCORE: dict[RouteKind, float] = {"reporting": -2.0, "support": -1.0}
LONGEST_QUOTED = 1500  # characters; the rest of a longer section opens below

_chosen: WeakKeyDictionary[Handbook, dict[RouteKind, Passage | None]] = WeakKeyDictionary()


def section_key(passage: Passage) -> str:
    """How a setting names a section."""
    return json.dumps([passage.file, passage.heading], ensure_ascii=False)


def route_passage(kind: RouteKind, handbook: Handbook, confirmed: str = "") -> Passage | None:
    """Return the section that HR confirmed, if this handbook has it, or else the app's own choice."""
    if confirmed and (passages := handbook.still_in_force(handbook.corpus.section(*json.loads(confirmed)))):
        chosen = route_passage(kind, handbook) if len(passages) > 1 else None
        return chosen if chosen in passages else passages[0]
    known = _chosen.setdefault(handbook, {})
    if kind not in known and handbook.corpus.status().ready:  # a choice made while the models download is made again
        known[kind] = _likeliest(kind, handbook)
    return known[kind] if kind in known else _likeliest(kind, handbook)


def _likeliest(kind: RouteKind, handbook: Handbook) -> Passage | None:
    """Return the passage that most seems to say where to turn."""
    sample = handbook.passages[:: len(handbook.passages) // PASSAGES_SAMPLED + 1]
    languages = dict.fromkeys(["en", *(language_of(passage.text) for passage in sample)])
    listed = (phrases(language).get("route_queries", {}).get(kind, "") for language in languages)
    queries = [query for lines in listed for query in lines.splitlines()]
    if not (found := [(query, hit.passage) for query in queries for hit in handbook.search(query, CANDIDATES)]):
        return None
    judge, passages = handbook.models.judge(), list(dict.fromkeys(passage for _, passage in found))
    if judge and all(is_english(passage.text) for passage in passages):
        scores = judge.scores(queries[0], [passage.with_heading for passage in passages])
        return passages[scores.argmax()] if scores.max() >= LEAST_SCORE[kind] else None
    # No model can read them, so a title with all of a query's words is best, and next a sentence with them.
    titled = (passage for query, passage in found if _has_words(title(passage.heading), query))
    worded = (each for query, each in found if any(_has_words(text, query) for text in source_sentences(each.text)))
    return next(chain(titled, worded), None)


def _has_words(text: str, query: str) -> bool:
    return set(terms(query)) <= set(terms(text))


def show_route(
    concern: Concern, is_sure: bool, situation: Situation, tools: HandbookTools, settings: Settings
) -> Generator[Event, None, None]:
    """Look the route up as a step, and put it where the answer will follow. No chat model is asked."""
    say, kind = Translator(situation.question, "people"), ROUTE_FOR[concern]
    step = Step(kind="route", thought=say("think_route"), by="rules", action=FIND_ROUTE, input=kind)
    yield situation.begin(step)
    quoted = ""
    if passage := route_passage(kind, tools.handbook, getattr(settings, f"{kind}_section")):
        source = situation.number(tools.section_of(passage))
        quoted = f"{uncited(section_around(passage, tools.handbook, LONGEST_QUOTED).text)} [{source.n}]"
        step.matches = [Match(n=source.n)]
    yield situation.finish(step, passage.heading if passage else say("no_route"))

    own_reply = uncited(settings.own_replies[concern])
    if is_sure:
        # HR's words may be in another language than the writer's. The emergency line is never HR's to remove.
        is_understood = own_reply and language_of(own_reply) == language_of(situation.question)
        opening = ["" if is_understood else say(f"sorry_{concern}"), say(f"emergency_{concern}"), own_reply]
    else:
        opening = [say("if_struggling" if kind == "support" else "if_mistreated")]
    opening.append(say("route") if quoted else "" if own_reply or not is_sure else say("no_route"))
    parts = [AnswerPart(kind="note", text=" ".join(filter(None, opening)), role="route")]
    parts += [AnswerPart(kind="quote", text=quoted, role="route")] if quoted else []
    if situation.hr_contact:
        parts.append(AnswerPart(kind="note", label=say("contact"), text=situation.hr_contact, role="route"))
    situation.route = [*parts, AnswerPart(kind="note", text=say("not_a_report"), role="route")]
    yield Routed(situation.route)


def under_route(conclusion: Concluded, situation: Situation, is_sure: bool, has_own_reply: bool) -> Concluded:
    """Put the route above the answer. An account that asks nothing more is answered by the route alone."""
    if not situation.route:
        return conclusion
    route = cited_numbers(written(situation.route))
    outcome, parts = conclusion.outcome, conclusion.parts
    is_quoted = not any(part.role == "draft" for part in parts) and outcome != "unverified"
    repeats_route = conclusion.claims and set(cited_numbers(conclusion.answer)) <= set(route)
    is_declined_account = is_sure and outcome == "not_covered"
    if is_quoted and (repeats_route or (is_declined_account and "?" not in situation.question)):
        parts = [part for part in parts if part.role == "unavailable"]
    if is_declined_account and (route or has_own_reply) and all(c.verdict == "supported" for c in conclusion.claims):
        outcome = "answered"
    parts = [*situation.route, *(part for part in parts if part.text)]
    suggested = [n for n in conclusion.suggested if n not in route]
    return replace(conclusion, outcome=outcome, parts=parts, suggested=suggested)
