"""Check a page's text against its picture: text that does not show, and print that is not text."""

from itertools import groupby

import numpy as np

from rag.readers.pdf.layout import Page, Word, text_of
from rag.readers.pdf.shapes import Shapes

FAINTEST = 12  # the least contrast, of 255, at which a word can be seen
STROKE = 40  # the least contrast between a letter's stroke and the paper beside it
STROKES_A_LINE = 24
LINE_HEIGHTS = range(3, 25)  # in points
FEWEST_LINES = 5


def take_hidden(page: Page, shapes: Shapes) -> None:
    """Leave out words that are white on white, off the page, cut off, covered or written over."""
    hidden = [word for word in page.words if word.is_invisible or (word.is_drawable and not _shows(word, page, shapes))]
    if any(letter.isalnum() for word in hidden for letter in word.text):
        page.hidden.append(text_of(hidden))
        page.remove(hidden)


def _shows(word: Word, page: Page, shapes: Shapes) -> bool:
    if not any(map(str.isalnum, word.text)):  # a stop or a dash may lie outside the part that is looked at
        return True
    ink = page.shades(word.left, word.baseline - 0.6 * word.size, word.right, word.baseline).tobytes()
    if not ink or max(ink) - min(ink) < FAINTEST:
        return False
    drawn = shapes.texts.get(word.run, 0)
    return not any(
        later > drawn
        and patch.holds(word)
        and any(shapes.texts.get(w.run, 0) > later and _overlap(w, word) for w in page.words)
        for patch, later in shapes.patches
    )


def _overlap(a: Word, b: Word) -> bool:
    return abs(a.middle - b.middle) < b.size / 2 and a.left < b.right - 1 and b.left < a.right - 1


def is_mostly_picture(page: Page) -> bool:
    """Whether much of the print on the page is no text to the file. A photograph or a logo has no lines of print."""
    strokes = np.abs(np.diff(page.picture.astype(np.int16))) > STROKE
    total = strokes.sum()
    for word in [*page.words, *page.slanted]:
        top, left = max(int(word.top) - 2, 0), max(int(word.left) - 2, 0)
        strokes[top : max(int(word.bottom) + 3, 0), left : max(int(word.right) + 3, 0)] = False
    counts = strokes.sum(axis=1)
    # The sides of a table or a frame run through every line.
    least = STROKES_A_LINE + np.percentile(counts[counts > 0], 10) / 2 if counts.any() else STROKES_A_LINE
    bands = [list(band) for is_print, band in groupby(counts, key=lambda count: count > least) if is_print]
    lines = [sum(band) for band in bands if len(band) in LINE_HEIGHTS]
    return len(lines) >= FEWEST_LINES and sum(lines) > (total - counts.sum()) / 2
