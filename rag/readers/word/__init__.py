"""Read a Word file's body. Its page headers, footers and comments are other parts, which are never opened."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import ZipFile

from rag.documents import Block, Document, Reading
from rag.readers.form_marks import BOXES
from rag.readers.limits import check_cells
from rag.readers.outline import OutlineLine, find_headings
from rag.readers.spans import line_of
from rag.readers.tables import table_blocks
from rag.readers.text import BULLET, tidy, tidy_all
from rag.readers.word.diagrams import diagram_items
from rag.readers.word.numbering import Numbering
from rag.readers.word.package import Element, Package, Styles, W, is_on, value
from rag.readers.word.runs import Content, RunReader, TextRun, all_text

HEADING_STYLE = re.compile(r"heading ?([1-9])")
CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
WORDED_OBJECT = re.compile(r"Equation|Excel|Word|Visio|PowerPoint")
BODY_OUTLINE_LEVEL = 9
TRACKED, PICTURES = {"ins", "del", "moveFrom", "moveTo"}, {"drawing", "pict"}
NOTED = [*(W + tag for tag in (*TRACKED, *PICTURES, "altChunk", "control")), "{*}chart", "{*}OLEObject"]


def read_word(document: Document) -> Reading:
    with ZipFile(BytesIO(document.content)) as archive:
        package = Package(archive)
        body = _Body(package)
        blocks = find_headings(list(body.lines(body.noting(package.body()))), body.left_out)
    body.left_out += map(all_text, body.notes.values())  # their marks went with text that was left out

    warnings = []
    if body.met & TRACKED:
        warnings.append("It has tracked changes, and was read as if all were accepted. Check that they are agreed.")
    if body.runs.has_struck_text:
        warnings.append("Text that is struck through was left out.")
    if body.met & PICTURES and all(block.kind == "heading" for block in blocks):
        warnings.append("Pictures in a Word file are not read. If they are scans, save the file as a PDF.")
    if "chart" in body.met:
        warnings.append("Its charts are not read. Give their figures in a table too.")
    unread = [message for message, is_missing in _unread(body).items() if is_missing]
    return Reading(blocks, " ".join(unread), warnings, tidy_all(body.left_out))


def _unread(body: "_Body") -> dict[str, bool]:
    has_file = "altChunk" in body.met
    has_object = any(map(WORDED_OBJECT.match, body.programs)) or "control" in body.met
    return {
        "Another file is embedded in it and was not read. Save it again from Word.": has_file,
        "An embedded sheet, old equation or ActiveX control was not read. Save the file as a PDF.": has_object,
        "A SmartArt diagram in it is damaged and was not read. Save it again from Word.": body.lacks_diagram,
    }


class _Body:
    def __init__(self, package: Package) -> None:
        self.styles = Styles(package.part("styles"))
        self.numbering = Numbering(package.part("numbering"), self.styles)
        self.runs = RunReader(package, self.styles)
        self.left_out = self.runs.left_out
        self.notes = {
            (kind, note.get(W + "id")): note for kind in ("footnote", "endnote") for note in package.part(f"{kind}s")
        }
        self.cells = 0
        self.lacks_diagram = False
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
                self.left_out.append("".join(run.text for run in content.runs))
            else:
                yield from self._paragraph(element, style, content.runs)
            for box in content.boxes:
                yield from self.lines(box)
            for diagram in content.diagrams:
                self.lacks_diagram |= not len(diagram)
                yield from map(OutlineLine, diagram_items(diagram, self.left_out))
            for key in content.notes:
                if key in self.notes and (note := self._text(self.notes.pop(key))):
                    yield OutlineLine(Block("item", note if note.startswith("Note ") else f"Note: {note}"))
            content = Content()

    def _paragraph(self, paragraph: Element, style: str | None, runs: list[TextRun]) -> Iterator[OutlineLine]:
        marker, depth = self._number(paragraph, style)
        level = self._heading_level(paragraph, style)
        if level is None and not marker and (cut := _bold_first_line(runs)):
            yield from self._paragraph(paragraph, style, runs[:cut])
            runs = runs[cut:]
        text = line_of(run.span for run in runs)
        if not text:
            return
        if marker in BOXES:  # a checklist's bullet says whether the item holds
            marker, text = BULLET, f"{marker} {text}"
        if level is not None:
            block = Block("heading", text if marker in ("", BULLET) else f"{marker} {text}", level)
        else:
            block = Block("item", text, depth + 1, marker) if marker else Block("paragraph", text)
        worded = [run for run in runs if any(map(str.isalpha, run.text)) and not run.span.shift] or runs
        is_complex = 2 * sum(len(run.text) for run in worded if run.is_complex) > sum(len(run.text) for run in worded)
        main = [run for run in worded if run.is_complex == is_complex]
        yield OutlineLine(block, all(run.bold for run in main), min(run.size for run in main), is_complex)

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

    def _heading_level(self, paragraph: Element, style: str | None) -> int | None:
        name = self.styles.name(style)
        if name == "title":
            return 0
        if heading := HEADING_STYLE.fullmatch(name):
            return int(heading[1])
        outline = value(paragraph, "pPr", "outlineLvl") or self.styles.setting(style, "pPr", "outlineLvl")
        return int(outline) + 1 if outline and int(outline) < BODY_OUTLINE_LEVEL else None

    def _table(self, table: Element) -> Iterator[OutlineLine]:
        rows = list(self.runs.children(table, W + "tr"))
        self.left_out += [all_text(row) for row in rows if value(row, "trPr", "del")]
        rows = [row for row in rows if not value(row, "trPr", "del")]
        cells = [list(self.runs.children(row, W + "tc")) for row in rows]
        if len(rows) == 1 or all(len(row) == 1 for row in cells):  # a box around ordinary text
            if len(rows) == 1 and len(cells[0]) > 1 and all(len(cell.findall(W + "p")) == 1 for cell in cells[0]):
                yield from map(OutlineLine, table_blocks([[self._text(cell) for cell in cells[0]]]))
            else:
                yield from (line for row in cells for cell in row for line in self.lines(cell))
            return
        grid: list[list[str]] = []
        for row, row_cells in zip(rows, cells, strict=True):
            above = grid[-1] if grid else []
            texts = self._repeated("", value(row, "trPr", "gridBefore") or "0")
            for cell in row_cells:
                text = self._text(cell)
                if value(cell, "tcPr", "vMerge") not in (None, "restart") and len(texts) < len(above):
                    text = text or above[len(texts)]
                elif value(cell, "tcPr", "hMerge") not in (None, "restart") and texts:
                    text = text or texts[-1]
                texts += self._repeated(text, value(cell, "tcPr", "gridSpan") or "1")
            grid.append(texts)
        yield from map(OutlineLine, table_blocks(grid, has_header=is_on(value(rows[0], "trPr", "tblHeader"))))

    def _repeated(self, text: str, span: str) -> list[str]:
        self.cells += int(span)
        check_cells(self.cells)
        return [text] * int(span)

    def _text(self, parent: Element) -> str:
        """A cell or note on one line. The rows of a table inside it stay apart, in brackets."""
        blocks = [line.block for line in self.lines(parent)]
        return tidy(
            " ".join(f"({each.text})" if each.kind == "row" else f"{each.marker} {each.text}" for each in blocks)
        )


def _bold_first_line(runs: list[TextRun]) -> int:
    """How many runs make a bold line that only a line break parts from the plain text below it."""
    plain = next((i for i, run in enumerate(runs) if not run.bold and run.text.strip()), 0)
    before = "".join(run.text for run in runs[:plain])
    return plain if before.strip() and (before.endswith("\n") or runs[plain].text.startswith("\n")) else 0
