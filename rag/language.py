"""Tell which language a text is in, from its letters and, among Latin ones, with py3langid."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, Literal

from rag.addresses import without_addresses
from rag.stop_words import ENGLISH

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

Language = Literal["en", "es", "fr", "de", "pt", "th", "zh", "ko", "vi", "other"]
EUROPEAN = ("es", "fr", "de", "pt")  # those besides English that only their words tell apart

THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
KANA = "\u3041-\u30fa\u30fc"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"

SAMPLE_CHARS = 4000
# Below this chance of being English, a text is not. A few English nouns can look French, but have no accents.
UNLIKELY, UNLIKELY_WITH_ACCENTS = 0.03, 0.1
_ONLY_ENGLISH = frozenset(word for word in ENGLISH.split() if len(word) > 2) - {"also", "has", "her", "was", "will"}
# Each script, with the number of its letters that make a word.
_SCRIPTS: list[tuple[Language, re.Pattern[str], float]] = [
    ("th", re.compile(f"[{THAI}]"), 4),
    ("zh", re.compile(f"[{HAN}]"), 1.5),
    ("ko", re.compile(f"[{HANGUL}]"), 2.5),
    ("other", re.compile(f"[{KANA}]"), 0.5),  # Japanese also uses Han letters, so kana must outweigh them
    ("other", re.compile("[\u0370-\u0dff\u0e80-\u10ff\u1780-\u17ff]"), 5),
]
_LATIN_WORD = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]+")
_VIETNAMESE_LETTER = re.compile("[ăđơưĩũ\u1ea0-\u1ef9]")
# Vietnamese is often typed without accents. None of these is an English word.
_VIETNAMESE_WORDS = re.compile(
    r"\b(?:kh[oô]ng|duoc|nhi[eê]u|nghi|ng[aà]y|nh[aâ]n vi[eê]n|c[oô]ng ty|luong|viec|cua|t[oô]i|n[aà]o|ph[eé]p"
    r"|ch[ií]nh s[aá]ch|bao l[aâ]u|l[aà] g[iì]|xin ch[aà]o)\b"
)


def language_of(text: str) -> Language:
    """Latin letters count as English unless they are clearly something else, and so does a text without letters."""
    sample, latin = _sample(text)
    if language := _by_letters(sample, latin):
        return language
    # Most English shows itself at once, and then the identifier is not even loaded.
    if sum(word in _ONLY_ENGLISH for word in latin) * 10 >= len(latin) or (len(latin) == 1 and sample.isascii()):
        return "en"
    chances: dict[Language, float] = dict(_identifier().rank(sample))
    unlikely = UNLIKELY if "".join(latin).isascii() and "¿" not in sample else UNLIKELY_WITH_ACCENTS
    return max(chances, key=chances.__getitem__) if chances["en"] < unlikely else "en"


def is_english(text: str) -> bool:
    return language_of(text) == "en"


def is_vietnamese(text: str) -> bool:
    """It never needs the identifier."""
    return _by_letters(*_sample(text)) == "vi"


def _sample(text: str) -> tuple[str, list[str]]:
    """With its Latin words."""
    sample = unicodedata.normalize("NFC", without_addresses(text)[:SAMPLE_CHARS]).lower()
    return sample, _LATIN_WORD.findall(sample)


def _by_letters(sample: str, latin: list[str]) -> Language | None:
    marked = 0
    if not sample.isascii():
        size, language = max((len(letters.findall(sample)) / per_word, name) for name, letters, per_word in _SCRIPTS)
        # Thai and Chinese sentences borrow English words far more often than the reverse.
        if size * 2 > len(latin):
            return language
        marked = sum(bool(_VIETNAMESE_LETTER.search(word)) for word in latin if not word.isascii())
    common = len(_VIETNAMESE_WORDS.findall(sample))
    return "vi" if (marked + common) * 5 > len(latin) and (common or marked * 2 >= len(latin) or marked > 2) else None


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # takes half a second

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(["en", *EUROPEAN])
    return identifier
