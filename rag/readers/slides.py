"""Read each slide of a PowerPoint file under its title, in the order that a screen reader follows."""

from collections.abc import Iterator

from lxml import etree
from pptx import Presentation
from pptx.opc.package import Part
from pptx.slide import Slide

from rag.documents import Block, Document, Reading
from rag.readers.grids import without_struck
from rag.readers.limits import check_cells
from rag.readers.outline import LONGEST_HEADING
from rag.readers.shapes import RELATION, Element, ShapeText, parse_part, plain_paragraphs
from rag.readers.strict import transitional
from rag.readers.styled_text import STRUCK_CELL, Omissions, named, run_together
from rag.readers.tables import table_blocks

TITLES = ("title", "ctrTitle")
FURNITURE = ("dt", "ftr", "hdr", "sldNum")
ON, OFF = ("1", "true"), ("0", "false")


def read_slides(document: Document) -> Reading:
    omissions = Omissions()
    blocks: list[Block] = []
    hidden, pictures = [], []
    for number, slide in enumerate(Presentation(transitional(document.content)).slides, 1):
        if slide.element.get("show") in OFF:
            hidden.append(str(number))
            unseen = Omissions()
            omissions.leave_out(*(block.text for block in _SlideReader(slide, number, unseen).read()), *unseen.left_out)
            continue
        found = _SlideReader(slide, number, omissions).read()
        if all(block.kind == "heading" for block in found) and slide.element.find(".//{*}pic") is not None:
            pictures.append(str(number))
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            omissions.warnings.append("Comments on its slides were left out.")
        blocks += found
    if hidden:
        omissions.warnings.append(f"Hidden slides were left out ({named(hidden)}). Unhide them to have them read.")
    if pictures:
        omissions.warnings.append(
            f"Pictures on slides are not read ({named(pictures)}). If they hold text, save the file as a PDF."
        )
    return omissions.reading(blocks)


class _SlideReader:
    def __init__(self, slide: Slide, number: int, omissions: Omissions) -> None:
        self.slide, self.number, self.omissions = slide, number, omissions
        self.text = self._text_of(slide.part)
        self.title: Block | None = None

    def read(self) -> list[Block]:
        body = list(self._shapes(self.slide.shapes.element))
        if self.title is None and len(body) > 1 and _could_be_title(body[0]):
            self.title = Block("heading", body.pop(0).text, 2)
        body += self._notes()
        if self.title is None and not body:
            return []
        return [self.title or Block("heading", "Untitled slide", 2), *body]

    def _text_of(self, part: Part) -> ShapeText:
        addresses = {key: link.target_ref for key, link in part.rels.items() if link.is_external}
        return ShapeText(self.omissions, addresses)

    def _notes(self) -> Iterator[Block]:
        if not self.slide.has_notes_slide:
            return
        notes = self.slide.notes_slide
        for shape in notes.element.iter("{*}sp"):
            if _role(shape) in FURNITURE:
                self.omissions.leave_out(*plain_paragraphs(shape))
            elif text := run_together(self._text_of(notes.part).blocks(shape.find("{*}txBody"))):
                yield Block("paragraph", f"Speaker notes: {text}")

    def _shapes(self, group: Element) -> Iterator[Block]:
        for shape in group.iterchildren("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}AlternateContent"):
            kind, properties = etree.QName(shape).localname, shape.find("*/{*}cNvPr")
            if _role(shape) in FURNITURE or (properties is not None and properties.get("hidden") in ON):
                self.omissions.leave_out(*plain_paragraphs(shape))
            elif kind == "AlternateContent":  # the second choice repeats the first for older versions
                yield from self._shapes(shape[0])
            elif kind == "grpSp":
                yield from self._shapes(shape)
            elif kind == "graphicFrame":
                yield from self._graphic(shape)
            else:
                yield from self._shape(shape)

    def _shape(self, shape: Element) -> Iterator[Block]:
        role = _role(shape)
        blocks = self.text.blocks(shape.find("{*}txBody"), bulleted=role == "obj", link=self.text.link_of(shape))
        if role not in TITLES or self.title:
            yield from blocks
        elif title := run_together(blocks):
            self.title = Block("heading", title, 1 if role == "ctrTitle" else 2)

    def _graphic(self, frame: Element) -> Iterator[Block]:
        if (table := frame.find(".//{*}tbl")) is not None:
            yield from table_blocks(without_struck(self._grid(table)))
        elif (diagram := frame.find(".//{*}relIds")) is not None:
            data = self.slide.part.related_part(diagram.get(RELATION + "dm"))
            yield from self.text.diagram(parse_part(data.blob))
        else:
            self.omissions.unread.append(
                f"A chart or embedded file on slide {self.number} was not read. Put its figures in a table."
            )

    def _grid(self, table: Element) -> list[list[str]]:
        grid: list[list[str]] = []
        count = 0
        for row in table.iterchildren("{*}tr"):
            texts: list[str] = []
            for cell in row.iterchildren("{*}tc"):
                check_cells(count := count + 1)
                if cell.get("hMerge") in ON and texts:
                    texts.append(texts[-1])
                elif cell.get("vMerge") in ON and grid and len(texts) < len(grid[-1]):
                    texts.append(grid[-1][len(texts)])
                else:
                    struck = self.omissions.struck
                    text = run_together(self.text.blocks(cell.find("{*}txBody")))
                    texts.append(text or (STRUCK_CELL if self.omissions.struck > struck else ""))
            grid.append(texts)
        return grid


def _role(shape: Element) -> str:
    """The kind of placeholder that a shape fills, if any."""
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", "obj"))


def _could_be_title(block: Block) -> bool:
    return block.kind == "paragraph" and len(block.text) <= LONGEST_HEADING and not block.text.endswith(".")
