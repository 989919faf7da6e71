"""Work out which of a question's words an answer has to hold, and how much each counts."""

import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from agent.answering.finder import thai
from rag.tokens import term, terms, words

if TYPE_CHECKING:
    from rag.search import Index

GLOSSARY = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text("utf-8"))
FRAMING = frozenset(map(term, GLOSSARY["framing"].split()))
NAMES: list[list[str]] = GLOSSARY["names"]
ALIKE = [[word for word in group if " " not in word] for group in (*NAMES, *GLOSSARY["related"])]
PHRASE_OR_WORD = re.compile(
    rf"\b(?:{'|'.join(name for group in NAMES for name in group if ' ' in name)}|[a-z]+)\b", re.I
)
FRAMING_WEIGHT = 0.1


@dataclass(frozen=True)
class KeyWord:
    word: str
    stem: str
    alike: tuple[str, ...]  # the words that may stand in for it
    weight: float  # more for a word that is rare in the handbook
    framing: bool
    unknown: bool  # the handbook never uses it, nor a word like it
    qualifies: str  # the stem straight after it, as "insurance" is in "pet insurance"

    def found(self, stems: set[str]) -> bool:
        return self.stem in stems or any(term(word) in stems for word in self.alike)


def stems_of(text: str) -> set[str]:
    """Thai workplace terms count as their English, so that either language matches the other."""
    return set(terms(thai.in_english(text)))


def share(keys: Sequence[KeyWord], stems: set[str]) -> float:
    """Of the key words, by weight, that are among the stems."""
    return sum(key.weight * key.found(stems) for key in keys) / (sum(key.weight for key in keys) or 1)


def in_handbook_words(question: str, index: "Index") -> str:
    """A name that the handbook never uses gives way to the handbook's own for the same thing."""
    return PHRASE_OR_WORD.sub(lambda name: name_in_use(name[0], index) or name[0], question)


def name_in_use(name: str, index: "Index") -> str:
    """Itself or another of its group; empty if it has no group, or the handbook uses none of it."""

    def is_used(name: str) -> bool:
        known = all(map(index.rarity, terms(name)))
        return known and (" " not in name or any(name.lower() in each.with_heading.lower() for each in index.passages))

    group = next((group for group in NAMES if terms(name) in map(terms, group)), [])
    return next(filter(is_used, [name, *group]), "") if group else ""


def key_words(question: str, index: "Index") -> tuple[KeyWord, ...]:
    spelt, rarest = words(thai.in_english(question)), math.log(len(index.passages) + 1) or 1
    keys: dict[str, KeyWord] = {}
    only_frames = FRAMING.issuperset(filter(None, map(term, spelt)))  # as "What time does work start?" does
    for before, word, after in zip(["", *spelt], spelt, [*spelt[1:], ""], strict=False):
        if not (stem := term(word)) or stem in keys:
            continue
        alike = [other for group in ALIKE if stem in map(term, group) for other in group if term(other) != stem]
        rarity = next(filter(None, (index.rarity(term(each)) for each in (word, *alike))), 0.0)
        framing = stem in FRAMING or stem[0].isdigit()
        weight = (FRAMING_WEIGHT if framing and not only_frames else 1) * (1 + (rarity or rarest) / rarest) / 2
        # Thai puts the kind after the thing: "ประกันรถยนต์" is "insurance, car".
        thing = term(before if thai.LETTER.search(word) else after)
        qualifies = "" if framing or thing in FRAMING else thing
        keys[stem] = KeyWord(word, stem, tuple(dict.fromkeys(alike)), weight, framing, not rarity, qualifies)
    return tuple(keys.values())
