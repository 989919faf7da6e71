"""The pages to show beside a citation, with the cited words highlighted."""

import unicodedata
from collections.abc import Sequence
from contextlib import closing
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from PIL import ImageChops, ImageDraw, ImageOps
from PIL.Image import Image

from rag.documents import without_addresses
from rag.readers.pdf.drawing import Glyphs
from rag.readers.pdf.file import PdfFile

PAGES_SEARCHED = 4  # from the one on which a section begins
LONGEST_SIDE = 1600  # pixels, as are the next two
PADDING = 4
MARGIN = 24
YELLOW = (255, 230, 120)
OPENING = 60  # letters, by which a section is found on its page


class MarkedPage(NamedTuple):
    number: int
    picture: Image
    first_mark: float  # how far down the picture it is, from 0 to 1


def marked_pages(content: bytes, first: int, section: str, marked: Sequence[str]) -> list[MarkedPage]:
    """Return the pages that hold a section's marked sentences, highlighted. With none to be found, its first page."""
    with closing(PdfFile(content)) as pdf:
        places = []
        for number in range(first, min(first + PAGES_SEARCHED, pdf.pages + 1)):
            with pdf.page(number) as (_, text_page):
                characters = enumerate(Glyphs(text_page).text)
            places += [(letter, number, at) for at, character in characters for letter in _letters(character)]
        text = "".join(letter for letter, _, _ in places)
        # Another section of the page may have the same sentence.
        opening = max(0, text.find(_letters(without_addresses(section))[:OPENING]))
        spans: dict[int, list[tuple[int, int]]] = {}
        for line in (line for each in marked for line in each.splitlines()):
            for number, found in groupby(places[_find(line, text, opening)], lambda place: place[1]):
                positions = [at for _, _, at in found]
                spans.setdefault(number, []).append((positions[0], positions[-1] + 1))
        return [_highlighted(pdf, number, spans.get(number, [])) for number in sorted(spans) or [first]]


def _letters(text: str) -> str:
    """Line ends, hyphens and ligatures differ between a page and the text that was read from it."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text).casefold() if letter.isalnum())


def _find(line: str, text: str, start: int) -> slice:
    """A link's address may not be printed. Words that a page's foot interrupts are found by their longer part."""
    for words in map(_letters, (line, without_addresses(line))):
        if (at := text.find(words, start)) >= 0:
            return slice(at, at + len(words))
    at, _, size = SequenceMatcher(None, text, words, autojunk=False).find_longest_match(start)
    return slice(at, at + size) if 2 * size >= len(words) else slice(0)


def _highlighted(pdf: PdfFile, number: int, spans: Sequence[tuple[int, int]]) -> MarkedPage:
    """Without its blank margins, so that the words are larger in a narrow pane."""
    with pdf.page(number) as (page, text), closing(page.render(scale=LONGEST_SIDE / max(page.get_size()))) as bitmap:
        picture, to_pixel = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        lines = (text.get_rect(index) for start, end in spans for index in range(text.count_rects(start, end - start)))
        boxes = [(to_pixel(left, top), to_pixel(right, bottom)) for left, bottom, right, top in lines]
    marker = ImageChops.constant(picture, 255).convert("RGB")
    for corners in boxes:
        (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
        ImageDraw.Draw(marker).rectangle((left - PADDING, top - PADDING, right + PADDING, bottom + PADDING), YELLOW)
    picture = ImageChops.multiply(picture, marker)
    inked = ImageChops.invert(picture).getbbox() or (0, 0, *picture.size)
    picture = ImageOps.expand(picture.crop(inked), MARGIN, "white")
    yellow = ImageChops.invert(marker).getbbox()
    return MarkedPage(number, picture, (yellow[1] - inked[1] + MARGIN) / picture.height if yellow else 0)
