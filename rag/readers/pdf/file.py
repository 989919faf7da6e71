"""Open a PDF and take what each page holds. PDFium is not thread-safe, so a lock is held for one page at a time."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

import numpy as np
import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import PdfMatrix as Matrix

from rag.documents import UnreadableDocument
from rag.readers.limits import MAX_PAGES
from rag.readers.pdf.drawing import SLANTED, Glyphs, Shapes, add_annotations, read_shapes
from rag.readers.pdf.layout import Page, clean
from rag.readers.pdf.marks import add_fields, apply_marks, is_mostly_picture

DPI = 300
LONGEST_SIDE = 4200  # pixels, so that a poster cannot fill the memory
DAMAGED = "It is damaged or cut short. Download it again, or save it again as PDF."
_LOCK = threading.Lock()
GARBLED = re.compile("[\0\1\3-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
STAMP_CHARS = 120  # a scanner or a signing service may add this much real text to a scan
OUTLINED_LETTERS = 20  # this many curved shapes on a page without text may be letters
TITLE_SIZE = 18  # such text over a picture is a cover
LARGEST_PAGE = 4200**2  # square points; a larger one is not drawn, so that it cannot fill the memory


class DamagedPage(UnreadableDocument):
    pass


class PdfFile:
    def __init__(self, content: bytes) -> None:
        with _LOCK:
            try:
                self._pdf = pdfium.PdfDocument(content)
            except pdfium.PdfiumError as error:
                if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                    raise UnreadableDocument("It is encrypted. Save a copy without the password.") from None
                raise UnreadableDocument(DAMAGED) from None
            with suppress(pdfium.PdfiumError):  # the pages can still be read
                self._pdf.init_forms()
            self.pages = len(self._pdf)
        if self.pages > MAX_PAGES:
            self.close()
            size = f"It has {self.pages:,} pages, and the limit is {MAX_PAGES:,}."
            raise UnreadableDocument(f"{size} Split it into smaller files.")

    def close(self) -> None:
        with _LOCK:
            self._pdf.close()

    def bookmarks(self) -> dict[int, list[tuple[str, int]]]:
        """Each page's titles, with their levels from 1."""
        found = defaultdict(list)
        with _LOCK:
            for bookmark in self._pdf.get_toc():
                target = bookmark.get_dest()
                if target and (index := target.get_index()) is not None:
                    with suppress(UnicodeDecodeError):  # the heading can still be told by its look
                        found[index + 1].append((clean(bookmark.get_title()), bookmark.level + 1))
        return found

    def picture(self, number: int) -> tuple[Image, float]:
        """The page in grey, and its pixels to a point."""
        with self.page(number) as (page, _):
            scale = min(DPI / 72, LONGEST_SIDE / max(page.get_size()))
            with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                return bitmap.to_pil().convert("L"), scale

    @contextmanager
    def page(self, number: int) -> Iterator[tuple[pdfium.PdfPage, pdfium.PdfTextPage]]:
        with _LOCK:
            try:
                with closing(self._pdf[number - 1]) as page, closing(page.get_textpage()) as text_page:
                    yield page, text_page
            except pdfium.PdfiumError as error:
                raise DamagedPage(DAMAGED) from error


def plain_pages(content: bytes) -> list[str]:
    """Return each page's text as PDFium gives it."""
    texts = []
    with closing(PdfFile(content)) as file:
        for number in range(1, file.pages + 1):
            with file.page(number) as (page, text_page):
                add_annotations(shapes := Shapes(), page, Matrix())
                texts.append("\n".join([text_page.get_text_range(), *(value for _, value in shapes.fields)]))
    return texts


def sides_of(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, number: int) -> tuple[list[Page], bool]:
    """Return a side for each direction in which text runs, the upright one first, and whether the page needs OCR."""
    letters, rotation = Glyphs(text_page), page.get_rotation()
    spans = letters.by_angle()
    slanted = spans.pop(SLANTED, [])
    main_angle = max(spans, key=lambda angle: len(spans[angle]), default=rotation)
    sides, picture = [], _picture(page)
    for angle in sorted({main_angle, *spans}, key=lambda angle: (angle - rotation) % 360):
        turn = Matrix().rotate(angle)
        left, bottom, right, top = turn.on_rect(*page.get_bbox())
        upright = turn.translate(-left, -top).scale(1, -1)
        shapes = read_shapes(page, upright)
        words = letters.words(spans.get(angle, []), upright, shapes)
        sides.append(side := Page(number, top - bottom, words, list(shapes.rules), width=right - left, angle=angle))
        side.picture = np.rot90(picture, (rotation - angle) // 90)
        pictured = shapes.pictured / max(side.width * side.height, 1)
        # Invisible text over a picture is what a scanner's own OCR leaves.
        side.ocr = pictured > 0.4 and bool(words) and words[len(words) // 2].is_invisible
        apply_marks(side, shapes, partial(letters.cut, upright))
        if angle == main_angle:
            main, side.slanted = side, letters.words(slanted, upright, shapes)
            side.left_out.append(" ".join(word.text for word in side.slanted))
            add_fields(side, shapes.fields, shapes.signs)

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
    if picture.size and is_mostly_picture(main):
        main.doubt("much of its text is in a picture, which is not read")
    return sides, False


def _picture(page: pdfium.PdfPage) -> np.ndarray:
    if page.get_width() * page.get_height() > LARGEST_PAGE:
        return np.zeros((0, 0), np.uint8)
    with closing(page.render(grayscale=True, may_draw_forms=False)) as bitmap:
        return np.array(bitmap.to_pil().convert("L"))
