"""The settings of a Word file's elements, and the styles that they share."""

from collections.abc import Iterator

from rag.readers.xml_parts import OFFICE, Element

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
MATH = f"{{{OFFICE}/math}}"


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
