"""Undo what typesetting does to text: ligatures, split words and Thai glyph variants."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

from rag.documents import without_addresses
from rag.language import HAN, KANA, THAI
from rag.readers.symbols import PRIVATE_AREA, SIGNS
from rag.readers.text import BULLET
from rag.spelling import english_words

BULLETS = "•◦▪▫●○‣⁃·∙–—*➢➤►❖◆-"
UNTICKED, TICKED = "☐", "☒"
TICKS = "☐☑☒□■❏❑✓✔✗✘"  # unlike bullets, they say whether an item applies
MARKER = re.compile(
    rf"[{TICKS}{BULLETS}]|o|\(?(?:\d{{1,3}}|[a-zA-Zก-ฮ]|[ivx]{{2,5}}|[IVX]{{2,5}})[.)]|\d{{1,2}}(?:\.\d{{1,2}}){{1,4}}\.?"
)
SPLIT = "\x02"  # stands for a hyphen at a line's end until the whole document can say whether it is real
STRUCK = "\x03"  # stands for struck-out text until the layout is known
SENTENCE_END = re.compile(r"[.!?:;。][\"'”’)\]]*$")

UNSPACED = re.compile(f"[{THAI}{HAN}{KANA}，。、]")
_SPLIT_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]+){SPLIT}(?=([^\W\d_]+))")
_WORD = re.compile(rf"[^\W\d_]+(?:[-{SPLIT}][^\W\d_]+)*")
# Thai fonts keep shifted forms of vowels and tone marks at private code points, in this order.
_THAI_FORMS = "ฐิีึื่้๊๋์่้๊๋์ญัํ็่้๊๋์ฺุู"
_CHARACTERS: dict[int, str | None] = {
    **dict.fromkeys([*range(0x20), 0x200B, 0xFEFF, 0xFFFE, 0xFFFF]),
    **dict.fromkeys(range(0xE000, 0xF900), BULLET),  # Symbol and Wingdings
    **dict(enumerate(_THAI_FORMS, start=0xF700)),
    # NFKC on the whole text would take Thai sara am apart.
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in [*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6)]},
    **dict.fromkeys([0x02, 0x2010, 0x2011], "-"),
}
_THAI_REPAIRS = [
    (re.compile("\u0e4d([่-๋]?)[าำ]"), r"\1ำ"),  # sara am, drawn as a ring and sara aa
    (re.compile("ำ([่-๋]?)[าำ]"), r"\1ำ"),
    (re.compile("(?<=[ก-ฮ่-๋]) ([่-๋]?)า"), r"\1ำ"),  # Word gives the ring as a space
    (re.compile(" +(?=[ะ-ฺ็-๎])"), ""),
    (re.compile("([่-์])([ัิ-ู])"), r"\2\1"),
    (re.compile(r"([ัิ-ฺ็-๎])\1+"), r"\1"),
]


def clean(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").translate(_CHARACTERS)
    for pattern, repaired in _THAI_REPAIRS:
        word = pattern.sub(repaired, word)
    # Some files call every hyphen a soft one, even that of "1-12".
    return unicodedata.normalize("NFC", word[:-1].replace("\xad", SPLIT) + word[-1:].replace("\xad", "-")).strip()


def with_tick_boxes(word: str, font: bytes) -> str:
    """Wingdings gives its signs as letters, or as those letters' codes in the private area."""
    if b"ingding" not in font or not (name := re.search(rb"ingdings[ _-]?([23]?)", font)):
        return word
    signs = SIGNS[f"wingdings {name[1].decode()}".strip()]
    drawn = (signs.get(ord(letter) & ~PRIVATE_AREA, letter) for letter in word)
    # Its other signs are mostly bullets, which `clean` makes of them.
    return "".join(sign if sign in "☐☑☒✓✗" else letter for sign, letter in zip(drawn, word, strict=True))


def without_struck(text: str) -> str:
    if STRUCK not in text:
        return text
    return " ".join(re.sub(rf"[ {STRUCK}]*{STRUCK}(?=[.,;:!?)](?!\d))|{STRUCK}", "", text).split())


def with_sara_aa(text: str, font_of: Callable[[int], bytes], is_typed: Callable[[int], bool]) -> str:
    """In some fonts Word calls every sara aa a sara am, and gives a real sara am a space before it."""
    if "ำ" not in text:
        return text
    places = defaultdict(list)
    for vowel in re.finditer("[าำ]", text):
        places[font_of(vowel.start())].append(vowel.start())
    letters = list(text)
    for indexes in places.values():
        spaced = any(text[index - 1] == " " and is_typed(index - 1) for index in indexes)
        if all(text[index] == "ำ" for index in indexes) and (spaced or len(indexes) >= 8):
            for index in indexes:
                letters[index] = "า"
    return "".join(letters)


def letters_of(text: str) -> str:
    """Return a key for a title, which may stand elsewhere without its number."""
    return "".join(filter(str.isalpha, without_addresses(text).casefold()))


def is_unspaced(before: str, after: str) -> bool:
    """Thai and Chinese put no space between words."""
    return bool(UNSPACED.match(before[-1:]) and UNSPACED.match(after))


def join_lines(lines: Iterable[tuple[str, bool]]) -> str:
    """Each line comes with whether a typed space ends it."""
    pieces: list[str] = []
    spaced = False
    for text, ends_spaced in lines:
        if pieces:
            last = pieces[-1]
            if last.endswith("-") and last[-2:-1].isalpha() and text[0].isalpha():
                pieces[-1] = last[:-1] + SPLIT
            elif not (last[-1] in "-–—/" and last[-2:-1].strip()) and (spaced or not is_unspaced(last, text)):
                pieces.append(" ")
        pieces.append(text)
        spaced = ends_spaced
    return "".join(pieces)


class Hyphens:
    """Tells "employ-ee" from "part-time" by the document's own spelling, and then by a dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._written = {word for text in texts for word in _WORD.findall(text.lower())}

    def resolve(self, text: str) -> str:
        return _SPLIT_WORD.sub(self._mend, text).replace(SPLIT, "-") if SPLIT in text else text

    def _mend(self, split: re.Match[str]) -> str:
        first, second = split[1].lower(), split[2].lower()
        if f"{first}-{second}" in self._written or (split[2][0].isupper() and not split[1].isupper()):
            real = True
        elif first + second in self._written or first + second in english_words():
            real = False
        else:
            real = first in english_words() and second in english_words()
        if real and second in ("and", "or"):  # "full- and part-time"
            return f"{split[1]}- "
        return f"{split[1]}-" if real else split[1]
