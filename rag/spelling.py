"""Correct a question's typing mistakes against the handbook's own words."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import cache

from rag.language import language_of
from rag.stop_words import ENGLISH
from rag.tokens import term

# A whole word of plain letters: not a part of an address, a code or "doesn't".
WORD = re.compile(r"(?<![\w@/'’])(?<!\w\.)[A-Za-z]{4,30}(?![\w@/]|\.\w|['’]t)")
TWO_SLIPS_FROM = 8  # letters
# The word list knows "doesn't" only with its apostrophe.
CONTRACTION = re.compile("(?=(?:t|s|ve|re|ll)$)")


@dataclass(frozen=True)
class Correction:
    text: str
    changes: dict[str, str] = field(default_factory=dict)  # as typed -> as the handbook spells it


class Speller:
    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter(word for text in texts for word in WORD.findall(text.lower()))
        self._counts.update(ENGLISH.split())
        self._words = list(self._counts)

    def correct(self, query: str) -> Correction:
        """A real word stays even if the handbook lacks it: "dental" is not a slip for "rental"."""
        if language_of(query) == "vi":
            return Correction(query)
        typed = dict.fromkeys(word for word in WORD.findall(query) if query.isupper() or not word[1:].isupper())
        changes = {word: right for word in typed if (right := self._meant(word.lower()))}
        return Correction(WORD.sub(lambda word: changes.get(word[0], word[0]), query), changes)

    def _meant(self, word: str) -> str:
        if word in self._counts:
            return ""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
        near = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips, limit=None)
        # People seldom miss the first letter, unless they swap it with the second.
        ranked = [
            (distance, sorted(right) != sorted(word), -self._counts[right], right)
            for right, distance, _ in near
            if right[0] == word[0] or right[:2] == word[1::-1]
        ]
        if not ranked or _is_real(word):
            return ""
        distance, *_, right = min(ranked)
        if distance > 1 and _nearer_to_another_word(word, right):
            return ""
        return right


def _is_real(word: str) -> bool:
    return word in english_words() or CONTRACTION.sub("'", word, count=1) in english_words()


def _nearer_to_another_word(word: str, right: str) -> bool:
    """Where the handbook has only "retirement", "requirment" is still a slip for "requirement"."""
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    letters = ["", *"abcdefghijklmnopqrstuvwxyz"]
    one_slip = {head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)}
    meant = {term(other) for other in one_slip if other in english_words()}
    return bool(meant) and term(right) not in meant


@cache
def english_words() -> Container[str]:
    from spellchecker import SpellChecker  # takes a moment, so it waits for the first doubtful word

    return frozenset(SpellChecker().word_frequency.dictionary)
