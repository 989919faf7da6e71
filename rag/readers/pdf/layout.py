"""What lies on a page, with its typesetting undone: ligatures, split words, Thai glyph variants.

Positions are in points from the top left, with the page turned so that its text is upright.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rag.documents import without_addresses
from rag.language import HAN, KANA, THAI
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

ADDRESS = re.compile(r"\S+(?:@|://)\S*")
ADDRESS_END = re.compile(r"(?!www\.)[a-z.][a-z\d./-]*")

GAP = 0.8  # in font sizes: wider than a space, so it parts cells or columns
DOUBT = "May have misread {{}}: {}. Compare it with the original, or add the Word or Excel file instead."
Span = tuple[float, float]  # from left to right


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(words: "Iterable[Word]") -> "Box":
        lefts, tops, rights, bottoms = zip(*((w.left, w.top, w.right, w.bottom) for w in words), strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def is_upright(self) -> bool:
        return self.height > self.width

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
    headers: "list[Line]" = field(default_factory=list)  # the furniture at its top
    notes: set[str] = field(default_factory=set)  # messages, each with a place for the pages that it is about
    picture: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # in grey, at a pixel to a point

    def doubt(self, cause: str) -> None:
        self.notes.add(DOUBT.format(cause))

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


class Line:
    def __init__(self, row: PrintedRow, page: Page, margin: float = 0) -> None:
        first, longest = row[0], max(row, key=lambda word: len(word.text))
        lettered = [word for word in row if any(map(str.isalpha, word.text))] or row
        self.text, self.spaced = text_of(row), row[-1].spaced
        self.left, self.top, self.right = first.left, longest.top, row[-1].right
        self.bottom = longest.table.box.bottom if longest.table else longest.bottom
        self.size, self.bold = round(longest.size * 2) / 2, all(word.bold for word in lettered)
        # Would the first word have fitted on the line above?
        self.first_width = min(first.right - first.left, 4 * first.size if UNSPACED.match(first.text) else math.inf)
        self.hanging = len(row) > 1 and row[1].left - first.right > 0.55 * longest.size  # a tab follows its marker
        self.ends_sentence = bool(SENTENCE_END.search(self.text))
        self.page, self.ocr = page.number, page.ocr
        self.margin = margin  # the right edge of its column
        self.bookmark = 0  # the level of the bookmark that names it
        self.counts_pages = False  # a running header with the page's number in it
        mark, _, rest = self.text.partition(" ")
        self.marker = ""  # its bullet or number, if it may be a list's item
        if rest and MARKER.fullmatch(mark) and (mark != "o" or self.hanging):
            self.marker = BULLET if mark in f"{BULLETS}o" else mark


class Table:
    def __init__(self, rows: list[list[str]], box: Box, columns: list[Span], size: float, bold: set[str], page: Page):
        self.rows, self.columns, self.size = rows, columns, size
        self.box = box  # of its last part
        self.bold = bold  # the cells that stand out
        self.page = self.last_page = page.number
        self.ocr, self.page_width = page.ocr, page.width
        self.breaks: list[int] = []  # the first row on each further page
        self.foot = box.bottom / page.height  # where it ends, as a share of the page's height


Flow = list[Line | Table]  # in reading order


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


def text_of(row: PrintedRow) -> str:
    pieces = [row[0].text]
    for before, word in pairwise(row):
        # Thai comes in scraps, from Tesseract and wherever the font changes.
        gap = (word.left - before.right) / word.size
        joined = gap < 0.2 and not before.spaced and is_unspaced(before.text, word.text)
        joined |= gap < 0.08 and bool(UNSPACED.match(before.text[-1]) or UNSPACED.match(word.text))
        pieces.append(word.text if joined else f" {word.text}")
    return "".join(pieces)


def cell_text(words: list[Word]) -> str:
    lines: list[tuple[str, bool]] = []
    for row in rows_of(words):
        text = text_of(row)
        # A narrow cell breaks an address anywhere.
        is_open = lines and not lines[-1][1] and ADDRESS.fullmatch(lines[-1][0])
        if is_open and ADDRESS_END.fullmatch(text) and (len(text) < 2 or text.rstrip(".") not in english_words()):
            text = lines.pop()[0] + text
        lines.append((text, row[-1].spaced))
    return join_lines(lines)


def clean(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").translate(_CHARACTERS)
    for pattern, repaired in _THAI_REPAIRS:
        word = pattern.sub(repaired, word)
    # Some files call every hyphen a soft one, even that of "1-12".
    return unicodedata.normalize("NFC", word[:-1].replace("\xad", SPLIT) + word[-1:].replace("\xad", "-")).strip()


def without_struck(text: str) -> str:
    if STRUCK not in text:
        return text
    return " ".join(re.sub(rf"[ {STRUCK}]*{STRUCK}(?=[.,;:!?)](?!\d))|{STRUCK}", "", text).split())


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
