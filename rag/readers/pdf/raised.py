"""Keep raised text apart from the figure before it, and write fractions on one line."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from rag.readers.pdf.layout import Box, Page, Word, is_upright, text_of
from rag.readers.pdf.text import STRUCK, TICKS

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TO_RAISED = str.maketrans("0123456789", RAISED)
TYPED_MARK = re.compile(rf"(?<=\d)[{RAISED}]++(?![/⁄])")
TYPED_FRACTION = re.compile(rf"(?<=\d)(?=[{RAISED}]+[/⁄])")
ENDING = re.compile(r"st|nd|rd|th|er|re|[o°º®™]|TM|SM")
LENGTH = re.compile(r"(?<![^\W\d])(?:[kcm]?m|ft|in|yd|mi|ม\.?)$")
LONGEST_MARK = 8
WIDEST_FRACTION = 250


def settle_raised(page: Page) -> None:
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
    bars = [rule for rule in page.rules if not is_upright(rule) and rule.width < WIDEST_FRACTION]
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
