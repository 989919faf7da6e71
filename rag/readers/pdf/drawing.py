"""Take the words, ruled lines and pictures from one PDFium page. The caller holds PDFium's lock."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix as Matrix

from rag.readers.pdf.layout import Box, Page, Word
from rag.readers.pdf.text import clean, with_sara_aa

# PDFium gives a hyphen at a line's end as \x02 with no break after it. No Thai word starts with a following vowel.
WORD = re.compile(r"[^\s\x02]+(?:(?<=[ก-๎\uf700-\uf71a]) [ะ-ฺ็-๎\uf701-\uf71a][^\s\x02]*)*\x02?|\x02")
GARBLED = re.compile("[\0\1\3-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|(?:cm|sf)(?:ss)?bx|-bd", re.IGNORECASE)
THICKEST_RULE = 3.5
STAMP_CHARS = 120  # a scanner or a signing service may add this much real text to a scan
OUTLINED_LETTERS = 20  # this many curved shapes on a page without text may be letters
TITLE_SIZE = 18  # such text over a picture is a cover


@dataclass
class Drawing:
    page: Page
    needs_ocr: bool


def read_drawing(page: pdfium.PdfPage, number: int) -> Drawing:
    with closing(page.get_textpage()) as text_page:
        handle = text_page.raw
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        angle = _main_angle(handle, text)
        turn = Matrix().rotate(angle)
        left, bottom, right, top = turn.on_rect(*page.get_bbox())
        upright = turn.translate(-left, -top).scale(1, -1)
        words = list(_words(handle, text, angle, upright))
        hidden = bool(words) and _render_mode(handle, words[len(words) // 2].order - 1) == 3

    rules: list[Box] = []
    pictured, curved = 0.0, 0
    for shape, matrix in _shapes(page.raw, upright):
        if raw.FPDFPageObj_GetType(shape) == raw.FPDF_PAGEOBJ_IMAGE:
            pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c) / max((right - left) * (top - bottom), 1)
        elif (straight := _rules(shape, matrix)) is None:
            curved += 1
        else:
            rules += straight

    body = [word for word in words if 0.1 < word.middle / max(top - bottom, 1) < 0.9]
    bare = sum(len(word.text) for word in body) < STAMP_CHARS and all(word.size < TITLE_SIZE for word in body)
    if garbled := len(GARBLED.findall(text)) > 0.2 * len(text):
        words = []
    scanned = (pictured > 0.4 and bare and not hidden) or (
        not words and (pictured > 0.05 or curved >= OUTLINED_LETTERS)
    )
    # Hidden text over a picture is what a scanner's own OCR leaves.
    return Drawing(Page(number, top - bottom, words, rules, ocr=hidden and pictured > 0.4), garbled or scanned)


def _direction(handle: raw.FPDF_TEXTPAGE, index: int) -> tuple[int, float]:
    """A character's angle in degrees, and how much its font is scaled."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360, math.hypot(matrix.c, matrix.d)


def _main_angle(handle: raw.FPDF_TEXTPAGE, text: str) -> int:
    sample = [index for index in range(0, len(text), len(text) // 50 + 1) if not text[index].isspace()]
    angles = Counter(round(_direction(handle, index)[0] / 90) % 4 * 90 for index in sample)
    return angles.most_common(1)[0][0] if angles else 0


def _render_mode(handle: raw.FPDF_TEXTPAGE, index: int) -> int:
    return int(raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index)))


def _words(handle: raw.FPDF_TEXTPAGE, text: str, main_angle: int, upright: Matrix) -> Iterator[Word]:
    first, last, font = raw.FS_RECTF(), raw.FS_RECTF(), ctypes.create_string_buffer(256)

    def font_of(index: int) -> bytes:
        font.value = b""
        raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
        return font.value

    def origin(index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        return upright.on_point(x.value, y.value)

    def is_bold(index: int) -> bool:
        # A font with no bold face is thickened by stroking its outline.
        return bool(BOLD_FONT.search(font_of(index))) or _render_mode(handle, index) == 2

    def is_typed(index: int) -> bool:
        """PDFium adds spaces of its own, and in LibreOffice's Thai it repeats real ones inside a later word."""
        if raw.FPDFText_IsGenerated(handle, index):
            return False
        return text[index - 1].isascii() or origin(index)[0] > origin(index - 1)[0] - 1

    for match in WORD.finditer(with_sara_aa(text, font_of, is_typed)):
        start, end, word = match.start(), match.end() - 1, match[0]
        if " " in word:
            word = "".join(letter for index, letter in enumerate(word, start) if letter != " " or is_typed(index))
        angle, scale = _direction(handle, start)
        slant = (angle - main_angle) % 90
        if not (word := clean(word)) or 10 < slant < 80:  # a watermark
            continue
        raw.FPDFText_GetLooseCharBox(handle, start, first)
        raw.FPDFText_GetLooseCharBox(handle, end, last)
        left, top, right, bottom = upright.on_rect(
            min(first.left, last.left),
            min(first.bottom, last.bottom),
            max(first.right, last.right),
            max(first.top, last.top),
        )
        size = abs(raw.FPDFText_GetFontSize(handle, start)) * scale
        if size < 2:  # a bitmap font states no size
            size = max(bottom - top, 1)
        if abs((angle - main_angle + 180) % 360 - 180) <= 10:
            # Fonts differ in the room that they claim above and below, so measure from the baseline.
            baseline = origin(start)[1]
            top, bottom = baseline - 0.8 * size, baseline + 0.2 * size
        spaced = text[end + 1 : end + 2] == " " and is_typed(end + 1)
        yield Word(word, left, top, right, bottom, size, is_bold(start), start + 1, spaced)


def _shapes(parent: object, outer: Matrix, depth: int = 0) -> Iterator[tuple[raw.FPDF_PAGEOBJECT, Matrix]]:
    """Paths and pictures, with the matrix that puts each on the upright page."""
    count = raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject
    for index in range(count(parent)):
        shape = get(parent, index)
        kind = raw.FPDFPageObj_GetType(shape)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(shape, own)
            matrix = Matrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                yield from _shapes(shape, matrix, depth + 1)
            else:
                yield shape, matrix


def _rules(path: raw.FPDF_PAGEOBJECT, matrix: Matrix) -> list[Box] | None:
    """A path's stroked lines and thin filled bars, or None if it is curved. Shading is no rule."""
    figures: list[list[tuple[float, float]]] = []
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return None
        if kind == raw.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    pieces = [pair for figure in figures for pair in pairwise(figure)] if stroke.value else figures
    boxes = [Box(min(xs), min(ys), max(xs), max(ys)) for xs, ys in (zip(*piece, strict=True) for piece in pieces)]
    return [box for box in boxes if (box.right - box.left <= THICKEST_RULE) != (box.bottom - box.top <= THICKEST_RULE)]
