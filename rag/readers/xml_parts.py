"""The XML parts inside an Office or OpenDocument file, and the links between them."""

import posixpath
import re
from collections.abc import Iterator
from io import BytesIO
from typing import TypeAlias
from zipfile import ZipFile

from lxml import etree

Element: TypeAlias = etree._Element

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
RELATION = f"{{{OFFICE}/relationships}}"
# Office's "Strict" files differ from the usual ones in their namespaces, which the libraries do not know.
STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
SAFELY = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
CHUNK_BYTES = 2**18
ON = ("1", "true")  # as an attribute says that a setting is


class Package:
    def __init__(self, content: bytes | ZipFile) -> None:
        self._archive = archive = ZipFile(BytesIO(content)) if isinstance(content, bytes) else content
        self._present = set(archive.namelist())
        self._links: dict[str, dict[str, Element]] = {}

    def matching(self, pattern: str) -> list[str]:
        """Return the names of the parts that match it."""
        return [name for name in self._archive.namelist() if re.fullmatch(pattern, name)]

    def read(self, name: str) -> bytes:
        """Empty if the file has no such part."""
        return self._archive.read(name) if name in self._present else b""

    def part(self, name: str) -> Element:
        """Empty if the file has no such part."""
        return parse_part(STRICT.sub(USUAL, self.read(name) or b"<missing/>"), name)

    def pieces(self, name: str) -> Iterator[Element]:
        """Yield each child of the part's body or, with no body, its root. A piece's next sibling can be looked at.

        Each is let go once the next is asked for, as a long part's whole tree would take over ten times its size.
        """
        xml = STRICT.sub(USUAL, self._archive.read(name))
        parser, body = etree.XMLPullParser(["start"], tag="{*}body", base_url=name, huge_tree=True, **SAFELY), None
        for start in range(0, len(xml), CHUNK_BYTES):
            parser.feed(xml[start : start + CHUNK_BYTES])
            for _, element in parser.read_events():
                body = element if body is None else body
            for piece in () if body is None else body[:-2]:  # the last may be unfinished
                yield piece
                piece.getparent().remove(piece)
        root = parser.close()
        yield from [root] if body is None else list(body)

    def related(self, name: str, kind: str) -> list[str]:
        """Return the names of the parts of that kind to which a part links."""
        links = (link for link in self._links_of(name).values() if link.get("Type", "").endswith(f"/{kind}"))
        return [target for link in links if (target := _beside(name, link.get("Target", ""))) in self._present]

    def addresses(self, name: str) -> dict[str, str]:
        """Return a part's links to the outside, by their ids."""
        links = self._links_of(name).items()
        return {key: link.get("Target", "") for key, link in links if link.get("TargetMode") == "External"}

    def target(self, element: Element, link_id: str | None) -> str:
        """Where a link leads. Each part numbers its own links."""
        link = self._links_of(element.getroottree().docinfo.URL).get(link_id or "")
        return "" if link is None else str(link.get("Target", ""))

    def linked_name(self, element: Element, link_id: str | None) -> str:
        return _beside(element.getroottree().docinfo.URL, self.target(element, link_id))

    def _links_of(self, name: str) -> dict[str, Element]:
        if name not in self._links:
            links = self.part(_beside(name, f"_rels/{posixpath.basename(name)}.rels"))
            self._links[name] = {link.get("Id") or link.get("Type"): link for link in links}
        return self._links[name]


def _beside(name: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), target)).lstrip("/")


def parse_part(content: bytes, name: str = "") -> Element:
    """The tree keeps the name as its address, which tells whose links its elements use."""
    return etree.fromstring(content, etree.XMLParser(**SAFELY), base_url=name)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def local_attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}


def transitional(content: bytes) -> BytesIO:
    """Return the file with the usual namespaces, if it is a Strict one."""
    with ZipFile(BytesIO(content)) as archive:
        names = archive.namelist()
        if not any(STRICT.search(archive.read(name)) for name in names if name.endswith((".rels", "workbook.xml"))):
            return BytesIO(content)
        with ZipFile(file := BytesIO(), "w") as copy:
            for name in names:
                part = archive.read(name)
                copy.writestr(name, STRICT.sub(USUAL, part) if name.endswith((".xml", ".rels")) else part)
    return file
