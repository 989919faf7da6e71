"""Compare a reading with the bare text of its file, so that nothing is lost or made up in silence."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from rag.documents import Block, Document, Reading
from rag.language import HAN, KANA, THAI
from rag.readers.bare_text import BareLine, bare_lines

RUN = 4  # words
SHOWN = 3
SHOWN_CHARS = 60
MOST_LOOKED_FOR = 200  # each takes a pass over the text
# A script with no spaces is compared by its letters.
_TOKEN = re.compile(rf"[{THAI}{HAN}{KANA}]|\d+|[^\W\d_{THAI}{HAN}{KANA}]+")
_FIGURE = re.compile(r"\d+")
# What a reader itself writes: a link's address, a footnote's mark, and the numbers of a list or heading.
_ADDED = re.compile(r"(?:https?://|mailto:)\S+|⁽[^⁾]*⁾|[Nn]ote \d+|(?:^|(?<=[:;] ))(?:\w+ )?\(?\d+(?:\.\d+)*[.):]? ")


def compared_with_file(reading: Reading, document: Document) -> Reading:
    """Partly read, with a message that says where, if text is missing or a figure is not the file's."""
    lines = [(place, text) for place, text in bare_lines(document) if text.strip()]
    missing, made_up = _listed(_missing(reading, lines)), ""
    # A sheet's figures are shown through formats, so they are rightly not those that the file holds.
    if lines and not document.name.lower().endswith(".xlsx"):
        made_up = _listed(_made_up(reading.blocks, [*(text for _, text in lines), *reading.front_matter.values()]))
    said = [
        missing and f"Some of its text was not read: {missing}.",
        made_up and f"A figure may be misread: {made_up}.",
    ]
    advice = " Compare it with the original, and write that part as ordinary text."
    return replace(reading, unread=" ".join(filter(None, said)) + advice) if missing or made_up else reading


def _missing(reading: Reading, lines: Sequence[BareLine]) -> Iterator[BareLine]:
    """Words are counted, as a table's come in another order and a lost sentence's may all stand elsewhere too."""
    kept = [f"{block.marker} {block.text}" for block in reading.blocks]
    read = [token for text in [*kept, *reading.left_out] for token in _tokens(text)]
    by_line = [_tokens(text) for _, text in lines]
    held, found = Counter(token for tokens in by_line for token in tokens), Counter(read)
    lacking, surplus = held - found, " ".join(token for token in found - held if token.isdecimal())
    # Bare text may join two figures that the reader rightly kept apart, or cut one in two.
    lost_figures = {
        token
        for token in lacking
        if token.isdecimal() and len(token) > 1 and token not in surplus
        if not any(found[token[:cut]] and found[token[cut:]] and token not in found for cut in range(1, len(token)))
    }
    suspects = (
        (line, tokens)
        for line, tokens in zip(lines, by_line, strict=True)
        if _lacks_a_run(tokens, lacking) or lost_figures.intersection(tokens[1:])  # the first may number a list
    )
    unspaced = "".join(read)  # hyphens and spaces are a reader's to mend
    return (line for line, tokens in islice(suspects, MOST_LOOKED_FOR) if "".join(tokens) not in unspaced)


def _lacks_a_run(tokens: list[str], lacking: Counter[str]) -> bool:
    """All of a short line, or several words in a row of a longer one. One word alone is as often a symbol."""
    runs = (len(list(run)) for is_lacking, run in groupby(tokens, lambda token: token in lacking) if is_lacking)
    return max(runs, default=0) >= max(2, min(len(tokens), RUN))


def _made_up(blocks: Sequence[Block], texts: Sequence[str]) -> Iterator[BareLine]:
    held = {figure for text in texts for figure in _FIGURE.findall(_normal(text))}
    joined = " ".join(held)
    for block in blocks:
        for figure in _FIGURE.findall(_ADDED.sub(" ", block.text)):
            # Bare text may join a footnote's mark to a figure that the reader rightly kept apart.
            if (figure := _normal(figure)) not in held and figure not in joined:
                yield f"page {block.page}" if block.page else "", f"{figure}, in: {block.text}"


def _listed(lines: Iterable[BareLine]) -> str:
    found = list(islice(lines, SHOWN + 1))
    quotes = [f"“{_short(text)}”{f' ({place})' if place else ''}" for place, text in found[:SHOWN]]
    return "; ".join(quotes) + (" and more" if len(found) > SHOWN else "")


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= SHOWN_CHARS else f"{line[:SHOWN_CHARS]}…"


def _tokens(text: str) -> list[str]:
    return list(map(sys.intern, _TOKEN.findall(_normal(text))))  # or a long file's would fill the memory


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
