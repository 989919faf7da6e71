"""Every call into PDFium, which is not thread-safe. The lock is held for one page at a time."""

import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress

import pypdfium2 as pdfium
from PIL.Image import Image

from rag.documents import UnreadableDocument
from rag.readers.limits import MAX_PAGES
from rag.readers.pdf.drawing import read_drawing
from rag.readers.pdf.layout import Page

DPI = 300
LONGEST_SIDE = 4200  # pixels, so that a poster cannot fill the memory
DAMAGED = "It is damaged or cut short. Download it again, or save it again as PDF."
_LOCK = threading.Lock()


class DamagedPage(UnreadableDocument):
    pass


class PdfFile:
    def __init__(self, content: bytes) -> None:
        if not content.strip():
            raise UnreadableDocument("It is empty. Download it again, or save it again as PDF.")
        if b"%PDF-" not in content[:1024]:
            raise UnreadableDocument("It is named as a PDF but is not one. Give it its real extension.")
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
            raise UnreadableDocument(
                f"It has {self.pages:,} pages, and the limit is {MAX_PAGES:,}. Split it into smaller files."
            )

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
                    try:
                        found[index + 1].append((bookmark.get_title(), bookmark.level + 1))
                    except UnicodeDecodeError:
                        continue  # the heading can still be told by its look
        return found

    def drawing(self, number: int) -> tuple[list[Page], bool]:
        with self._page(number) as page:
            return read_drawing(page, number)

    def plain_text(self, number: int) -> str:
        with self._page(number) as page, closing(page.get_textpage()) as text_page:
            return str(text_page.get_text_range())

    def picture(self, number: int) -> tuple[Image, float]:
        """The page in grey, and its pixels to a point."""
        with self._page(number) as page:
            scale = min(DPI / 72, LONGEST_SIDE / max(page.get_size()))
            with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                return bitmap.to_pil().convert("L"), scale

    def characters(self, number: int) -> list[str]:
        """The page's text, one entry for each of PDFium's character positions."""
        with self._page(number) as page, closing(page.get_textpage()) as text_page:
            codes = (pdfium.raw.FPDFText_GetUnicode(text_page, at) for at in range(text_page.count_chars()))
            return [chr(code) if code <= sys.maxunicode else "" for code in codes]

    def picture_with_boxes(
        self, number: int, spans: Iterable[tuple[int, int]], longest_side: int
    ) -> tuple[Image, list[list[tuple[int, int]]]]:
        """The page in colour, and two opposite corners of each line in these spans of its characters."""
        with (
            self._page(number) as page,
            closing(page.get_textpage()) as text_page,
            closing(page.render(scale=longest_side / max(page.get_size()))) as bitmap,
        ):
            to_pixel, boxes = bitmap.get_posconv(page).to_bitmap, []
            for start, end in spans:
                for index in range(text_page.count_rects(start, end - start)):
                    left, bottom, right, top = text_page.get_rect(index)
                    boxes.append([to_pixel(left, top), to_pixel(right, bottom)])
            return bitmap.to_pil().convert("RGB"), boxes

    @contextmanager
    def _page(self, number: int) -> Iterator[pdfium.PdfPage]:
        with _LOCK:
            try:
                with closing(self._pdf[number - 1]) as page:
                    yield page
            except pdfium.PdfiumError as error:
                raise DamagedPage(DAMAGED) from error


def plain_pages(content: bytes) -> list[str]:
    """Return each page's text as PDFium gives it."""
    with closing(PdfFile(content)) as file:
        return [file.plain_text(number) for number in range(1, file.pages + 1)]


def page_picture(content: bytes, page: int) -> Image:
    """Return one page as a picture, to show beside a citation."""
    with closing(PdfFile(content)) as file:
        return file.picture(page)[0]
