"""The settings of a Word file's elements, and the styles and numbering that they share."""

import re
from collections.abc import Iterator

from rag.readers.symbols import BOXES, as_drawn, numeral
from rag.readers.text import BULLET, tidy
from rag.readers.xml_parts import OFFICE, Element

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
MATH = f"{{{OFFICE}/math}}"

PLACEHOLDER = re.compile(r"%([1-9])")


def value(element: Element | None, *path: str, attribute: str = "val") -> str | None:
    """A setting's value. One that is present with no value is switched on."""
    for tag in path:
        if element is None:
            return None
        element = next(element.iterchildren(W + tag), None)
    return None if element is None else element.get(W + attribute, "1" if attribute == "val" else None)


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get(W + "styleId"): style for style in part.iterchildren(W + "style")}
        self._settings: dict[tuple[str | None, tuple[str, ...], str], str | None] = {}
        usual = part.xpath("*[@w:type='paragraph'][@w:default='1']/@w:styleId", namespaces={"w": NAMESPACE})
        self.usual: str | None = usual[0] if usual else None
        self.usual_size = value(part, "docDefaults", "rPrDefault", "rPr", "sz") or "20"
        self.usual_complex_size = value(part, "docDefaults", "rPrDefault", "rPr", "szCs")

    def name(self, style: str | None) -> str:
        """Built-in styles keep their English names in every language; their ids do not."""
        return (self.setting(style, "name") or style or "").lower()

    def setting(self, style: str | None, *path: str, attribute: str = "val") -> str | None:
        key = (style, path, attribute)
        if key not in self._settings:
            found = (value(ancestor, *path, attribute=attribute) for ancestor in self._lineage(style))
            self._settings[key] = next((setting for setting in found if setting is not None), None)
        return self._settings[key]

    def marks_first_row(self, table_style: str | None) -> bool:
        parts = (part for style in self._lineage(table_style) for part in style.iterchildren(W + "tblStylePr"))
        first = (part for part in parts if part.get(W + "type") == "firstRow")
        return any(is_on(value(part, "rPr", "b")) or value(part, "tcPr", "shd") for part in first)

    def _lineage(self, style: str | None) -> Iterator[Element]:
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")


class Numbering:
    """Works out the automatic numbers that Word shows, since the file holds only the rules for them."""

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
