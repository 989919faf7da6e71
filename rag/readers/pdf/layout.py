"""What lies on a page, with its typesetting undone: ligatures, split words, Thai glyph variants.

Positions are in points from the top left, with the page turned so that its text is upright.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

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

GAP = 0.8  # in font sizes: wider than a space, so it parts cells or columns
STRUCK_OUT = "Text that is struck through was left out, on {}."
HIDDEN = "Text that does not show on the page was left out, on {}."
DOUBT = "May have misread {{}}: {}. Compare it with the original, or add the Word or Excel file instead."
Span = tuple[float, float]  # from left to right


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


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Word | Box") -> bool:
        return self.top < other.middle < self.bottom and self.left < (other.left + other.right) / 2 < self.right

    def touches(self, word: "Word") -> bool:
        return self.top < word.middle < self.bottom and self.left < word.right and word.left < self.right


@dataclass(slots=True)
class Word:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool = False
    order: int = 0  # in which the file draws it; 0 if not known
    spaced: bool = False  # a typed space follows, which matters where Thai lines are joined
    span: range = range(0)  # its characters' places in the page's text
    run: int = 0  # the same for words that the file draws in one go; 0 if not known
    attached: bool = False  # a further piece of the word before it
    address: str = ""  # of the link that ends here
    font: bytes = b""
    is_invisible: bool = False
    is_drawable: bool = False  # its font is in the file, or any will do
    table: "Table | None" = None  # that it stands for, while the page is put in order

    @property
    def baseline(self) -> float:
        return self.bottom - 0.2 * self.size

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass(slots=True)
class Line:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    first_width: float  # would the first word have fitted on the line above?
    hanging: bool  # a tab parts a bullet or number from the text
    spaced: bool
    margin: float = 0  # the right edge of its column
    page: int = 0
    ocr: bool = False
    bookmark: int = 0  # the level of the bookmark that names it
    counts_pages: bool = False  # a running header with the page's number in it


@dataclass(eq=False)
class Table:
    rows: list[list[str]]
    box: Box  # of its last part
    columns: list[Span]
    size: float
    bold: set[str]  # the cells that stand out
    page: int = 0
    ocr: bool = False
    last_page: int = 0
    breaks: list[int] = field(default_factory=list)  # the first row on each further page
    page_width: float = 0
    foot: float = 0  # where it ends, as a share of the page's height


@dataclass
class Page:
    number: int
    height: float
    words: list[Word]
    rules: list[Box] = field(default_factory=list)
    ocr: bool = False
    width: float = 0
    angle: int = 0  # by which it was turned
    slanted: list[Word] = field(default_factory=list)  # watermarks
    askew: list[tuple[float, float]] = field(default_factory=list)  # where words run in another direction
    left_out: list[str] = field(default_factory=list)
    headers: list[Line] = field(default_factory=list)  # the furniture at its top
    notes: set[str] = field(default_factory=set)  # messages, each with a place for the pages that it is about
    picture: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # in grey, at a pixel to a point

    def doubt(self, cause: str) -> None:
        self.notes.add(DOUBT.format(cause))

    def leave_out(self, words: list[Word], note: str) -> None:
        if words:
            self.left_out.append(text_of(words))
            self.notes.add(note)

    def remove(self, words: Iterable[Word]) -> None:
        gone = set(map(id, words))
        self.words = [word for word in self.words if id(word) not in gone]

    def shades(self, left: float, top: float, right: float, bottom: float) -> np.ndarray:
        return self.picture[max(int(top), 0) : max(int(bottom) + 1, 0), max(int(left), 0) : max(int(right) + 1, 0)]

    def shade_at(self, word: Word) -> int:
        """Return the paper's shade behind a word, roughly."""
        shades = self.shades(word.left, word.top, word.right, word.bottom)
        return int(np.bincount(shades.ravel()).argmax()) // 8 if shades.size else 0


PrintedRow = list[Word]  # words at one height, from left to right
Cut = Callable[[Word, Callable[[float], Any]], list[tuple[Word, Any]]]  # as Glyphs.cut


def is_upright(rule: Box) -> bool:
    return rule.height > rule.width


def glued(pieces: list[Word]) -> list[Word]:
    """Whole words, with their links' addresses. Figures that are set differently never become one."""
    words: list[Word] = []
    for piece in pieces:
        if piece.address:
            text = piece.text.rstrip(".,;:!?")
            piece.text = f"{text} ({piece.address}){piece.text[len(text) :]}".lstrip()
        last = words[-1] if words and piece.attached else None
        if last and _belong_together(last, piece):
            last.text, last.right, last.spaced = last.text + piece.text, piece.right, piece.spaced
            last.span = range(last.span.start, piece.span.stop)
        else:
            words.append(piece)
        piece.attached = False
    return words


def _belong_together(word: Word, piece: Word) -> bool:
    before, after = word.text[-1], piece.text[0]
    if before in TICKS or after in TICKS or abs(word.middle - piece.middle) > word.size:
        return False
    return not (before.isdigit() and after.isdigit()) and not (before in "⁾)" and after.isalnum())


def rows_of(words: Iterable[Word]) -> list[PrintedRow]:
    rows: list[PrintedRow] = []
    anchor = None
    for word in sorted(words, key=lambda word: word.middle):
        if anchor is None or word.middle - anchor.middle > 0.5 * max(word.size, anchor.size):
            rows.append([])
            anchor = word
        elif word.size > anchor.size:  # a superscript came first
            anchor = word
        rows[-1].append(word)
    return [sorted(row, key=lambda word: word.left) for row in rows]


def parts_of(row: PrintedRow, starts: Sequence[float] = ()) -> list[PrintedRow]:
    """A row split at its wide gaps, and where a cell is drawn at one of `starts`. A marker stays with its text."""
    parts, has_spaces = [[row[0]]], any(word.spaced for word in row)
    for last, word in pairwise(row):
        gap = (word.left - last.right) / word.size
        is_apart = gap > GAP / 5 and _starts_part(word, last, gap, has_spaces, starts)
        is_marked = MARKER.fullmatch(last.text) if last is row[0] else last.text == BULLET != word.text and gap < 2.5
        if word.table or (is_apart and not is_marked):
            parts.append([])
        parts[-1].append(word)
    return parts


def _starts_part(word: Word, last: Word, gap: float, has_spaces: bool, starts: Sequence[float]) -> bool:
    if last.text in "$£€฿¥₹" and word.text[0].isdigit():  # as accountants set it, at its cell's left edge
        return False
    if last.text in TICKS and word.text not in TICKS:  # its label
        return gap > 2 * GAP
    if gap > GAP or word.run == last.run or not (word.run and last.run):
        return gap > GAP
    # However close, it is another cell's if it is drawn anew after no space, or after further lines of this one.
    is_anew = gap > GAP / 2 and not last.spaced and (has_spaces or (last.text[-1] + word.text[0]).isdigit())
    is_in_column = not last.spaced and any(abs(word.left - x) < 0.1 for x in starts)
    return is_anew or is_in_column or (gap > GAP / 4 and word.span.start > last.span.stop + 4)


def box_of(words: list[Word]) -> Box:
    lefts, tops, rights, bottoms = zip(*((w.left, w.top, w.right, w.bottom) for w in words), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def text_of(row: PrintedRow) -> str:
    pieces = [row[0].text]
    for before, word in pairwise(row):
        # Thai comes in scraps, from Tesseract and wherever the font changes.
        gap = (word.left - before.right) / word.size
        joined = gap < 0.2 and not before.spaced and is_unspaced(before.text, word.text)
        joined |= gap < 0.08 and bool(UNSPACED.match(before.text[-1]) or UNSPACED.match(word.text))
        pieces.append(word.text if joined else f" {word.text}")
    return "".join(pieces)


def line_of(row: PrintedRow) -> Line:
    first, longest = row[0], max(row, key=lambda word: len(word.text))
    lettered = [word for word in row if any(map(str.isalpha, word.text))] or row
    width = min(first.right - first.left, 4 * first.size if UNSPACED.match(first.text) else math.inf)
    bottom = longest.table.box.bottom if longest.table else longest.bottom
    size, is_bold = round(longest.size * 2) / 2, all(word.bold for word in lettered)
    hangs = len(row) > 1 and row[1].left - first.right > 0.55 * longest.size
    return Line(
        text_of(row), first.left, longest.top, row[-1].right, bottom, size, is_bold, width, hangs, row[-1].spaced
    )
