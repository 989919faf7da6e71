"""Read each slide of a PowerPoint file under its title as it is shown, and then its notes."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pptx import Presentation
from pptx.opc.package import Part
from pptx.slide import Slide

from rag.documents import Block, Document, Reading
from rag.readers.grids import Join, TableCell, TableReader
from rag.readers.outline import LONGEST_HEADING, OutlineLine, with_tables_at_tabs
from rag.readers.shapes import ShapeText, plain_paragraphs, setting
from rag.readers.styled_text import Omissions, named, run_together
from rag.readers.xml_parts import ON, RELATION, Element, local_name, parse_part, transitional

TITLES = ("title", "ctrTitle")
FURNITURE = ("dt", "ftr", "hdr", "sldNum")
CHART = "A chart or embedded file on slide {} was not read. Put its figures in a table."
PICTURES = "Pictures on slides are not read ({}). If they hold text, save the file as a PDF."
END_OF_COLUMNS = OutlineLine(Block("heading", "", 2))  # what follows is under the slide's title again
OVERLAP = 150_000  # of 914,400 to an inch: boxes that only touch often overlap by this much


class Extent(NamedTuple):
    start: float
    end: float

    @property
    def inner(self) -> "Extent":
        margin = min(OVERLAP, (self.end - self.start) / 4)
        return Extent(self.start + margin, self.end - margin)

    def meets(self, other: "Extent") -> bool:
        return self.start < other.end and other.start < self.end


class Placed(NamedTuple):
    across: Extent
    down: Extent
    lines: list[OutlineLine]

    @property
    def weight(self) -> tuple[bool, float]:
        return self.lines[0].bold, self.lines[0].size


ANYWHERE = Extent(-math.inf, math.inf)
Area = tuple[Extent, Extent]


def read_slides(document: Document) -> Reading:
    omissions = Omissions()
    blocks: list[Block] = []
    hidden, pictures = [], []
    deck = Presentation(transitional(document.content))
    area = Extent(0, deck.slide_width or math.inf), Extent(0, deck.slide_height or math.inf)
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(str(number))
            unseen = Omissions()
            omissions.leave_out(*(block.text for block in _SlideReader(slide, number, unseen).read(area)))
            omissions.leave_out(*unseen.left_out)
            continue
        found = _SlideReader(slide, number, omissions).read(area)
        if all(block.kind == "heading" for block in found) and slide.element.find(".//{*}pic") is not None:
            pictures.append(str(number))
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            omissions.warnings.append("Comments on its slides were left out.")
        blocks += found
    if hidden:
        omissions.warnings.append(f"Hidden slides were left out ({named(hidden)}). Unhide them to have them read.")
    if pictures:
        omissions.warnings.append(PICTURES.format(named(pictures)))
    return omissions.reading(blocks)


class _SlideReader:
    def __init__(self, slide: Slide, number: int, omissions: Omissions) -> None:
        self.slide, self.number, self.omissions = slide, number, omissions
        self.text, self.tables = self._text_of(slide.part), TableReader(omissions)
        self.title: Block | None = None

    def read(self, area: Area) -> list[Block]:
        body = self._shapes(self.slide.shapes.element, area)
        if self.title is None and len(body) > 1 and _could_be_title(body[:1]):
            self.title = Block("heading", body.pop(0).block.text, 2)
        body += self._notes() if self.slide.has_notes_slide else ()
        if self.title is None and not body:
            return []
        title = self.title or Block("heading", "Untitled slide", 2)
        blocks = [title]
        for line, following in pairwise([*with_tables_at_tabs(body), END_OF_COLUMNS]):
            if line is not END_OF_COLUMNS:
                blocks.append(line.block)
            elif following.block.kind != "heading":
                blocks.append(title)
        return blocks

    def _text_of(self, part: Part) -> ShapeText:
        return ShapeText(self.omissions, {key: link.target_ref for key, link in part.rels.items() if link.is_external})

    def _notes(self) -> Iterator[OutlineLine]:
        notes = self.slide.notes_slide
        for shape in notes.element.iter("{*}sp"):
            if _role(shape) in FURNITURE:
                self.omissions.leave_out(*plain_paragraphs(shape))
            elif text := run_together(self._text_of(notes.part).lines(shape)):
                yield OutlineLine(Block("paragraph", f"Speaker notes: {text}"))

    def _shapes(self, group: Element, area: Area) -> list[OutlineLine]:
        """`area` is the slide's, in the group's own measure."""
        placed = []
        for shape in group.iterchildren("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}AlternateContent"):
            kind, place = local_name(shape), self._place(shape)
            # A title is put off the slide to name it for screen readers.
            is_outside = _role(shape) not in TITLES and not all(map(Extent.meets, place, area))
            if is_lost := is_outside and any(plain_paragraphs(shape)):
                self.omissions.warnings.append("Text that lies off the edge of a slide was left out.")
            if is_lost or _role(shape) in FURNITURE or setting(shape, "*/{*}cNvPr", "hidden") in ON:
                self.omissions.leave_out(*plain_paragraphs(shape))
            elif kind == "AlternateContent":  # the second choice repeats the first for older versions
                placed.append(Placed(*place, self._shapes(shape[0], area)))
            elif kind == "grpSp":
                placed.append(Placed(*place, self._shapes(shape, _within(shape, area))))
            else:
                placed.append(Placed(*place, self._graphic(shape) if kind == "graphicFrame" else self._shape(shape)))
        return list(_in_order([each for each in placed if each.lines]))

    def _place(self, shape: Element) -> Area:
        if place := _frame(shape.find(".//{*}xfrm"), "off", "ext"):
            return place
        # A placeholder that was never moved stands where its layout says.
        for each in self.slide.placeholders:
            if each.element is shape and each.width and each.height:
                return Extent(each.left, each.left + each.width), Extent(each.top, each.top + each.height)
        return ANYWHERE, ANYWHERE

    def _shape(self, shape: Element) -> list[OutlineLine]:
        role = _role(shape)
        lines = list(self.text.lines(shape, bulleted=role == "obj", link=self.text.link_of(shape)))
        if role not in TITLES or self.title:
            return lines
        if title := run_together(lines):
            self.title = Block("heading", title, 1 if role == "ctrTitle" else 2)
        return []

    def _graphic(self, frame: Element) -> list[OutlineLine]:
        if (table := frame.find(".//{*}tbl")) is not None:
            rows = [list(map(self._cell, row.iterchildren("{*}tc"))) for row in table.iterchildren("{*}tr")]
            # PowerPoint turns the header row on unasked.
            return self.tables.lines(rows, header_is_usual=any(each.get("firstRow") in ON for each in table[:1]))
        if (diagram := frame.find(".//{*}relIds")) is not None:
            data = self.slide.part.related_part(diagram.get(RELATION + "dm"))
            return list(self._text_of(data).diagram(parse_part(data.blob)))
        self.omissions.unread.append(CHART.format(self.number))
        return []

    def _cell(self, cell: Element) -> TableCell:
        joins: Join = "left" if cell.get("hMerge") in ON else "above" if cell.get("vMerge") in ON else ""
        if joins:  # its own text does not show
            self.omissions.leave_out(*plain_paragraphs(cell))
            return TableCell([], joins=joins)
        fill = "".join(colour.get("val", "") for colour in cell.iterfind("{*}tcPr/{*}solidFill/*"))
        return self.tables.cell(self.text.lines(cell), fill=fill)


def _frame(transform: Element | None, corner: str, size: str) -> Area | None:
    start, extent = (None if transform is None else transform.find("{*}" + tag) for tag in (corner, size))
    if start is None or extent is None:
        return None
    x, y = int(start.get("x", 0)), int(start.get("y", 0))
    width, height = int(extent.get("cx", 0)), int(extent.get("cy", 0))
    return (Extent(x, x + width), Extent(y, y + height)) if width and height else None


def _within(group: Element, area: Area) -> Area:
    """Return the area in the measure of a group's shapes, which moving or stretching the group does not change."""
    transform = group.find("*/{*}xfrm")
    outer, inner = _frame(transform, "off", "ext"), _frame(transform, "chOff", "chExt")
    if not outer or not inner:
        return ANYWHERE, ANYWHERE
    across, down = (
        Extent(*(own.start + (edge - shown.start) * (own.end - own.start) / (shown.end - shown.start) for edge in side))
        for side, shown, own in zip(area, outer, inner, strict=True)
    )
    return across, down


def _role(shape: Element) -> str:
    """The kind of placeholder that a shape fills, if any."""
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", "obj"))


def _in_order(shapes: list[Placed]) -> Iterator[OutlineLine]:
    """Order the shapes as the eye does: from the top and the left, with each column under its own subheading.

    Shapes that lie on each other keep the order that they were given.
    """
    bands = _parted(shapes, 1)[::-1]
    while bands:
        columns = _parted(bands.pop(), 0)
        heads = [column[0] for column in columns]
        if len(columns) == 1:
            yield from (line for shape in columns[0] for line in shape.lines)
        elif all(len(column) == 1 and _could_be_title(column[0].lines) for column in columns) and (
            under := _take_columns(heads, bands)
        ):
            are_names = all(head.lines[0].block.text[0].isalpha() for head in heads)  # not figures over captions
            for head, column in zip(heads, under, strict=True):
                yield OutlineLine(Block("heading", head.lines[0].block.text, 3)) if are_names else head.lines[0]
                yield from _in_order(column)
            yield from [END_OF_COLUMNS] if are_names else []
        else:
            yield from (line for column in columns for line in _in_order(column))


def _could_be_title(lines: list[OutlineLine]) -> bool:
    block = lines[0].block
    is_short = len(lines) == 1 and len(block.text) <= LONGEST_HEADING and not block.text.endswith(".")
    return is_short and block.kind == "paragraph"


def _take_columns(heads: list[Placed], bands: list[list[Placed]]) -> list[list[Placed]]:
    """Move the next bands into a column under each head, for as long as they fit and are plainly no heads."""
    columns: list[list[Placed]] = [[] for _ in heads]
    while bands:
        widths = [shape.across.inner for shape in bands[-1]]
        above = [[i for i, head in enumerate(heads) if head.across.inner.meets(width)] for width in widths]
        if any(len(places) != 1 for places in above):
            break
        pairs = [(i, shape) for (i,), shape in zip(above, bands[-1], strict=True)]
        is_lone = len(pairs) == 1  # such as a remark at the foot, which is about the whole slide
        is_alike = any(_could_be_title(shape.lines) and shape.weight >= heads[i].weight for i, shape in pairs)
        # A bold label with its value to the right heads nothing.
        if is_lone or is_alike or len({head.lines[0].bold for head in heads}) > 1:
            break
        for i, shape in pairs:
            columns[i].append(shape)
        bands.pop()
    return columns if any(columns) else []


def _parted(shapes: list[Placed], axis: int) -> list[list[Placed]]:
    """Part them wherever a gap runs all the way through."""
    extents = [(shape.down if axis else shape.across).inner for shape in shapes]
    parts: list[list[int]] = []
    end = -math.inf
    for i in sorted(range(len(shapes)), key=extents.__getitem__):
        if extents[i].start > end:
            parts.append([])
        parts[-1].append(i)
        end = max(end, extents[i].end)
    return [[shapes[i] for i in sorted(part)] for part in parts]
