"""Decide whether two rules that differ are about the same matter: by their words, then by the local models."""

from collections.abc import Sequence

from agent.handbook.conflicts.compare import Pair
from agent.prompts.reader import ENTAILED, ENTAILED_REPLIES
from rag.language import is_english
from rag.models import LocalModels

# Shares of a rule's words that the other has too.
ALL, MOST, HALF, MUCH, SOME = 0.95, 0.75, 0.5, 0.4, 0.15
# Cosines of the two sentences, and the reading model's chances.
RELATED, CLOSE, NEAR_COPY = 0.5, 0.65, 0.85
SURE, LIKELY = 0.85, 0.4


class ConflictJudge:
    """Remembers what the models said. They read English only, so other languages are judged by their words."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self._cosines: dict[tuple[str, str], float] = {}
        self._chances: dict[str, float] = {}

    def upheld(self, pairs: Sequence[Pair], checks: int) -> list[Pair]:
        """The likeliest `checks` doubtful pairs go to the reading model. The rest are judged by their words."""
        doubtful = sorted(filter(is_doubtful, pairs), key=lambda pair: -pair.likeness)[: checks * 2]
        verdicts = self._read(doubtful, checks) if doubtful else {}
        return [pair for pair in pairs if verdicts.get(pair, _by_words(pair))]

    def _read(self, pairs: list[Pair], checks: int) -> dict[Pair, bool]:
        embedder, reader = self._models.embedder(), self._models.reader()
        if not embedder or not reader:
            return {}
        if new := [texts for texts in dict.fromkeys(map(_texts, pairs)) if texts not in self._cosines]:
            vectors = embedder.passages([text for texts in new for text in texts])
            self._cosines |= zip(new, (vectors[::2] * vectors[1::2]).sum(axis=1).tolist(), strict=True)
        verdicts = {pair: False for pair in pairs if not _is_related(pair, self._cosines[_texts(pair)])}
        prompts = {pair: _prompt(pair) for pair in [pair for pair in pairs if pair not in verdicts][:checks]}
        if unread := {prompt: pair for pair, prompt in prompts.items() if prompt not in self._chances}:
            for (prompt, pair), odds in zip(
                unread.items(), reader.first_token(list(unread), ENTAILED_REPLIES), strict=True
            ):
                self._chances[prompt] = float((odds[:2] if pair.figures else odds[3:]).sum())
        for pair, prompt in prompts.items():
            near_copy = pair.figures and self._cosines[_texts(pair)] >= NEAR_COPY and max(pair.cover) >= ALL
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


def _by_words(pair: Pair) -> bool:
    """With no model to ask, one rule must hold no word that the other lacks."""
    enough = HALF if pair.figures else MOST
    return _is_plain(pair) or (max(pair.cover) >= ALL and min(pair.cover) >= enough)


def is_doubtful(pair: Pair) -> bool:
    least, most = sorted(pair.cover)
    if _is_plain(pair) or most < (MUCH if pair.figures else MOST) or (least < SOME and most < ALL):
        return False
    return is_english(pair.one.text) and is_english(pair.other.text)


def _is_related(pair: Pair, cosine: float) -> bool:
    return cosine >= CLOSE or (bool(pair.figures) and (cosine >= RELATED or max(pair.cover) >= ALL))


def _texts(pair: Pair) -> tuple[str, str]:
    return min(pair.one.text, pair.other.text), max(pair.one.text, pair.other.text)


def _prompt(pair: Pair) -> str:
    """Given the fuller rule's figure, the other should follow from it. An opposite rule should be denied by it."""
    if (pair.cover[0], pair.other.text) < (pair.cover[1], pair.one.text):
        pair = pair.turned
    claim = pair.one.text
    if pair.figures:
        own, theirs = pair.figures
        claim = f"{claim[: own.start]}{theirs.text}{claim[own.end :]}"
    return ENTAILED.format(evidence=f"{pair.other.heading}: {pair.other.text}", text=claim)
