"""Take the words, ruled lines and marks from one PDFium page. The caller holds PDFium's lock."""

import re
from contextlib import closing
from functools import partial

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import PdfMatrix as Matrix

from rag.readers.pdf.annotations import read_annotations
from rag.readers.pdf.layout import Page, glued
from rag.readers.pdf.letters import SLANTED, Letters
from rag.readers.pdf.marks import add_addresses, add_fields, take_struck
from rag.readers.pdf.picture import is_mostly_picture, take_hidden
from rag.readers.pdf.raised import settle_raised
from rag.readers.pdf.shapes import read_shapes

GARBLED = re.compile("[\0\1\3-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
STAMP_CHARS = 120  # a scanner or a signing service may add this much real text to a scan
OUTLINED_LETTERS = 20  # this many curved shapes on a page without text may be letters
TITLE_SIZE = 18  # such text over a picture is a cover
LARGEST_PAGE = 4200**2  # square points; a larger one is not drawn, so that it cannot fill the memory


def read_drawing(page: pdfium.PdfPage, number: int) -> tuple[list[Page], bool]:
    """Return a side for each direction in which text runs, the upright one first, and whether the page needs OCR."""
    with closing(page.get_textpage()) as text_page:
        letters, rotation = Letters(text_page), page.get_rotation()
        spans = letters.by_angle()
        slanted = spans.pop(SLANTED, [])
        main_angle = max(spans, key=lambda angle: len(spans[angle]), default=rotation)
        sides, picture = [], _picture(page)
        for angle in sorted({main_angle, *spans}, key=lambda angle: (angle - rotation) % 360):
            turn = Matrix().rotate(angle)
            left, bottom, right, top = turn.on_rect(*page.get_bbox())
            upright = turn.translate(-left, -top).scale(1, -1)
            shapes, notes = read_shapes(page, upright), read_annotations(page, upright)
            words = letters.words(spans.get(angle, []), upright, shapes)
            sides.append(side := Page(number, top - bottom, words, list(shapes.rules), width=right - left, angle=angle))
            side.picture = np.rot90(picture, (rotation - angle) // 90)
            pictured = shapes.pictured / max(side.width * side.height, 1)
            # Invisible text over a picture is what a scanner's own OCR leaves.
            side.ocr = pictured > 0.4 and bool(words) and words[len(words) // 2].is_invisible
            if picture.size and not side.ocr:
                take_hidden(side, shapes)
            take_struck(side, shapes, notes, partial(letters.cut, upright))
            add_addresses(side, notes.links, partial(letters.cut, upright))
            settle_raised(side)
            side.words = glued(side.words)
            if angle == main_angle:
                main, side.slanted = side, letters.words(slanted, upright, shapes)
                add_fields(side, notes.fields, shapes.signs)

    if len(GARBLED.findall(letters.text)) > 0.2 * len(letters.text):
        main.words = []
        return [main], True
    body = [word for side in sides for word in side.words if 0.1 < word.middle / max(side.height, 1) < 0.9]
    is_bare = sum(len(word.text) for word in body) < STAMP_CHARS and all(word.size < TITLE_SIZE for word in body)
    may_hold_print = pictured > 0.05 or shapes.curves >= OUTLINED_LETTERS
    if main.ocr or not may_hold_print:
        return sides, False
    if not main.words or (pictured > 0.4 and is_bare):
        return sides, True
    if is_mostly_picture(main):
        main.doubts.add("much of its text is in a picture, which is not read")
    return sides, False


def _picture(page: pdfium.PdfPage) -> np.ndarray:
    if page.get_width() * page.get_height() > LARGEST_PAGE:
        return np.zeros((0, 0), np.uint8)
    with closing(page.render(grayscale=True, may_draw_forms=False)) as bitmap:
        return np.array(bitmap.to_pil().convert("L"))
