"""The XML parts inside a Word file, and the styles that they share."""

import posixpath
from collections.abc import Iterator
from typing import TypeAlias
from zipfile import ZipFile

from lxml import etree

from rag.readers.streamed import pieces_of
from rag.readers.strict import with_usual_names

Element: TypeAlias = etree._Element

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
W = f"{{{NAMESPACE}}}"
MATH = f"{{{OFFICE}/math}}"
RELATION = f"{{{OFFICE}/relationships}}"


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._present = set(archive.namelist())
        self._names: dict[Element, str] = {}  # of each part that was opened, by its root
        self._links: dict[str, dict[str, Element]] = {}
        self._main = self._related("")["officeDocument"]
        self._parts = self._related(self._main)

    def body(self) -> Iterator[Element]:
        """Its children, each let go once the next is asked for."""
        xml = with_usual_names(self._archive.read(self._main))
        for piece in pieces_of(xml, no_network=True, remove_comments=True, remove_pis=True):
            self._names[piece.getroottree().getroot()] = self._main
            yield piece

    def part(self, kind: str) -> Element:
        """Empty if the file has no such part."""
        return self._parse(self._parts[kind]) if kind in self._parts else etree.Element("missing")

    def target(self, element: Element, link_id: str | None) -> str:
        """Where a link leads. Each part numbers its own links."""
        link = self._links_of(self._names[element.getroottree().getroot()]).get(link_id or "")
        return "" if link is None else str(link.get("Target", ""))

    def linked_part(self, element: Element, link_id: str | None) -> Element:
        """Empty if the file has no such part."""
        name = _beside(self._names[element.getroottree().getroot()], self.target(element, link_id))
        return self._parse(name) if name in self._present else etree.Element("missing")

    def _related(self, name: str) -> dict[str, str]:
        links = self._links_of(name).values()
        targets = {link.get("Type").rpartition("/")[2]: _beside(name, link.get("Target")) for link in links}
        return {kind: target for kind, target in targets.items() if target in self._present}

    def _links_of(self, name: str) -> dict[str, Element]:
        if name not in self._links:
            part = _beside(name, f"_rels/{posixpath.basename(name)}.rels")
            links = self._parse(part) if part in self._present else []
            self._links[name] = {link.get("Id") or link.get("Type"): link for link in links}
        return self._links[name]

    def _parse(self, name: str) -> Element:
        xml = with_usual_names(self._archive.read(name))
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        root = etree.fromstring(xml, parser)
        self._names[root] = name
        return root


def _beside(name: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), target)).lstrip("/")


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
