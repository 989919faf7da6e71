"""Check a page's text against its picture: text that does not show, and print that is not text."""

from itertools import groupby

import numpy as np

from rag.readers.pdf.layout import HIDDEN, Page, Word
from rag.readers.pdf.shapes import Shapes

FAINTEST = 12  # the least contrast, of 255, at which a word can be seen
STROKE = 40  # the least contrast between a letter's stroke and the paper beside it
STROKES_A_LINE = 24
LINE_HEIGHTS = range(3, 25)  # in points
FEWEST_LINES = 5


def take_hidden(page: Page, shapes: Shapes) -> None:
    """Leave out words that are white on white, off the page, cut off, covered or written over."""
    hidden = [word for word in page.words if word.is_drawable and not _shows(word, page, shapes)]
    page.leave_out(hidden, HIDDEN)
    page.remove(hidden)


def _shows(word: Word, page: Page, shapes: Shapes) -> bool:
    ink = set(page.shades(word.left, word.baseline - 0.6 * word.size, word.right, word.baseline).tobytes())
    if not ink or max(ink) - min(ink) < FAINTEST:
        return not any(map(str.isalnum, word.text))  # a stop or a dash may lie outside the part that is looked at
    # The ink may be another word's. If not, an invisible word is the text of a picture, such as a shaded title.
    drawn = shapes.texts.get(word.run, 0)
    covered = [at for patch, at in shapes.patches if at > drawn and patch.holds(word)]
    others = (other for other in page.words if not other.is_invisible and _overlap(other, word))
    if word.is_invisible:
        return not any(others)
    return not covered or all(shapes.texts.get(other.run, 0) < covered[0] for other in others)


def _overlap(a: Word, b: Word) -> bool:
    return abs(a.middle - b.middle) < b.size / 2 and a.left < b.right - 1 and b.left < a.right - 1


def is_mostly_picture(page: Page) -> bool:
    """Whether much of the print on the page is no text to the file. A photograph or a logo has no lines of print."""
    steps = np.abs(np.diff(page.picture.astype(np.int16)))
    total = (steps > STROKE).sum()
    for word in [*page.words, *page.slanted]:
        top, left = max(int(word.top) - 2, 0), max(int(word.left) - 2, 0)
        steps[top : max(int(word.bottom) + 3, 0), left : max(int(word.right) + 3, 0)] = 0
    counts, grain = (steps > STROKE).sum(axis=1), (steps > FAINTEST / 2).sum(axis=1)
    # Between lines of print the paper is even, but for the sides of a table.
    between = np.lib.stride_tricks.sliding_window_view(np.pad(grain, 10, "edge"), 21).min(axis=1)
    rows = zip(counts, counts > STROKES_A_LINE + between, strict=True)
    bands = [[count for count, _ in band] for is_print, band in groupby(rows, key=lambda row: row[1]) if is_print]
    lines = [sum(band) for band in bands if len(band) in LINE_HEIGHTS]
    return len(lines) >= FEWEST_LINES and sum(lines) > (total - counts.sum()) / 2
