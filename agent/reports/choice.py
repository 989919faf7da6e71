"""Choose the rules that a topic has room for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import inf

from agent.language.figures import figures
from agent.language.sentences import LEANS_BACK
from agent.language.stance import stances_in
from agent.language.wording import title
from agent.reports.headings import stems_of
from agent.reports.outline import BriefingTopic
from agent.reports.rules import QuotableRule
from rag.addresses import without_addresses
from rag.language import is_english
from rag.models import LocalModels
from rag.tokens import words

LONGEST_LIST = 100  # words; one this short is given whole even where it overruns
MOST_RERANKED = 12
RERANKER_SCALE = 3  # its scores span some 20 points, and the others 5
SAME_SECTION = 0.5  # against a rule, for each rule that its section has given
# How far below the best a rule may be. A topic that was asked for by name has no questions to tell rules apart.
WORTH_QUOTING_USUAL, WORTH_QUOTING = 1, 3


def length(text: str) -> int:
    return len(words(text))


def fit(rules: Sequence[QuotableRule], room: int) -> bool:
    """`room` is in words. A source is named twice: above its rules, and in the list of sources."""
    sources = {rule.source.n: rule.source for rule in rules}.values()
    named = sum(length(f"{source.n} {source.heading} {source.file}") for source in sources)
    labels = sum(map(length, {title(source.heading) for source in sources}))
    return sum(length(rule.text) + 1 for rule in rules) + named + labels <= room


def choose(rules: Sequence[QuotableRule], topic: BriefingTopic, room: int, models: LocalModels) -> list[QuotableRule]:
    """The best for each of the topic's questions, then the next best. They are given in the handbook's order."""
    leading = _leading(rules)
    rankings = [_scores(rules, topic, asked, amount, models) for asked, amount in topic.questions.items()]
    # A topic's bare name is a poor question, so it picks only where there is no other.
    asking = rankings if topic.is_usual else rankings[1:] or rankings
    firsts = [max(scores, key=scores.__getitem__) for scores in asking]
    asked_for = set(firsts)
    if not topic.is_usual:  # a broad topic is covered broadly: the best of each section
        ranked = sorted(rankings[0], key=rankings[0].__getitem__)
        firsts += {rules[place].source.heading: place for place in ranked}.values()
    chosen = {firsts[0]: _shortened(rules[firsts[0]], max(room, LONGEST_LIST))}
    # How far each rule is below the best, for the question that it suits most.
    below = {place: min(max(each.values()) - each.get(place, -inf) for each in rankings) for place in range(len(rules))}
    most = WORTH_QUOTING_USUAL if topic.is_usual else WORTH_QUOTING
    waiting = [place for place, gap in below.items() if (gap <= most or place in firsts) and place not in chosen]

    def can_stand(place: int) -> bool:
        """From the middle of a paragraph, a sentence may be half of an example."""
        return place in firsts or place in leading or not rules[place].place or place - 1 in chosen

    while ready := list(filter(can_stand, waiting)):
        given = Counter(rule.source.heading for rule in chosen.values())
        urgent = [i for i in ready if i in asked_for] or [i for i in ready if i in firsts] or ready
        best = min(urgent, key=lambda i: below[i] + SAME_SECTION * given[rules[i].source.heading])
        waiting.remove(best)
        if fit([*chosen.values(), rules[best]], room):
            chosen[best] = rules[best]
    return [chosen[place] for place in sorted(chosen)]


def _shortened(rule: QuotableRule, room: int) -> QuotableRule:
    while rule.lines[2:] and not fit([rule], room):
        rule = replace(rule, lines=rule.lines[:-1], cited=rule.cited[:-1], is_cut=True)
    return rule


def _scores(
    rules: Sequence[QuotableRule], topic: BriefingTopic, question: str, wants_amount: bool, models: LocalModels
) -> dict[int, float]:
    """By place. The reranker needs a whole question, and reads only the likeliest."""
    leading = _leading(rules)
    scores = {
        place: _score(rule, topic, question) + wants_amount * (_has_amount(rule.text) + 0.5 * (place in leading))
        for place, rule in enumerate(rules)
    }
    likeliest = sorted(scores, key=lambda place: -scores[place])[:MOST_RERANKED]
    texts = [f"{title(rules[place].source.heading)}\n{without_addresses(rules[place].text)}" for place in likeliest]
    if question not in topic.names and is_english(texts[0]) and (reranker := models.reranker()):
        read = reranker.scores(question, texts)
        return {
            place: scores[place] + float(each) / RERANKER_SCALE for place, each in zip(likeliest, read, strict=True)
        }
    return scores


def _leading(rules: Sequence[QuotableRule]) -> set[int]:
    """A section's first rule with an amount is mostly its main one, and later ones are details."""
    backwards = reversed(list(enumerate(rules)))
    return set({rule.source.heading: place for place, rule in backwards if _has_amount(rule.text)}.values())


def _score(rule: QuotableRule, topic: BriefingTopic, question: str) -> float:
    """A rule says what may or must be done, is on the topic, is short, and does not just point elsewhere."""
    stems, asked = stems_of(rule.text), stems_of(question)
    return (
        0.5 * bool(stances_in(rule.text)[0])
        + 0.5 * topic.share_of(title(rule.source.heading))
        - bool(LEANS_BACK.match(rule.text))
        + 0.5 * any(stems_of(name) <= stems for name in topic.names)
        + 3 * len(asked & stems) / max(len(asked), 4)
        - length(rule.text) / LONGEST_LIST
        - (without_addresses(rule.text) != rule.text and not _has_amount(rule.text))
    )


@lru_cache(maxsize=1000)
def _has_amount(text: str) -> bool:
    return any(not each.vague and each.kind not in ("count", "ordinal", "date") for each in figures(text))
