"""What one PDFium page paints: words, shapes and annotations. The caller holds PDFium's lock."""

import ctypes
import math
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix as Matrix

from rag.readers.pdf.layout import TICKED, UNTICKED, Box, Word, clean
from rag.readers.symbols import as_drawn
from rag.readers.text import web_address

THICKEST_RULE = 3.5
LARGEST_SIGN = 22
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW

# PDFium gives a hyphen at a line's end as \x02 with no break after it. No Thai word starts with a following vowel.
WORD = re.compile(r"[^\s\x02]+(?:(?<=[ก-๎\uf700-\uf71a]) [ะ-ฺ็-๎\uf701-\uf71a][^\s\x02]*)*\x02?|\x02")
CLINGING = re.compile("[ \r\n\x02ะ-ฺ็-๎\uf700-\uf71a\udc00-\udfff]")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|(?:cm|sf)(?:ss)?bx|-bd", re.IGNORECASE)
TRUE_TYPE_HEAD = b"\x5f\x0f\x3c\xf5"
SLANTED = -1  # in place of an angle
LONG_WORD = re.compile(r"[^\s/@_\u0250-\u1dff\u2e80-\uffff]{19,}")  # may be words whose spaces were squeezed


Mark = tuple[Box, str]  # a place, and what it stands for


class Sign(NamedTuple):
    """A shape that is small enough to be a tick box or its tick."""

    box: Box
    outlined: bool
    dark: bool  # filled, and not in a pale colour
    square: bool  # it has only level and upright sides
    curved: bool


@dataclass
class Shapes:
    """Rules, patches and runs of text each come with their place in the order of painting."""

    rules: dict[Box, int] = field(default_factory=dict)
    patches: list[tuple[Box, int]] = field(default_factory=list)
    texts: dict[int, int] = field(default_factory=dict)
    spaced: set[int] = field(default_factory=set)  # runs that a space follows as a run of its own, which PDFium drops
    signs: list[Sign] = field(default_factory=list)
    links: list[Mark] = field(default_factory=list)
    fields: list[Mark] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    pictured: float = 0  # in square points
    curves: int = 0


def read_shapes(page: pdfium.PdfPage, upright: Matrix) -> Shapes:
    shapes, run = Shapes(), 0
    matrices = [upright]  # for each depth of nesting, what puts its shapes on the upright page
    for order, shape in enumerate(page.get_objects(max_depth=sys.maxsize)):
        if shape.type == raw.FPDF_PAGEOBJ_TEXT:
            left, bottom, right, top = shape.get_bounds()
            if min(right - left, top - bottom) < 0.01:
                shapes.spaced.add(run)
            run = ctypes.addressof(shape.raw.contents)
            shapes.texts[run] = order
        elif shape.type != raw.FPDF_PAGEOBJ_SHADING:
            matrices[shape.level + 1 :] = [matrix := shape.get_matrix().multiply(matrices[shape.level])]
            if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
                shapes.pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c)
            elif shape.type == raw.FPDF_PAGEOBJ_PATH:
                _add_path(shapes, shape.raw, matrix, order)
    add_annotations(shapes, page, upright)
    return shapes


def _add_path(shapes: Shapes, path: raw.FPDF_PAGEOBJECT, matrix: Matrix, order: int) -> None:
    """Rules are stroked lines and thin filled bars. Shading is no rule."""
    figures: list[list[tuple[float, float]]] = []
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    curved = False
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        curved |= kind == raw.FPDF_SEGMENT_BEZIERTO
        if curved and index > 200:  # a drawing; a circle alone may take a hundred points
            break
        if kind == raw.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    if not figures:
        return
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    sides = [pair for figure in figures for pair in pairwise(figure)]
    whole = _around([point for figure in figures for point in figure])
    if min(whole.width, whole.height) > 2 and max(whole.width, whole.height) <= LARGEST_SIGN:
        square = len(sides) > 3 and not curved and all(min(abs(a - c), abs(b - d)) < 0.3 for (a, b), (c, d) in sides)
        shapes.signs.append(Sign(whole, bool(stroke.value), bool(fill.value) and _is_dark(path), square, curved))
    is_patch = fill.value and min(whole.width, whole.height) > THICKEST_RULE and len(figures) == 1
    if is_patch and not raw.FPDFPageObj_HasTransparency(path):
        shapes.patches.append((whole, order))
    if curved:
        shapes.curves += 1
        return
    boxes = [_around(list(side)) for side in sides] if stroke.value else [_around(figure) for figure in figures]
    shapes.rules |= {box: order for box in boxes if (box.width <= THICKEST_RULE) != (box.height <= THICKEST_RULE)}


def _around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_dark(path: raw.FPDF_PAGEOBJECT) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return red.value + green.value + blue.value < 3 * 160


def add_annotations(found: Shapes, page: pdfium.PdfPage, upright: Matrix) -> None:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(note) & UNSEEN:
                _add_annotation(found, page, note, upright)
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _add_annotation(found: Shapes, page: pdfium.PdfPage, note: raw.FPDF_ANNOTATION, upright: Matrix) -> None:
    kind = raw.FPDFAnnot_GetSubtype(note)
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.struck += _boxes(note, upright)
    elif kind == raw.FPDF_ANNOT_LINK and (address := web_address(_address(page, note))):
        found.links += [(box, address) for box in _boxes(note, upright)]
    elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv and (value := _value(page.formenv.raw, note)):
        found.fields += [(box, value) for box in _boxes(note, upright)]
    elif kind == raw.FPDF_ANNOT_LINE and raw.FPDFAnnot_GetLine(note, a := raw.FS_POINTF(), b := raw.FS_POINTF()):
        line = Box(*upright.on_rect(a.x, a.y, b.x, b.y))
        if line.height <= THICKEST_RULE < line.width:
            found.rules[line] = sys.maxsize  # over all else


def _boxes(note: raw.FPDF_ANNOTATION, upright: Matrix) -> Iterator[Box]:
    """One for each line of text that it covers, where the file says so."""
    quad, rect = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFAnnot_CountAttachmentPoints(note)
    for index in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield Box(*upright.on_rect(min(xs), min(ys), max(xs), max(ys)))
    if not count and raw.FPDFAnnot_GetRect(note, rect):
        yield Box(*upright.on_rect(rect.left, rect.bottom, rect.right, rect.top))


def _address(page: pdfium.PdfPage, note: raw.FPDF_ANNOTATION) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(note))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return buffer.value.decode("utf-8", "replace")


def _value(form: raw.FPDF_FORMHANDLE, note: raw.FPDF_ANNOTATION) -> str:
    kind, flags = raw.FPDFAnnot_GetFormFieldType(form, note), raw.FPDFAnnot_GetFormFieldFlags(form, note)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, note) else UNTICKED
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        # The value may be a code for the label that is shown.
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, note, index)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, index) for index in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or flags & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _string(get: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return clean(" ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split()))


def _is_bold_face(font: raw.FPDF_FONT) -> bool:
    """Windows prints fonts under names such as "F2", but a TrueType font's head still has a bit for bold."""
    raw.FPDFFont_GetFontData(font, None, 0, size := ctypes.c_size_t())
    raw.FPDFFont_GetFontData(font, data := (ctypes.c_uint8 * size.value)(), size.value, size)
    head = bytes(data).find(TRUE_TYPE_HEAD) if raw.FPDFFont_GetIsEmbedded(font) == 1 else -1
    return 0 <= head < len(data) - 33 and bool(data[head + 33] & 1)


class Glyphs:
    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._bold: dict[bytes, bool] = {}
        self._spaced: set[int] = set()
        self._handle = page.raw
        self._font = ctypes.create_string_buffer(256)
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(page.count_chars()))
        self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        self.text = with_sara_aa(self.text, self._font_of, self._is_typed)

    def by_angle(self) -> dict[int, list[range]]:
        """Where each word lies in the text, by the quarter turn in which it is written."""
        found: dict[int, list[range]] = defaultdict(list)
        for match in WORD.finditer(self.text):
            angle = self._direction(match.start())[0]
            spans = found[SLANTED if 10 < angle % 90 < 80 else round(angle / 90) % 4 * 90]
            is_rest = angle and spans and self._is_one_word(spans[-1][-1], match.start(), angle)
            spans.append(range(spans.pop().start if is_rest else match.start(), match.end()))
        return found

    def words(self, spans: list[range], upright: Matrix, shapes: Shapes) -> list[Word]:
        """A word comes in pieces where its size or height changes, or where a table's border parts it."""
        borders, self._spaced = [rule for rule in shapes.rules if rule.is_upright], shapes.spaced
        words: list[Word] = []
        for span in spans:
            if not (word := self._word(span, upright)):
                continue
            crossing = [r for r in borders if word.left < r.left < word.right and r.top < word.middle < r.bottom]
            if crossing or self._run(span[-1]) != word.run or LONG_WORD.match(word.text):
                words += self._pieces(span, upright, crossing)
            else:
                words.append(word)
        return words

    def cut(self, upright: Matrix, word: Word, marks: list[Mark]) -> list[tuple[Word, str]]:
        """Return a word's pieces, each with the value of the mark that lies over the middle of its letters."""
        if not marks:
            return [(word, "")]
        values: dict[int, str] = {}
        for index in word.span:
            letter = self._box(index, index, upright)
            over = (value for box, value in marks if box.left <= (letter.left + letter.right) / 2 <= box.right)
            values[index] = values[index - 1] if values and self._clings(index) else next(over, "")
        pieces: list[tuple[Word, str]] = []
        for value, group in groupby(word.span, key=values.__getitem__):
            indexes = list(group)
            if piece := self._word(range(indexes[0], indexes[-1] + 1), upright):
                piece.attached = bool(pieces) or word.attached
                pieces.append((piece, value))
        return pieces

    def _is_one_word(self, before: int, index: int, angle: int) -> bool:
        """PDFium puts spaces between turned letters that are placed one by one."""
        if not all(raw.FPDFText_IsGenerated(self._handle, between) for between in range(before + 1, index)):
            return False
        a, b = (self._box(place, place, Matrix().rotate(angle)) for place in (before, index))
        apart = abs(b.left - a.right) + abs(b.middle - a.middle) / 5
        return self.text[before] != "\x02" and apart < 0.12 * self._size(before)

    def _squeezed(self, span: range, upright: Matrix) -> list[int]:
        """Return the letters that follow a gap which is narrow for a space, but wider than the others."""
        if not LONG_WORD.fullmatch(self.text, span.start, span.stop):
            return []
        gaps = [b.left - a.right for a, b in pairwise(self._box(index, index, upright) for index in span)]
        least = median(gaps) + 0.07 * self._size(span.start)
        found = [index for index, gap in zip(span[1:], gaps, strict=True) if gap > least]
        return found if len(found) > 1 else []

    def _pieces(self, span: range, upright: Matrix, borders: list[Box]) -> Iterator[Word]:
        starts = dict.fromkeys([span.start, *self._squeezed(span, upright)], False)  # and whether each is attached
        for before, index in pairwise(index for index in span if not self._clings(index)):
            is_new_run = self._run(before) != self._run(index)
            if not is_new_run and not borders:
                continue
            a, b = self._box(before, before, upright), self._box(index, index, upright)
            size, gap = self._size(before), b.left - a.right
            rise = abs(self._origin(index, upright)[1] - self._origin(before, upright)[1])
            at_border = any(a.right - 1 < rule.right and rule.left < b.left + 1 for rule in borders)
            overprinted = is_new_run and bool(borders) and gap < -0.3 * size  # a cell's text overflows into the next
            is_spaced = is_new_run and self._run(before) in self._spaced and gap > 0.02 * size
            is_shifted = abs(self._size(index) - size) > 0.08 * size or rise > 0.12 * size
            if (at_border and (is_new_run or gap > 0.3)) or overprinted or is_spaced:
                starts[index] = False
            elif is_new_run and (is_shifted or b"ingding" in self._font_of(before) + self._font_of(index)):
                starts[index] = rise < size
        for start, end in pairwise([*sorted(starts), span.stop]):
            if piece := self._word(range(start, end), upright):
                piece.attached = starts[start]
                yield piece

    def _word(self, span: range, upright: Matrix) -> Word | None:
        start, end, text = span.start, span[-1], self.text[span.start : span.stop]
        if " " in text:
            text = "".join(letter for index, letter in enumerate(text, start) if letter != " " or self._is_typed(index))
        font = self._font_of(start)
        if not (text := clean(with_tick_boxes(text, font))):
            return None
        left, top, right, bottom = self._box(start, end, upright)
        if (size := self._size(start)) < 2:  # a bitmap font states no size
            size = max(bottom - top, 1)
        # Fonts differ in the room that they claim above and below, so measure from the baseline.
        baseline = self._origin(start, upright)[1]
        top, bottom = baseline - 0.8 * size, baseline + 0.2 * size
        drawn = raw.FPDFText_GetTextObject(self._handle, start)
        mode, face = raw.FPDFTextObj_GetTextRenderMode(drawn), raw.FPDFTextObj_GetFont(drawn)
        if font not in self._bold:
            self._bold[font] = bool(BOLD_FONT.search(font)) or _is_bold_face(face)
        word = Word(text, left, top, right, bottom, size, order=start + 1, span=span, run=self._run(start), font=font)
        # A font with no bold face is thickened by stroking its outline.
        word.bold = self._bold[font] or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        word.spaced = self.text[end + 1 : end + 2] == " " and self._is_typed(end + 1)
        word.spaced = word.spaced or ((run := self._run(end)) in self._spaced and run != self._run(end + 1))
        word.is_invisible = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        word.is_drawable = text.isascii() or word.is_invisible or raw.FPDFFont_GetIsEmbedded(face) == 1
        return word

    def _clings(self, index: int) -> bool:
        """Accents and Thai vowels are placed one by one, but belong to the letter before."""
        return bool(CLINGING.match(self.text[index]) or unicodedata.combining(self.text[index]))

    def _box(self, start: int, end: int, upright: Matrix) -> Box:
        a, b = raw.FS_RECTF(), raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._handle, start, a)
        raw.FPDFText_GetLooseCharBox(self._handle, end, b)
        # Two corners are enough, as a page is only turned by quarters.
        x, y = upright.on_point(min(a.left, b.left), min(a.bottom, b.bottom))
        u, v = upright.on_point(max(a.right, b.right), max(a.top, b.top))
        return Box(min(x, u), min(y, v), max(x, u), max(y, v))

    def _direction(self, index: int) -> tuple[int, float]:
        """A character's angle in degrees, and how much its font is scaled."""
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360, math.hypot(matrix.c, matrix.d)

    def _size(self, index: int) -> float:
        return float(abs(raw.FPDFText_GetFontSize(self._handle, index)) * self._direction(index)[1])

    def _origin(self, index: int, upright: Matrix | None = None) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return upright.on_point(x.value, y.value) if upright else (x.value, y.value)

    def _run(self, index: int) -> int:
        drawn = raw.FPDFText_GetTextObject(self._handle, index)
        return ctypes.addressof(drawn.contents) if drawn else 0

    def _font_of(self, index: int) -> bytes:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        return self._font.value

    def _is_typed(self, index: int) -> bool:
        """PDFium adds spaces of its own, and in LibreOffice's Thai it repeats real ones inside a later word."""
        if raw.FPDFText_IsGenerated(self._handle, index):
            return False
        if self.text[index - 1].isascii():
            return True
        (x, y), (last_x, last_y) = self._origin(index), self._origin(index - 1)
        angle = math.radians(self._direction(index - 1)[0])
        return (x - last_x) * math.cos(angle) + (y - last_y) * math.sin(angle) > -1


def with_tick_boxes(word: str, font: bytes) -> str:
    """Wingdings gives its signs as letters, or as those letters' codes in the private area."""
    if b"ingding" not in font or not (name := re.search(rb"ingdings[ _-]?([23]?)", font)):
        return word
    drawn = as_drawn(word, f"wingdings {name[1].decode()}")
    # Its other signs are mostly bullets, which `clean` makes of them.
    return "".join(sign if sign in "☐☑☒✓✗" else letter for sign, letter in zip(drawn, word, strict=True))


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
