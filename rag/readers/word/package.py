"""The XML parts inside a Word file, and the styles that they share."""

import posixpath
from collections.abc import Iterator
from typing import TypeAlias
from zipfile import ZipFile

from lxml import etree

Element: TypeAlias = etree._Element

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT_NAMESPACE = "http://purl.oclc.org/ooxml/wordprocessingml/main"
W = f"{{{NAMESPACE}}}"


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        main = self._related("")["officeDocument"]
        self.document = self._parse(main)
        self._parts = self._related(main)

    def part(self, kind: str) -> Element:
        """Empty if the file has no such part."""
        return self._parse(self._parts[kind]) if kind in self._parts else etree.Element("missing")

    def _related(self, name: str) -> dict[str, str]:
        folder, file = posixpath.split(name)
        present = set(self._archive.namelist())
        links = posixpath.join(folder, "_rels", f"{file}.rels")
        targets = {
            link.get("Type").rpartition("/")[2]: posixpath.normpath(posixpath.join(folder, link.get("Target")))
            for link in (self._parse(links) if links in present else [])
        }
        return {kind: target.lstrip("/") for kind, target in targets.items() if target.lstrip("/") in present}

    def _parse(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        return etree.fromstring(self._archive.read(name).replace(STRICT_NAMESPACE.encode(), NAMESPACE.encode()), parser)


def value(element: Element | None, *path: str) -> str | None:
    """A setting's value. One that is present with no value is switched on."""
    for tag in path:
        if element is None:
            return None
        element = next(element.iterchildren(W + tag), None)
    return None if element is None else str(element.get(W + "val", "1"))


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get(W + "styleId"): style for style in part.iterchildren(W + "style")}
        self._settings: dict[tuple[str | None, tuple[str, ...]], str | None] = {}
        usual = part.xpath("*[@w:type='paragraph'][@w:default='1']/@w:styleId", namespaces={"w": NAMESPACE})
        self.usual: str | None = usual[0] if usual else None
        self.usual_size = value(part, "docDefaults", "rPrDefault", "rPr", "sz") or "20"

    def name(self, style: str | None) -> str:
        """Built-in styles keep their English names in every language; their ids do not."""
        return (self.setting(style, "name") or style or "").lower()

    def setting(self, style: str | None, *path: str) -> str | None:
        if (style, path) not in self._settings:
            found = (value(ancestor, *path) for ancestor in self._lineage(style))
            self._settings[style, path] = next((setting for setting in found if setting is not None), None)
        return self._settings[style, path]

    def _lineage(self, style: str | None) -> Iterator[Element]:
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")
