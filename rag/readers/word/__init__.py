"""Read a Word file's body. Its page headers, footers and comments are other parts, which are never opened."""

import re
from collections.abc import Iterable, Iterator

from rag.documents import Document, Reading
from rag.readers.grids import Join, TableCell, TableReader
from rag.readers.outline import OutlineLine, find_headings, heading_level
from rag.readers.styled_text import PICTURES, TRACKED, Omissions, StyledSpan, note_lines, paragraph_lines
from rag.readers.word.runs import Content, RunReader, all_text
from rag.readers.word.styles import Numbering, Styles, W, is_on, value
from rag.readers.xml_parts import ON, Element, Package

CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
WORDED_OBJECT = re.compile(r"Equation|Excel|Word|Visio|PowerPoint")
JOINS: dict[str, Join] = {"vMerge": "above", "hMerge": "left"}
FIRST_ROW_LOOK = 0x20
CHANGES, DRAWINGS = {"ins", "del", "moveFrom", "moveTo"}, {"drawing", "pict"}
NOTED = [*(W + tag for tag in (*CHANGES, *DRAWINGS, "altChunk", "control")), "{*}chart", "{*}OLEObject"]


def read_word(document: Document) -> Reading:
    omissions, package = Omissions(), Package(document.content)
    main = package.related("", "officeDocument")[0]
    body = _Body(package, main, omissions)
    blocks = find_headings(list(body.lines(body.noting(package.pieces(main)))), omissions.left_out)
    omissions.leave_out(*map(all_text, body.notes.values()))  # their marks went with text that was left out
    if body.met & CHANGES:
        omissions.warnings.append(TRACKED)
    if body.met & DRAWINGS and all(block.kind == "heading" for block in blocks):
        omissions.warnings.append(PICTURES)
    if "chart" in body.met:
        omissions.warnings.append("Its charts are not read. Give their figures in a table too.")
    if "altChunk" in body.met:
        omissions.unread.append("Another file is embedded in it and was not read. Save it again from Word.")
    if "control" in body.met or any(map(WORDED_OBJECT.match, body.programs)):
        omissions.unread.append(
            "An embedded sheet, old equation or ActiveX control was not read. Save the file as a PDF."
        )
    return omissions.reading(blocks)


class _Body:
    def __init__(self, package: Package, main: str, omissions: Omissions) -> None:
        def part(kind: str) -> Element:
            return package.part(next(iter(package.related(main, kind)), ""))

        self.styles = Styles(part("styles"))
        self.numbering = Numbering(part("numbering"), self.styles)
        self.runs = RunReader(package, self.styles, omissions)
        self.omissions, self.tables = omissions, TableReader(omissions)
        self.notes = {(kind, note.get(W + "id")): note for kind in ("footnote", "endnote") for note in part(f"{kind}s")}
        self.met: set[str] = set()  # of the noted tags
        self.programs: set[str] = set()  # whose objects are embedded

    def noting(self, pieces: Iterable[Element]) -> Iterator[Element]:
        for piece in pieces:
            for element in piece.iter(*NOTED):
                self.met.add(element.tag.rpartition("}")[2])
                self.programs.add(element.get("ProgID", ""))
            yield piece

    def lines(self, parent: Iterable[Element]) -> Iterator[OutlineLine]:
        content = Content()
        for element in self.runs.children(parent, W + "p", W + "tbl"):
            if element.tag == W + "tbl":
                yield from self._table(element)
                continue
            style = value(element, "pPr", "pStyle") or self.styles.usual
            self.runs.read(element, style, content)
            is_deleted = value(element, "pPr", "rPr", "del") or value(element, "pPr", "rPr", "moveFrom")
            following = element.getnext()
            if is_deleted and (not content.runs or (following is not None and following.tag == W + "p")):
                continue  # with its end deleted, a paragraph joins the next and takes no number
            if CONTENTS_STYLE.fullmatch(self.styles.name(style)):
                self.omissions.leave_out("".join(run.text for run in content.runs))
            else:
                yield from self._paragraph(element, style, content.runs)
            for box in content.boxes:
                yield from self.lines(box)
            for diagram in content.diagrams:
                if not len(diagram):
                    self.omissions.unread.append(
                        "A SmartArt diagram in it is damaged and was not read. Save it again from Word."
                    )
                yield from self.runs.shapes.diagram(diagram)
            for key in content.notes:
                yield from note_lines(self.lines(self.notes.pop(key, ())))
            content = Content()

    def _paragraph(self, paragraph: Element, style: str | None, runs: list[StyledSpan]) -> Iterator[OutlineLine]:
        marker, depth = self._number(paragraph, style)
        outline = value(paragraph, "pPr", "outlineLvl") or self.styles.setting(style, "pPr", "outlineLvl")
        level = heading_level(self.styles.name(style), int(outline) if outline else None)
        cut = _bold_first_line(runs) if level is None and not marker else 0
        for part in filter(None, (runs[:cut], runs[cut:])):
            yield from paragraph_lines(part, self.omissions, level, marker, depth + 1 if marker else 0)

    def _number(self, paragraph: Element, style: str | None) -> tuple[str, int]:
        list_id = value(paragraph, "pPr", "numPr", "numId") or self.styles.setting(style, "pPr", "numPr", "numId")
        if not list_id:
            return "", 0
        depth = int(
            value(paragraph, "pPr", "numPr", "ilvl")
            or self.numbering.depth_of(list_id, style)
            or self.styles.setting(style, "pPr", "numPr", "ilvl")
            or 0
        )
        return self.numbering.next(list_id, depth), depth

    def _table(self, table: Element) -> list[OutlineLine]:
        rows = list(self.runs.children(table, W + "tr"))
        self.omissions.leave_out(*(all_text(row) for row in rows if value(row, "trPr", "del")))
        rows = [row for row in rows if not value(row, "trPr", "del")]
        # Word turns a table style's first row on unasked, so that mark is weaker than a header that repeats.
        looks = int(value(table, "tblPr", "tblLook", attribute="firstRow") in ON) * FIRST_ROW_LOOK
        looks |= int(value(table, "tblPr", "tblLook") or "20", 16)
        is_styled = bool(looks & FIRST_ROW_LOOK) and self.styles.marks_first_row(value(table, "tblPr", "tblStyle"))
        borders = [value(row, "tc", "tcPr", "tcBorders", "bottom") not in (None, "nil", "none") for row in rows[:3]]
        is_styled |= borders == [True, False, False]  # ruled off
        has_header = any(is_on(value(row, "trPr", "tblHeader")) for row in rows[:1])
        return self.tables.lines([list(self._cells(row)) for row in rows], has_header, is_styled)

    def _cells(self, row: Element) -> Iterator[TableCell]:
        if skipped := int(value(row, "trPr", "gridBefore") or 0):
            yield TableCell([], skipped)
        for cell in self.runs.children(row, W + "tc"):
            joins = [side for tag, side in JOINS.items() if value(cell, "tcPr", tag) not in (None, "restart")]
            across, fill = value(cell, "tcPr", "gridSpan"), value(cell, "tcPr", "shd", attribute="fill")
            yield self.tables.cell(self.lines(cell), int(across or 1), 1, joins[0] if joins else "", fill or "")


def _bold_first_line(runs: list[StyledSpan]) -> int:
    """How many runs make a bold line that only a line break parts from the plain text below it."""
    plain = next((i for i, run in enumerate(runs) if not run.bold and run.text.strip()), 0)
    before = "".join(run.text for run in runs[:plain])
    return plain if before.strip() and (before.endswith("\n") or runs[plain].text.startswith("\n")) else 0
