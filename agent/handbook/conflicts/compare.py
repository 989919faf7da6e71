"""Whether two rules differ, and whether they are about the same matter: by their words, then by the local models."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from agent.handbook.conflicts.rules import Amount, Rule, beside, same
from agent.language.figures import Figure
from agent.language.groups import apart
from agent.language.wording import wording
from agent.prompts.reader import ENTAILED, ENTAILED_REPLIES
from rag.documents import Passage
from rag.language import is_english
from rag.models import LocalModels

Weight = Callable[[str], float]
FEW_WORDS = 2  # a sentence with no more than these takes its matter from its heading
IN_ONE_DOCUMENT = 0.85  # the least cover for two sentences of the same file
IN_CONTEXT = 0.5  # what a word counts for when the other has it only elsewhere in its passage

# Shares of a rule's words that the other has too.
ALL, MOST, HALF, MUCH, SOME = 0.95, 0.75, 0.5, 0.4, 0.15
# Cosines of the two sentences, and the reading model's chances.
RELATED, CLOSE, NEAR_COPY = 0.5, 0.65, 0.85
SURE, LIKELY = 0.85, 0.4
SIDES = {"at most": -1, "under": -1, "at least": 1, "over": 1}
OPPOSITES = [("paid", "unpaid"), ("required", "optional"), ("reimbursed", "not reimbursed")]
OPPOSITES += [("eligible", "not eligible"), ("allowed", "forbidden"), ("required", "forbidden")]


@dataclass(frozen=True)
class Disagreement:
    """Two passages that disagree, and where."""

    first: Passage
    second: Passage
    first_quote: str  # a sentence or row, exactly as the passage has it
    second_quote: str
    how: str | Callable[[], str]  # they differ; a function where that is slow to tell, as few are ever shown

    @property
    def note(self) -> str:
        return self.how() if callable(self.how) else self.how

    @property
    def key(self) -> str:
        """The same in either order, wherever the two sentences stand and however they are formatted."""
        quotes = sorted(wording(quote) for quote in (self.first_quote, self.second_quote))
        return hashlib.sha256("\n".join(quotes).encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class Pair:
    one: Rule
    other: Rule
    figures: tuple[Figure, Figure] | None  # those that stand in each other's place
    stances: tuple[str, str] | None  # those that are opposed
    differs: bool
    cover: tuple[float, float]  # how much of each rule's matter the other has
    same_role: bool = False  # both figures are a notice period, say, or both an allowance
    measures: bool = False  # one's figure is an amount of the very thing that the other is about

    @property
    def turned(self) -> "Pair":
        figures = (self.figures[1], self.figures[0]) if self.figures else None
        stances = (self.stances[1], self.stances[0]) if self.stances else None
        return replace(self, one=self.other, other=self.one, figures=figures, stances=stances, cover=self.cover[::-1])

    @property
    def texts(self) -> tuple[str, str]:
        return min(self.one.text, self.other.text), max(self.one.text, self.other.text)

    @property
    def replaces(self) -> bool:
        """One names the other's figure as the one that it does away with."""
        if not self.figures:
            return False
        sides = ((self.one.former, self.figures[1]), (self.other.former, self.figures[0]))
        return any(old.value == figure.value for former, figure in sides for old in former)

    @cached_property
    def likeness(self) -> float:
        """For ranking only. A long clause is little worse a match for saying more."""
        one, other = self.one, self.other
        headed = any(a.topic and a.topic <= b.words for a, b in ((one, other), (other, one)))
        fit = _fit(self.same_role, self.figures) if self.figures else 0
        return max(self.cover) + min(self.cover) / 2 + self.replaces + fit + 0.2 * headed + 0.3 * self.measures

    def can_replace(self, pair: "Pair") -> bool:
        """Whether both pairs are about the same part of their first rule."""
        return self.figures[0] == pair.figures[0] if self.figures and pair.figures else self.figures == pair.figures

    @property
    def note(self) -> str:
        if self.figures:
            return f"One says {self.figures[0].text} and the other {self.figures[1].text}."
        return "One says that it is {} and the other that it is {}.".format(*self.stances or ())

    @property
    def disagreement(self) -> Disagreement:
        one, other = self.one.sentence, self.other.sentence
        return Disagreement(one.passage, other.passage, one.quote, other.quote, self.note)


def compare(one: Rule, other: Rule, weight: Weight, home: frozenset[str]) -> Pair | None:
    """Nothing for rules that are for different cases, or that have nothing to agree or differ on."""
    if _for_other_cases(one, other, home):
        return None
    stances = _opposed(one.stances, other.stances)
    places = [(a, b, figures) for a in one.amounts for b in other.amounts if (figures := beside(a, b))]
    if not (places or stances or one.stances & other.stances):
        return None
    cover = (_cover(one, other, weight), _cover(other, one, weight))
    if _in_one_document(one, other) and (max(cover) < IN_ONE_DOCUMENT or min(cover) < IN_ONE_DOCUMENT / 2):
        return None
    mine, theirs = _unmatched(one, other), _unmatched(other, one)
    if differing := [(a, b, figures) for a, b, figures in places if a in mine and b in theirs]:
        a, b, figures = max(differing, key=lambda place: _place_fit(*place))
        if _other_tier(one, other, a, b) or stances in (("paid", "unpaid"), ("unpaid", "paid")):
            return None
        if a.figure.kind in ("date", "weekday") and one.years and other.years and one.years != other.years:
            return None
        return Pair(one, other, figures, None, True, cover, a.role == b.role, _measures(a, other) or _measures(b, one))
    if any(same(a, b) and _opposite_sides(a, b) for a, b, _ in places):
        return None
    # With a figure that only one has, "may not" draws a limit and forbids nothing that the other allows.
    if stances and (not (mine or theirs) or ("unpaid" in stances and not (mine and theirs))):
        return Pair(one, other, None, stances, True, cover)
    if agreeing := [place for place in places if same(place[0], place[1])]:
        a, b, figures = agreeing[0]
        return Pair(one, other, figures, None, False, cover, a.role == b.role, _measures(a, other) or _measures(b, one))
    return Pair(one, other, None, None, False, cover) if one.stances & other.stances else None


def _opposed(one: frozenset[str], other: frozenset[str]) -> tuple[str, str] | None:
    """A sentence that takes both sides draws a line between cases, and opposes neither."""
    mine, theirs = one - other, other - one
    return next((way for pair in OPPOSITES for way in (pair, pair[::-1]) if way[0] in mine and way[1] in theirs), None)


def _for_other_cases(one: Rule, other: Rule, home: frozenset[str]) -> bool:
    if one.passage.label != other.passage.label or apart(one.groups, other.groups, home):
        return True
    if one.row and other.row and one.row != other.row:
        return True
    if one.leans_on_heading and other.leans_on_heading and one.topic and other.topic and not one.topic & other.topic:
        return True
    # A word of its heading that a sentence repeats is its subject: "Final warning", then "A final warning lapses…".
    own = [a.words & a.topic - b.words - b.topic for a, b in ((one, other), (other, one))]
    if not _in_one_document(one, other):
        return all(own)
    if any(own) or one.row or other.row or one.topic == other.topic:
        return True
    like_headings = one.topic & other.topic and one.topic - other.topic and other.topic - one.topic
    return bool(like_headings) or not one.words & other.words & (one.topic | other.topic)


def _in_one_document(one: Rule, other: Rule) -> bool:
    """What one document says in two like ways is nearly always a distinction, unless it amends itself."""
    return one.passage.file == other.passage.file and not (one.amends or other.amends)


def _unmatched(rule: Rule, other: Rule) -> list[Amount]:
    return [a for a in rule.amounts if not any(same(a, b) and beside(a, b) for b in other.amounts)]


def _other_tier(one: Rule, other: Rule, a: Amount, b: Amount) -> bool:
    """Whether a condition differs too, as in "20 days after 5 years" and "25 days after 10"."""
    if _opposite_sides(a, b) and not (one.stances | other.stances) & {"forbidden", "optional"}:
        return True
    mine, theirs = [x for x in one.amounts if x is not a], [y for y in other.amounts if y is not b]
    for rest, others in ((mine, theirs), (theirs, mine)):
        if any(x.figure.bound == "after" and x.role == "service" for x in rest) and not others:
            return True
    for x, y in ((x, y) for x in mine for y in theirs if beside(x, y)):
        if same(x, y):
            if _opposite_sides(x, y):
                return True
        elif not any(same(x, z) for z in theirs) and any(map(_is_condition, (x, y, a, b))):
            return True
    return False


def _opposite_sides(a: Amount, b: Amount) -> bool:
    return SIDES.get(a.figure.bound, 0) * SIDES.get(b.figure.bound, 0) < 0


def _is_condition(amount: Amount) -> bool:
    figure = amount.figure
    return amount.role == "service" or figure.kind == "count" or (figure.is_limit and figure.bound != "at most")


def _measures(amount: Amount, other: Rule) -> bool:
    return bool(amount.of) and len(amount.of & other.words) * 2 >= len(amount.of)


def _fit(same_role: bool, figures: tuple[Figure, Figure]) -> float:
    return 0.4 * same_role + 0.3 * (figures[0].unit == figures[1].unit)


def _place_fit(a: Amount, b: Amount, figures: tuple[Figure, Figure]) -> float:
    return _fit(a.role == b.role, figures) + 0.1 * len(a.words & b.words)


def _cover(rule: Rule, by: Rule, weight: Weight) -> float:
    words = rule.words if len(rule.words) > FEW_WORDS or rule.words & rule.topic else rule.with_topic
    if rule.amends and rule.words:  # an amendment's heading names the document, not the matter
        words = rule.words
    near, context = by.with_topic, by.sentence.context
    shares = (weight(word) * (1 if word in near else IN_CONTEXT * (word in context)) for word in words)
    return sum(shares) / (sum(map(weight, words)) or 1)


class ConflictJudge:
    """Remembers what the models said. They read English only, so other languages are judged by their words."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self._cosines: dict[tuple[str, str], float] = {}
        self._chances: dict[str, float] = {}

    def verdicts(self, pairs: list[Pair], checks: int) -> dict[Pair, bool]:
        """For the pairs that are unrelated, and for the first `checks` of the others, which the reading model reads."""
        embedder, reader = (self._models.embedder(), self._models.reader()) if pairs else (None, None)
        if not embedder or not reader:
            return {}
        if new := [texts for texts in dict.fromkeys(pair.texts for pair in pairs) if texts not in self._cosines]:
            vectors = embedder.passages([text for texts in new for text in texts])
            self._cosines |= zip(new, (vectors[::2] * vectors[1::2]).sum(axis=1).tolist(), strict=True)
        verdicts = {pair: False for pair in pairs if not _is_related(pair, self._cosines[pair.texts])}
        prompts = {pair: _prompt(pair) for pair in [pair for pair in pairs if pair not in verdicts][:checks]}
        if unread := {prompt: pair for pair, prompt in prompts.items() if prompt not in self._chances}:
            replies = reader.first_token(list(unread), ENTAILED_REPLIES)
            for (prompt, pair), odds in zip(unread.items(), replies, strict=True):
                self._chances[prompt] = float((odds[:2] if pair.figures else odds[3:]).sum())
        for pair, prompt in prompts.items():
            near_copy = pair.figures and self._cosines[pair.texts] >= NEAR_COPY and max(pair.cover) >= ALL
            verdicts[pair] = self._chances[prompt] >= (LIKELY if near_copy else SURE)
        return verdicts


def _is_plain(pair: Pair) -> bool:
    """A copy with another figure, another amount of the same thing, or an amendment that names what it replaces."""
    if pair.replaces:
        return max(pair.cover) >= HALF
    if not pair.figures:
        return False
    if pair.measures and pair.same_role and max(pair.cover) >= ALL and min(pair.cover) >= SOME:
        return True
    amending = zip((pair.one, pair.other), pair.cover, strict=True)
    return min(pair.cover) >= ALL or (pair.same_role and any(rule.amends and cover >= ALL for rule, cover in amending))


def by_words(pair: Pair) -> bool:
    """With no model to ask, one rule must hold no word that the other lacks."""
    enough = HALF if pair.figures else MOST
    return _is_plain(pair) or (max(pair.cover) >= ALL and min(pair.cover) >= enough)


def is_close(pair: Pair) -> bool:
    """Whether its words leave a doubt."""
    least, most = sorted(pair.cover)
    return not _is_plain(pair) and most >= (MUCH if pair.figures else MOST) and (least >= SOME or most >= ALL)


def is_doubtful(pair: Pair) -> bool:
    return is_close(pair) and is_english(pair.one.text) and is_english(pair.other.text)


def _is_related(pair: Pair, cosine: float) -> bool:
    return cosine >= CLOSE or (bool(pair.figures) and (cosine >= RELATED or max(pair.cover) >= ALL))


def _prompt(pair: Pair) -> str:
    """Given the fuller rule's figure, the other should follow from it. An opposite rule should be denied by it."""
    if (pair.cover[0], pair.other.text) < (pair.cover[1], pair.one.text):
        pair = pair.turned
    claim = pair.one.text
    if pair.figures:
        own, theirs = pair.figures
        claim = f"{claim[: own.start]}{theirs.text}{claim[own.end :]}"
    return ENTAILED.format(evidence=f"{pair.other.heading}: {pair.other.text}", text=claim)
