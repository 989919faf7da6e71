"""Open a PDF and take each page's words: from PDFium or, for a scan, from Tesseract where it is installed.

PDFium is not thread-safe, so a lock is held for one page at a time.
"""

import io
import os
import re
import shutil
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from statistics import median

import numpy as np
import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import PdfMatrix as Matrix

from rag.documents import UnreadableDocument
from rag.readers.limits import MAX_PAGES
from rag.readers.pdf.drawing import SLANTED, Glyphs, Shapes, add_annotations, read_shapes
from rag.readers.pdf.layout import Page, Word, clean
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

SECONDS_A_PAGE = 90
MOST_FAILURES = 3  # in a row; the rest of the file is then not tried
MOST_LANGUAGES = 4  # each one slows every page
FIRST_LANGUAGES = ("eng", "tha", "vie", "kor", "chi_sim", "chi_tra")
SURE, LEGIBLE = 85, 55  # Tesseract's mean confidence, out of 100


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

    @contextmanager
    def page(self, number: int) -> Iterator[tuple[pdfium.PdfPage, pdfium.PdfTextPage]]:
        with _LOCK:
            try:
                with closing(self._pdf[number - 1]) as page, closing(page.get_textpage()) as text_page:
                    yield page, text_page
            except pdfium.PdfiumError as error:
                raise UnreadableDocument(DAMAGED) from error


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
    is_too_large = page.get_width() * page.get_height() > LARGEST_PAGE
    sides, picture = [], np.zeros((0, 0), np.uint8) if is_too_large else np.array(_in_grey(page, may_draw_forms=False))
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


def for_ocr(page: pdfium.PdfPage) -> tuple[Image, float]:
    """A picture of the page, and its pixels to a point."""
    scale = min(DPI / 72, LONGEST_SIDE / max(page.get_size()))
    return _in_grey(page, scale=scale), scale


def _in_grey(page: pdfium.PdfPage, **options: float) -> Image:
    with closing(page.render(grayscale=True, **options)) as bitmap:
        return bitmap.to_pil().convert("L")


def find_tesseract() -> str | None:
    """Its Windows installer leaves PATH alone."""
    roots = [("ProgramFiles", ""), ("ProgramFiles(x86)", ""), ("LOCALAPPDATA", "Programs"), ("LOCALAPPDATA", "")]
    usual = [Path(os.environ[name], sub, "Tesseract-OCR", "tesseract.exe") for name, sub in roots if name in os.environ]
    return shutil.which("tesseract") or next((str(path) for path in usual if path.is_file()), None)


def ink_share(picture: Image) -> float:
    """The edges are left out, as a scanner casts a shadow there."""
    width, height = picture.size
    shades = picture.crop((width // 20, height // 20, width - width // 20, height - height // 20)).histogram()
    paper = shades.index(max(shades))
    return sum(count for shade, count in enumerate(shades) if abs(shade - paper) > 60) / max(sum(shades), 1)


class Tesseract:
    def __init__(self) -> None:
        self.program = find_tesseract()
        self._failures = 0

    @cached_property
    def languages(self) -> list[str]:
        installed = set(self._run(["--list-langs"]).partition("\n")[2].split()) - {"osd", "equ", "snum"}
        first = [name for name in FIRST_LANGUAGES if name in installed]
        return [*first, *sorted(installed - set(first))][:MOST_LANGUAGES]

    def read(self, picture: Image, scale: float, number: int) -> Page | None:
        """None if nothing is legible. A page that reads badly may lie on its side or upside down."""
        best, best_confidence = None, float(LEGIBLE)
        for angle in (0, 180, 90, 270):
            if not self.program or self._failures >= MOST_FAILURES:
                break
            turned, file = picture.rotate(angle, expand=True), io.BytesIO()
            turned.save(file, "PPM")
            try:
                options = ["-l", "+".join(self.languages), "--dpi", str(max(70, round(scale * 72)))]
                table = self._run(["stdin", "stdout", *options, "-c", "tessedit_create_tsv=1"], file.getvalue())
            except (OSError, subprocess.SubprocessError):
                self._failures += 1
                break
            self._failures = 0
            words, confidence = _words(table, scale)
            if confidence > best_confidence:
                best = Page(number, turned.height / scale, words, ocr=True, width=turned.width / scale)
                best_confidence = confidence
            if confidence >= SURE:
                break
        return best

    def _run(self, arguments: list[str], picture: bytes = b"") -> str:
        return subprocess.run(
            [str(self.program), *arguments],
            input=picture,
            capture_output=True,
            check=True,
            timeout=SECONDS_A_PAGE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads only get in each other's way on a laptop
        ).stdout.decode("utf-8", "replace")


def _words(table: str, scale: float) -> tuple[list[Word], float]:
    """Words take their line's height, so that a crooked scan still has level lines."""
    lines: list[tuple[float, float, list[tuple[str, float, float]]]] = []
    confidences = []
    for fields in (row.split("\t") for row in table.splitlines()[1:]):
        if len(fields) < 12:
            continue
        left, top, width, height = (int(field) / scale for field in fields[6:10])
        if fields[0] == "4":
            lines.append((top + height / 2, height, []))
        elif fields[0] == "5" and (text := clean(fields[11].strip())):
            lines[-1][2].append((text, left, left + width))
            confidences += [float(fields[10])] * len(text)
    lines = [line for line in lines if line[2]]
    # Tesseract reads a page on its side by itself, but gives positions as it lay.
    if not lines or median(height / max(found[-1][2] - found[0][1], 1) for _, height, found in lines) > 2:
        return [], 0
    usual = median(height for _, height, _ in lines)
    words = []
    for middle, height, found in lines:
        size = height if height > 1.3 * usual and len(found) < 10 else usual
        words += [Word(text, left, middle - size / 2, right, middle + size / 2, size) for text, left, right in found]
    return words, sum(confidences) / len(confidences)
