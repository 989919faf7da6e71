"""What code can tell of two rules: whether they differ, and how far they are about the same matter."""

from collections.abc import Callable
from dataclasses import dataclass

from agent.conflicts.disagreement import Disagreement
from agent.conflicts.groups import apart
from agent.conflicts.rules import Rule
from agent.conflicts.stance import opposed
from agent.figures import Figure

Rarity = Callable[[str], float]


@dataclass(frozen=True)
class Pair:
    one: Rule
    other: Rule
    figures: tuple[Figure, Figure] | None
    said: tuple[str, str]
    cover: tuple[float, float]  # how much of each rule's matter the other has

    @property
    def disagreement(self) -> Disagreement:
        form = (
            "One says {} and the other {}." if self.figures else "One says that it is {} and the other that it is {}."
        )
        one, other = self.one, self.other
        return Disagreement(one.passage, other.passage, one.quote, other.quote, form.format(*self.said))


def compare(one: Rule, other: Rule, rarity: Rarity, home: frozenset[str]) -> Pair | None:
    if not (one.words | one.topic) & (other.words | other.topic):
        return None
    if one.passage.label != other.passage.label or apart(one.groups, other.groups, home):
        return None
    figures = _differing(one, other)
    said = (figures[0].text, figures[1].text) if figures else opposed(one.stances, other.stances)
    return Pair(one, other, figures, said, (_cover(one, other, rarity), _cover(other, one, rarity))) if said else None


def _differing(one: Rule, other: Rule) -> tuple[Figure, Figure] | None:
    mine = [a for a in one.figures if not any(a.same_as(b) for b in other.figures)]
    theirs = [b for b in other.figures if not any(b.same_as(a) for a in one.figures)]
    pairs = [(a, b) for a in mine for b in theirs if a.comparable_to(b)]
    return max(pairs, key=lambda pair: pair[0].unit == pair[1].unit, default=None)


def _cover(rule: Rule, by: Rule, rarity: Rarity) -> float:
    weights = {word: 1 + rarity(word) for word in rule.words or rule.topic}
    shares = (w * (1 if word in by.words | by.topic else 0.5 * (word in by.context)) for word, w in weights.items())
    return sum(shares) / (sum(weights.values()) or 1)
