"""The text in Office's shapes and SmartArt, which slides, sheets and Word's drawings write in the same way."""

from collections.abc import Iterator, Mapping

from rag.documents import Block
from rag.readers.outline import OutlineLine
from rag.readers.styled_text import Omissions, StyledSpan, joined, paragraph_lines, text_of
from rag.readers.symbols import equation, numeral
from rag.readers.text import BULLET
from rag.readers.xml_parts import ON, RELATION, Element, local_name

NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "thaiAlpha": "ก", "thaiNum": "๑"}


def plain_paragraphs(root: Element) -> list[str]:
    return ["".join(text.text or "" for text in paragraph.iter("{*}t")) for paragraph in root.iter("{*}p")]


class ShapeText:
    """`links` gives the address for a relationship's id. Each part numbers its own."""

    def __init__(self, omissions: Omissions, links: Mapping[str, str]) -> None:
        self._omissions, self._links = omissions, links

    def lines(self, shape: Element, *, bulleted: bool = False, link: str = "") -> Iterator[OutlineLine]:
        counts: dict[int, int] = {}
        for paragraph in shape.iterfind("{*}txBody/{*}p"):
            spans = list(self._spans(paragraph, link))
            if not text_of(spans).strip():
                continue
            depth = int(setting(paragraph, "{*}pPr", "lvl") or 0)
            counts = {level: count for level, count in counts.items() if level <= depth}
            if (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
                counts[depth] = counts.get(depth, 0) + 1
                marker = _number(counts[depth] + int(numbering.get("startAt", 1)) - 1, numbering.get("type", ""))
            else:
                counts.pop(depth, None)
                has_bullet = bulleted or paragraph.find("{*}pPr/{*}buChar") is not None
                marker = BULLET if has_bullet and paragraph.find("{*}pPr/{*}buNone") is None else ""
            yield from paragraph_lines(spans, self._omissions, None, marker, depth + 1 if marker else 0)

    def link_of(self, shape: Element) -> str:
        """Where a click on the whole shape leads."""
        return self._links.get(setting(shape, "*/{*}cNvPr/{*}hlinkClick", RELATION + "id"), "")

    def text(self, shape: Element) -> str:
        """Return all its paragraphs on one line."""
        spans = (span for each in shape.iter("{*}p") for span in (*self._spans(each, ""), StyledSpan(" ")))
        return joined(spans, self._omissions)

    def diagram(self, data: Element) -> Iterator[OutlineLine]:
        """Yield SmartArt as a list, each shape followed by those under it."""
        points = {point.get("modelId"): point for point in data.iter("{*}pt")}
        links = [link for link in data.iter("{*}cxn") if link.get("type", "parOf") == "parOf"]
        under: dict[str, list[str]] = {}
        for link in sorted(links, key=lambda link: int(link.get("srcOrd", 0))):
            under.setdefault(link.get("srcId"), []).append(link.get("destId"))
        roots = sorted(points, key=lambda name: points[name].get("type") != "doc")
        waiting = [(name, 0) for name in reversed(roots)]
        while waiting:
            name, depth = waiting.pop()
            if name in points:
                if text := self.text(points.pop(name)):
                    yield OutlineLine(Block("item", text, max(depth, 1), BULLET))
                waiting += [(below, depth + 1) for below in reversed(under.get(name, []))]

    def _spans(self, paragraph: Element, link: str) -> Iterator[StyledSpan]:
        for run in paragraph:
            match local_name(run):
                case "br":
                    yield StyledSpan("\n")
                case "m":
                    yield StyledSpan(equation(run, lambda part: part.findtext("{*}t") or ""))
                case "AlternateContent":
                    yield from self._spans(run[0], link)
                case "r" | "fld":
                    text = run.findtext("{*}t") or ""
                    height = float(setting(run, "{*}rPr", "baseline").rstrip("%") or 0)
                    is_symbol = any("\uf000" <= character <= "\uf0ff" for character in text)
                    yield StyledSpan(
                        text,
                        struck=setting(run, "{*}rPr", "strike") in ("sngStrike", "dblStrike"),
                        shift="raised" if height > 0 else "lowered" if height < 0 else "",
                        font=setting(run, "{*}rPr/{*}sym" if is_symbol else "{*}rPr/{*}latin", "typeface"),
                        link=self._links.get(setting(run, "{*}rPr/{*}hlinkClick", RELATION + "id"), link),
                        bold=setting(run, "{*}rPr", "b") in ON,
                        size=int(setting(run, "{*}rPr", "sz") or 0) / 100,
                    )


def setting(element: Element, path: str, attribute: str) -> str:
    found = element.find(path)
    return "" if found is None else str(found.get(attribute, ""))


def _number(count: int, scheme: str) -> str:
    number = numeral(count, next((first for name, first in NUMERALS.items() if scheme.startswith(name)), "1"))
    return f"({number})" if scheme.endswith("ParenBoth") else f"{number})" if "Paren" in scheme else f"{number}."
