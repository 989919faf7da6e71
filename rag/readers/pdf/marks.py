"""Apply what changes the meaning of words: strikes, links, fields, tick boxes, covers, raised text and fractions."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from rag.documents import SCHEME
from rag.readers.pdf.drawing import Mark, Shapes, Sign
from rag.readers.pdf.layout import STRUCK, TICKED, TICKS, UNTICKED, Box, Page, Word, text_of
from rag.readers.text import BULLET

STRUCK_OUT = "Text that is struck through was left out, on {}."
HIDDEN = "Text that does not show on the page was left out, on {}."

LOWEST, HIGHEST = 0.13, 0.52  # above the baseline, in font sizes; an underline lies below it
OVERSHOOT = 2  # in font sizes: a line that runs further past its words may be a rule
SMALLEST_BOX = 6.5  # a smaller shape is a bullet
MOST_SIGNS = 400  # more is a chart, or text in outlines
CROSSES = "xX×✓✔✕✖✗✘√●•■"

FAINTEST = 12  # the least contrast, of 255, at which a word can be seen
STROKE = 40  # the least contrast between a letter's stroke and the paper beside it
STROKES_A_LINE = 24
LINE_HEIGHTS = range(3, 25)  # in points
FEWEST_LINES = 5

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TO_RAISED = str.maketrans("0123456789", RAISED)
TYPED_MARK = re.compile(rf"(?<=\d)[{RAISED}]++(?![/⁄])")
TYPED_FRACTION = re.compile(rf"(?<=\d)(?=[{RAISED}]+[/⁄])")
ENDING = re.compile(r"st|nd|rd|th|er|re|[o°º®™]|TM|SM")
LENGTH = re.compile(r"(?<![^\W\d])(?:[kcm]?m|ft|in|yd|mi|ม\.?)$")
LONGEST_MARK = 8
WIDEST_FRACTION = 250


Cut = Callable[[Word, list[Mark]], list[tuple[Word, str]]]  # as Glyphs.cut


def apply_marks(page: Page, shapes: Shapes, cut: Cut) -> None:
    if page.picture.size and not page.ocr:
        # Words that are white on white, off the page, cut off, covered or written over.
        hidden = [word for word in page.words if word.is_drawable and not _shows(word, page, shapes)]
        _leave_out(page, hidden, HIDDEN)
        page.remove(hidden)
    _take_struck(page, shapes, cut)
    _add_addresses(page, shapes.links, cut)
    _settle_raised(page)
    page.words = _glued(page.words)


def _leave_out(page: Page, words: list[Word], note: str) -> None:
    if words:
        page.left_out.append(text_of(words))
        page.notes.add(note)


def _take_struck(page: Page, shapes: Shapes, cut: Cut) -> None:
    lines = [rule for rule in page.rules if not rule.is_upright]
    crossed = _crossed(page.words, lines, shapes)
    strikes: dict[int, list[Mark]] = defaultdict(list)
    for line, words in crossed.items():
        if _is_strike(line, words, [other for other in lines if other not in crossed]):
            page.rules = [rule for rule in page.rules if rule != line]
            for word in words:
                strikes[word.order].append((line, STRUCK))
        elif any(line.left < word.left and word.right < line.right for word in words):
            page.doubt("a line runs through text, which may be struck out")
    for word in page.words:
        strikes[word.order] += [(box, STRUCK) for box in shapes.struck if box.touches(word)]
    pieces = [piece for word in page.words for piece in cut(word, strikes[word.order])]
    page.words = [word for word, _ in pieces]
    _leave_out(page, struck := [word for word, is_struck in pieces if is_struck], STRUCK_OUT)
    for word in struck:
        word.text = STRUCK


def _crossed(words: list[Word], lines: list[Box], shapes: Shapes) -> dict[Box, list[Word]]:
    lines = sorted(set(lines), key=lambda line: line.middle)
    heights = [line.middle for line in lines]
    crossed = defaultdict(list)
    for word in words if lines else []:
        first = bisect_left(heights, word.baseline - HIGHEST * word.size)
        for line in lines[first : bisect_right(heights, word.baseline - LOWEST * word.size)]:
            overlap = min(line.right, word.right) - max(line.left, word.left)
            # A merged cell, or a title on a frame, may hide the rule behind it with a patch.
            patches = (box for box, at in shapes.patches if at > shapes.rules[line] and box.holds(word))
            if overlap > 0.15 * word.size and not any(patches):
                crossed[line].append(word)
    return crossed


def _is_strike(line: Box, words: list[Word], clear: list[Box]) -> bool:
    """`clear` are the lines that cross no text. A table's rule has others of just its length."""
    size = max(word.size for word in words)
    past = max(min(word.left for word in words) - line.left, line.right - max(word.right for word in words))
    has_twin = any(abs(other.left - line.left) + abs(other.right - line.right) < 1 for other in clear)
    return past <= (0.35 if has_twin else OVERSHOOT) * size


def _add_addresses(page: Page, links: list[Mark], cut: Cut) -> None:
    pieces: list[tuple[Word, str]] = []
    for word in page.words:
        pieces += cut(word, [(box, address) for box, address in links if box.touches(word) and word.text != STRUCK])
    page.words = [word for word, _ in pieces]
    for address, group in groupby(pieces, key=lambda piece: piece[1]):
        words = [word for word, _ in group]
        bare = re.sub(SCHEME, "", address, count=1).rstrip("/").casefold()
        if bare and bare not in "".join(word.text for word in words).casefold():
            words[-1].address = address


def add_fields(page: Page, fields: list[Mark], signs: list[Sign]) -> None:
    marks = list(fields)
    for find in (_drawn_boxes, _drawn_bullets) if len(signs) <= MOST_SIGNS else ():
        marks += [(box, mark) for box, mark in find(signs, page.words) if not any(at.holds(box) for at, _ in marks)]
    for box, value in marks:
        # What is printed under a field only shows where to write.
        under = [word for word in page.words if box.holds(word)]
        page.remove(word for word in under if word.text == value or not word.text.strip(f"_.…{TICKS}{CROSSES}"))
        page.rules = [rule for rule in page.rules if not _outlines(rule, box)] if value in TICKS else page.rules
        beside = [word for word in page.words if box.top < word.middle < box.bottom]
        plain = Word("", 0, box.top, 0, box.top + 10, 10)
        like = min(beside, key=lambda word: max(_gap(box, word), 0) + word.top - box.top, default=plain)
        page.words.append(replace(like, text=value, left=box.left, right=box.right, bold=False, run=0, spaced=True))


def _drawn_boxes(signs: list[Sign], words: list[Word]) -> Iterator[Mark]:
    """A round or filled shape may be an icon, so it counts only where others like it are ticked differently."""
    found: dict[Box, tuple[Sign, bool]] = {}
    for sign in sorted(signs, key=lambda sign: -sign.box.width):
        box = sign.box
        if not (sign.square or sign.curved) or box.width < SMALLEST_BOX or abs(box.width - box.height) > 1.5:
            continue
        if any(other.holds(box) for other in found):
            continue
        row = [word for word in words if box.top < word.middle < box.bottom]
        inside = [word for word in row if box.left - 1 < word.right and word.left < box.right - 1 and box.holds(word)]
        if not row or any(word.text not in CROSSES for word in inside):
            continue
        here = [other for other in signs if box.holds(other.box) and other.box.width < box.width + 2]
        frames = [other for other in here if (other.square or other.curved) and other.box.width > box.width - 2]
        ticked = bool(inside) or len(here) > len(frames) or any(frame.dark for frame in frames)
        found[box] = sign._replace(outlined=any(frame.outlined for frame in frames)), ticked
    for box, (sign, ticked) in found.items():
        alike = [entry for other, entry in found.items() if abs(other.width - box.width) < 2]
        is_choice = any(t for _, t in alike) and any(other.outlined and not t for other, t in alike)
        if is_choice or (sign.square and sign.outlined and not sign.dark):
            yield box, TICKED if ticked else UNTICKED


def _drawn_bullets(signs: list[Sign], words: list[Word]) -> Iterator[Mark]:
    """A browser draws a list's bullets as shapes."""
    for box in (sign.box for sign in signs if sign.box.width < SMALLEST_BOX and (sign.square or sign.curved)):
        level = (word for word in words if abs(word.middle - box.middle) < word.size / 4)
        first = next((word for word in level if 0 < word.left - box.right < 1.5 * word.size), None)
        if first and abs(box.width - box.height) < 1:
            yield box._replace(top=first.top, bottom=first.bottom), BULLET


def _outlines(rule: Box, box: Box) -> bool:
    return max(box.left - rule.left, box.top - rule.top, rule.right - box.right, rule.bottom - box.bottom) < 2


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


def _settle_raised(page: Page) -> None:
    for word in page.words:
        if not word.text.isascii():
            word.text = TYPED_FRACTION.sub(" ", TYPED_MARK.sub(r" ⁽\g<0>⁾", word.text))
    _stack_fractions(page)
    words = page.words
    by_height = sorted(words, key=lambda word: word.baseline)
    heights = [word.baseline for word in by_height]
    for index, word in enumerate(words):
        if len(word.text) > LONGEST_MARK or word.text == STRUCK or word.text in TICKS:
            continue
        below = slice(*(bisect_left(heights, word.baseline + share * word.size) for share in (0.2, 0.95)))
        if not (host := _host(word, by_height[below])):
            continue
        if over := _denominator(word, words[index + 1 : index + 3], host):
            word.attached = False
            for piece in over:
                piece.attached = True
                _level(piece, host)
        else:
            _mark(word, host)
            for after in words[index + 1 : index + 2]:  # PDFium takes the step down for a new line
                after.attached |= not after.text[0].isalnum() and abs(after.left - word.right) < 0.1 * host.size
        _level(word, host)


def _host(word: Word, lower: list[Word]) -> Word | None:
    """The word that this one is raised beside: the one before it, or else the one after."""
    for host in sorted((host for host in lower if -3 < _gap(word, host) < 0.6 * host.size), key=lambda w: w.left):
        is_tight = _gap(word, host) < 0.15 * host.size and abs(word.size - host.size) < 0.1 * host.size
        is_smaller = 0.4 * host.size < word.size < 0.9 * host.size
        if is_smaller or (is_tight and host.left < word.left and word.attached):
            return host
    return None


def _gap(a: Word | Box, b: Word) -> float:
    return max(a.left - b.right, b.left - a.right)


def _denominator(word: Word, following: list[Word], host: Word) -> list[Word]:
    """The pieces that make a fraction of a raised number."""
    pieces: list[Word] = []
    for piece in following:
        if _gap([word, *pieces][-1], piece) > 0.3 * host.size or abs(piece.middle - word.middle) > host.size:
            break
        pieces.append(piece)
        if found := re.fullmatch(r"\d+[/⁄](\d+)\D*", "".join(part.text for part in [word, *pieces])):
            return pieces if piece.size < 0.9 * host.size or len(found[1]) == 1 else []
    return []


def _mark(word: Word, host: Word) -> None:
    text, follows = word.text, host.left < word.left
    if follows and ENDING.fullmatch(text) and (text != "o" or host.text[-1].isdigit()):
        word.attached = True
    elif follows and text in ("2", "3") and LENGTH.search(host.text):
        word.text, word.attached = text.translate(TO_RAISED), True
    elif re.fullmatch(r"[(\[]?\d[\d,–-]*[)\]]?", text):
        # In brackets, as search and the checks read a raised digit as a plain one.
        word.text, word.attached = f"⁽{text.strip('()[]').translate(TO_RAISED)}⁾", False
    elif any(map(str.isalnum, text)):
        word.text, word.attached = f"({text})" if text.isalpha() and len(text) < 4 else text, False
    if not follows:
        host.attached = False


def _level(word: Word, host: Word) -> None:
    word.top, word.bottom, word.size, word.bold = host.top, host.bottom, host.size, host.bold


def _stack_fractions(page: Page) -> None:
    bars = [rule for rule in page.rules if not rule.is_upright and rule.width < WIDEST_FRACTION]
    by_height = sorted(page.words, key=lambda word: word.middle) if bars else []
    heights = [word.middle for word in by_height]
    for bar in dict.fromkeys(bars):
        near = by_height[bisect_left(heights, bar.middle - 16) : bisect_right(heights, bar.middle + 16)]
        inside = [word for word in near if _gap(bar, word) < -1 and abs(word.middle - bar.middle) < word.size]
        over = sorted((word for word in inside if word.baseline <= bar.middle + 0.5), key=lambda word: word.left)
        under = sorted((word for word in inside if word.middle > bar.middle + 1), key=lambda word: word.left)
        if not over or not under or not _fits(bar, over, under):
            continue
        beside = [w for w in near if -1 < _gap(bar, w) < 0.7 * w.size and abs(w.middle - bar.middle) < 0.3 * w.size]
        texts = [text_of(side) for side in (over, under)]
        usual = sorted(word.size for word in page.words)[len(page.words) // 2]
        if not beside and not (all(map(str.isdecimal, texts)) and over[0].size < 0.8 * usual):
            continue  # an underlined figure above a total
        text = "/".join(f"({side})" if " " in side else side for side in texts)
        fraction = replace(over[0], text=text, left=bar.left, right=bar.right, attached=False)
        if beside:
            _level(fraction, beside[0])
        page.words = [fraction if word is over[0] else word for word in page.words]
        page.remove(over + under)
        page.rules = [rule for rule in page.rules if rule != bar]


def _fits(bar: Box, over: list[Word], under: list[Word]) -> bool:
    """Both sides are centred on the bar, and the wider one fills it."""
    size = over[0].size
    margins = [(side[0].left - bar.left, bar.right - side[-1].right) for side in (over, under)]
    return all(abs(a - b) < 0.4 * size for a, b in margins) and -0.2 * size < min(min(margins)) < 0.4 * size


def _glued(pieces: list[Word]) -> list[Word]:
    """Whole words, with their links' addresses. Figures that are set differently never become one."""
    words: list[Word] = []
    for piece in pieces:
        if piece.address:
            text = piece.text.rstrip(".,;:!?")
            piece.text = f"{text} ({piece.address}){piece.text[len(text) :]}".lstrip()
        last = words[-1] if words and piece.attached else None
        if last and _belong_together(last, piece):
            last.text, last.right, last.spaced = last.text + piece.text, piece.right, piece.spaced
            last.span = range(last.span.start, piece.span.stop)
        else:
            words.append(piece)
        piece.attached = False
    return words


def _belong_together(word: Word, piece: Word) -> bool:
    before, after = word.text[-1], piece.text[0]
    if before in TICKS or after in TICKS or abs(word.middle - piece.middle) > word.size:
        return False
    return not (before.isdigit() and after.isdigit()) and not (before in "⁾)" and after.isalnum())
