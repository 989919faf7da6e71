"""Reduce text to the terms that search compares: stems, without stop words."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

# Thai vowel signs and combining accents are not \w, yet belong to their word.
WORD = re.compile(r"\d+(?:[.,:]\d+)+|(?:[^\W_]|[\u0300-\u036f\u0e31-\u0e4e])+(?:['’][a-zA-Z]{1,2}\b)?")
ACCENT = re.compile(r"[\u0300-\u036f]")
STOP_WORDS = frozenset(
    """
    a about also am an and any anything are aren as at be been being both but by can cannot could couldn d did didn
    do does doesn doing don each else for from get gets getting got had has have haven having he her here him his how
    i if in into is isn it its just ll m many may me might mine much must my myself of on onto or our ours please re
    s shall she should shouldn so some someone something such t than that the their theirs them then there these they
    this those to too us ve very was wasn we were what when where whether which while who whom whose why will with
    won would wouldn you your yours yourself
    """.split()  # noqa: SIM905
)
# Forms that the stemmer does not bring together.
IRREGULAR = {
    "paid": "pay",
    "payment": "pay",
    "payments": "pay",
    "children": "child",
    "taken": "take",
    "given": "give",
    "bought": "buy",
    "spent": "spend",
    "lost": "lose",
    "stolen": "steal",
    "worn": "wear",
    "held": "hold",
    "timer": "time",
    "timers": "time",
}

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a Stemmer is not thread-safe


def words(text: str) -> list[str]:
    """As the text spells them."""
    return WORD.findall(text)


@lru_cache(maxsize=100_000)
def term(word: str) -> str:
    """The word's stem, or nothing for a stop word."""
    plain = ACCENT.sub("", unicodedata.normalize("NFKD", word)).casefold()
    plain = plain.replace("’", "'").partition("'")[0].replace(",", "")
    if plain in STOP_WORDS:
        return ""
    with _stemmer_lock:
        return str(_stemmer.stemWord(IRREGULAR.get(plain, plain)))


def terms(text: str) -> list[str]:
    return [stem for word in words(text) if (stem := term(word))]
