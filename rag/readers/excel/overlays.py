"""What lies on top of a sheet's cells: text boxes, SmartArt, tick boxes and comments."""

from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from rag.documents import Block
from rag.readers.form_marks import TICKED, UNTICKED
from rag.readers.shapes import ShapeText, plain_paragraphs
from rag.readers.styled_text import Omissions, named
from rag.readers.text import tidy
from rag.readers.xml_parts import Package

UNREAD_CONTROLS = ("drop", "list")


class Overlays:
    def __init__(self, archive: ZipFile, part: str, sheet: str, omissions: Omissions) -> None:
        self._package, self._omissions, self._place = Package(archive), omissions, f"on the sheet “{sheet}”"
        self._part = part

    def text_boxes(self) -> Iterator[Block]:
        for drawing in self._package.related(self._part, "drawing"):
            text = ShapeText(self._omissions, self._package.addresses(drawing))
            root = self._package.part(drawing)
            etree.strip_elements(root, "{*}Fallback")  # it repeats a shape for older versions
            for shape in root.iter("{*}sp"):
                if shape.find("*/{*}cNvPr[@hidden='1']") is None:
                    yield from (line.block for line in text.lines(shape.find("{*}txBody"), link=text.link_of(shape)))
                else:
                    self._omissions.leave_out(*plain_paragraphs(shape))
            for diagram in self._package.related(drawing, "diagramData"):
                yield from (line.block for line in text.diagram(self._package.part(diagram)))

    def tick_boxes(self) -> Iterator[tuple[tuple[int, int], str]]:
        """Each with the row and column of the cell that it lies on."""
        for drawing in self._package.related(self._part, "vmlDrawing"):
            # Excel writes these parts with HTML's unclosed tags.
            root = etree.fromstring(self._package.read(drawing), etree.XMLParser(recover=True, resolve_entities=False))
            for control in [] if root is None else root.iter("{*}ClientData"):
                kind, anchor = control.get("ObjectType", "").lower(), control.findtext("{*}Anchor")
                if kind in ("checkbox", "radio") and anchor:
                    left, _, top, _, _, _, bottom, _ = map(int, anchor.split(","))
                    mark = TICKED if (control.findtext("{*}Checked") or "").strip() == "1" else UNTICKED
                    label = "".join(text for box in control.getparent().iter("{*}textbox") for text in box.itertext())
                    # A box is taller than a row, so it often starts in the row above its own.
                    yield ((top + bottom) // 2 + 1, left + 1), tidy(f"{mark} {label}")
                elif kind in UNREAD_CONTROLS:
                    self._not_read()

    def report_the_rest(self) -> None:
        if any(self._package.related(self._part, kind) for kind in ("control", "oleObject", "package")):
            self._not_read()
        places = []
        for part in self._package.related(self._part, "comments"):
            for comment in self._package.part(part).iter("{*}comment"):
                places.append(comment.get("ref"))
                self._omissions.leave_out("".join(comment.itertext()))
        if places:
            self._omissions.warnings.append(
                f"Comments and notes {self._place} were left out ({named(places)}). "
                "If one states a rule, put it in a cell."
            )

    def _not_read(self) -> None:
        self._omissions.unread.append(
            f"A form control or embedded file {self._place} was not read. Put what it says in a cell."
        )
