"""Correct a question's typing mistakes against the handbook's own words."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from rag.language import ENGLISH_STOP_WORDS, EUROPEAN, language_of
from rag.once import loaded_once
from rag.tokens import term

# A whole word of plain letters: not a part of an address, a code or "doesn't".
WORD = re.compile(r"(?<![\w@/'’])(?<!\w\.)[A-Za-z]{3,30}(?![\w@/]|\.\w|['’]t)")
ANY_SLIP_FROM = 6  # letters; a shorter word is one letter away from too many others
TWO_SLIPS_FROM = 8
# Letters that are typed for each other: neighbours on the keyboard, and those that sound alike.
KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm"
SOUNDS = ("aeiouy", "ckq", "csz")
# The word list knows "doesn't" only with its apostrophe.
CONTRACTION = re.compile("(?=(?:t|s|ve|re|ll)$)")


@dataclass(frozen=True)
class Correction:
    text: str
    changes: dict[str, str] = field(default_factory=dict)  # as typed -> as it is spelt


class Speller:
    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter(word for text in texts for word in WORD.findall(text.lower()))
        self._counts.update(ENGLISH_STOP_WORDS.split())
        self._words = list(self._counts)
        self._meant = lru_cache(maxsize=1000)(self._look_up)  # a question is corrected for each of its searches

    def correct(self, query: str) -> Correction:
        """A real word stays even if the handbook lacks it: "dental" is not a slip for "rental"."""
        if language_of(query) in ("vi", *EUROPEAN):
            return Correction(query)
        typed = dict.fromkeys(word for word in WORD.findall(query) if query.isupper() or not word[1:].isupper())
        changes = {word: right for word in typed if (right := self._meant(word.lower()))}
        return Correction(WORD.sub(lambda word: changes.get(word[0], word[0]), query), changes)

    def _look_up(self, word: str) -> str:
        if word in self._counts:
            return ""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
        near = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips, limit=None)
        # People seldom miss the first letter, unless they swap it with the second.
        ranked = [
            (distance, not _same_letters(word, right), -self._counts[right], right)
            for right, distance, _ in near
            if (right[0] == word[0] or right[:2] == word[1::-1]) and _likely(word, right)
        ]
        if (not ranked and len(word) < TWO_SLIPS_FROM) or _is_real(word):
            return ""
        if ranked and min(ranked)[0] == 1:
            return min(ranked)[-1]
        # Where the handbook has only "retirement", "requirment" is still a slip for "requirement".
        others = _one_slip_away(word)
        if ranked and (not others or term(min(ranked)[-1]) in map(term, others)):
            return min(ranked)[-1]
        sure = [other for other in others if _same_letters(word, other) and other[0] == word[0]]
        return sure[0] if len(sure) == 1 else ""


def _same_letters(word: str, right: str) -> bool:
    """Letters left out or swapped, which are the commonest slips."""
    return not Counter(word) - Counter(right)


def _likely(word: str, right: str) -> bool:
    """ "Wifi" is no slip for "wiki", and three letters are more often an abbreviation than a slip."""
    if len(word) == 3:
        return len(right) == 4 and right[-1] == word[-1]
    if len(word) >= ANY_SLIP_FROM or len(word) != len(right) or _same_letters(word, right):
        return True
    typed, meant = next(pair for pair in zip(word, right, strict=True) if pair[0] != pair[1])
    beside = typed + meant in KEY_ROWS or meant + typed in KEY_ROWS
    return beside or any(typed in sound and meant in sound for sound in SOUNDS)


def _is_real(word: str) -> bool:
    return word in english_words() or CONTRACTION.sub("'", word, count=1) in english_words()


def _one_slip_away(word: str) -> set[str]:
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    letters = ["", *"abcdefghijklmnopqrstuvwxyz"]
    spelt = {head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)}
    spelt |= {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    return {other for other in spelt if other in english_words()}


@loaded_once
def english_words() -> Container[str]:
    from spellchecker import SpellChecker  # takes a moment, so it waits for the first doubtful word

    return frozenset(SpellChecker().word_frequency.dictionary)
