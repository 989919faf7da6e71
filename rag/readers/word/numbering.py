"""Work out the automatic numbers that Word shows, since the file holds only the rules for them."""

import re

from rag.readers.form_marks import BOXES, as_drawn
from rag.readers.numerals import numeral
from rag.readers.text import BULLET, tidy
from rag.readers.word.styles import Styles, W, is_on, value
from rag.readers.xml_parts import Element

PLACEHOLDER = re.compile(r"%([1-9])")


class Numbering:
    def __init__(self, part: Element, styles: Styles) -> None:
        schemes = {scheme.get(W + "abstractNumId"): scheme for scheme in part.iterchildren(W + "abstractNum")}
        lists = {listing.get(W + "numId"): listing for listing in part.iterchildren(W + "num")}
        self._levels: dict[str, dict[int, Element]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = {}
        shared: dict[Element, dict[int, int]] = {}  # lists of one scheme count on from each other
        for list_id, listing in lists.items():
            scheme = schemes.get(value(listing, "abstractNumId"))
            if link := value(scheme, "numStyleLink"):
                linked = lists.get(styles.setting(link, "pPr", "numPr", "numId"))
                scheme = schemes.get(value(linked, "abstractNumId"))
            if scheme is None:
                continue
            levels = [*scheme.iter(W + "lvl"), *listing.iter(W + "lvl")]
            self._levels[list_id] = {int(level.get(W + "ilvl", 0)): level for level in levels}
            self._counts[list_id] = shared.setdefault(scheme, {})
            for override in listing.iterchildren(W + "lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[list_id, int(override.get(W + "ilvl", 0))] = int(start)

    def depth_of(self, list_id: str, style: str | None) -> int | None:
        """The level of a list that is tied to a paragraph style."""
        levels = self._levels.get(list_id, {})
        return next((depth for depth, level in levels.items() if style and value(level, "pStyle") == style), None)

    def next(self, list_id: str, depth: int) -> str:
        """Count one more paragraph, and give its number or bullet."""
        levels = self._levels.get(list_id, {})
        if depth not in levels:
            return ""
        counts = self._counts[list_id]
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((list_id, depth), following)
        for deeper in [other for other in counts if other > depth]:
            if depth < int(value(levels.get(deeper), "lvlRestart") or deeper):
                del counts[deeper]
        pattern = value(levels[depth], "lvlText") or ""
        if value(levels[depth], "numFmt") == "bullet":
            sign = as_drawn(pattern, value(levels[depth], "rPr", "rFonts", attribute="ascii") or "")
            return sign if sign in BOXES else BULLET if pattern.strip() else ""

        def number(placeholder: re.Match[str]) -> str:
            place = int(placeholder[1]) - 1
            style = None if is_on(value(levels[depth], "isLgl")) else value(levels.get(place), "numFmt")
            return numeral(counts.get(place, 1), style or "decimal")

        return tidy(PLACEHOLDER.sub(number, pattern))


def _start(level: Element | None) -> int:
    return int(value(level, "start") or 0) if level is not None else 1
