"""Read a Rich Text file (.rtf) as it would print with every tracked change accepted."""

from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from striprtf.striprtf import specialchars

from rag.documents import Document, Reading
from rag.readers.grids import Join, TableCell, TableReader
from rag.readers.outline import OutlineLine, find_headings, heading_level
from rag.readers.rich_text.groups import (
    PARAGRAPH_ENDS,
    Codes,
    Group,
    Letters,
    entries,
    group_name,
    is_text,
    numbers,
    paired,
    parse_groups,
    subgroups,
)
from rag.readers.styled_text import PICTURES, TRACKED, Omissions, Shift, StyledSpan, note_lines, paragraph_lines
from rag.readers.symbols import SIGNS, TICKED, UNTICKED
from rag.readers.text import BULLET
from rag.readers.word.runs import CONTENTS_FIELD, SYMBOL_FIELD, Field

SAME_EDGE = 60  # twentieths of a point
JOINS: dict[str, Join] = {"clmrg": "left", "clvmrg": "above"}
ROW_WORDS = {"trowd", "trhdr", "cellx", "clcbpat", *JOINS}

SWITCHES = {"b": "bold", "strike": "struck", "striked": "struck", "v": "hidden"}
SHIFTS: dict[str, Shift] = {"super": "raised", "sub": "lowered", "up": "nudged", "dn": "nudged", "nosupersub": ""}
FURNITURE = {"annotation", *(part + side for part in ("header", "footer") for side in ("", "l", "r", "f"))}
TABLE_ENDS = {"cell", "nestcell", "row", "nestrow"}
REMOVED = {"deleted", "mvf"}  # the second has been moved from here
CHANGED = {*REMOVED, "revised", "mvt"}
ACTIONS = {*PARAGRAPH_ENDS, *TABLE_ENDS, *ROW_WORDS, *CHANGED, *specialchars}
UNCHOSEN = 25  # a form field's result when it has its default


class _ParagraphLook(NamedTuple):
    heading: int | None = None
    depth: int = 0
    in_table: bool = False


class _State(NamedTuple):
    """What a group inherits from the one around it."""

    look: StyledSpan = StyledSpan()
    paragraph: _ParagraphLook = _ParagraphLook()
    font: int | None = None
    fallback: int = 1
    is_deleted: bool = False


def read_rich_text(document: Document) -> Reading:
    root, omissions = parse_groups(document.content), Omissions()
    reader = _GroupReader(root, omissions)
    blocks = find_headings(reader.lines(root, _State(font=reader.letters.usual_font)), omissions.left_out)
    if reader.letters.has_failed:
        omissions.unread.append("Some of its letters could not be read. Open it and save it as Word (.docx).")
    if all(block.kind == "heading" for block in blocks) and subgroups(root, "pict"):
        omissions.warnings.append(PICTURES)
    return omissions.reading(blocks)


class _Table:
    """A row is defined before or after its cells, by the right edge of each. Wide cells have no other mark."""

    def __init__(self, reader: TableReader) -> None:
        self.cells: list[TableCell] = []
        self._reader = reader
        self._rows: list[tuple[list[TableCell], list[int]]] = []
        self._defined: list[tuple[int, Join, str]] = []
        self._joins: Join = ""
        self._fill = ""
        self._has_header = False

    def define(self, name: str, number: int | None) -> None:
        if name == "cellx":
            self._defined.append((number or 0, self._joins, self._fill))
            self._joins, self._fill = "", ""
        elif name == "trowd":
            self._defined = []
        elif name == "clcbpat":
            self._fill = str(number or "")
        elif name == "trhdr":
            self._has_header = True
        else:
            self._joins = JOINS[name]

    def end_row(self) -> None:
        edges = [2 * SAME_EDGE * (i + 1) for i in range(len(self.cells))]
        if len(self._defined) >= len(self.cells):
            for i, cell in enumerate(self.cells):
                edges[i], cell.joins, cell.fill = self._defined[i]
        self._rows.append((self.cells, edges))
        self.cells = []

    def take(self) -> list[OutlineLine]:
        if self.cells:
            self.end_row()
        if not self._rows:
            return []
        rows, has_header = self._rows, self._has_header
        self._rows, self._has_header = [], False
        columns = max((edges for _, edges in rows), key=len)
        for cells, edges in (row for row in rows if len(row[1]) < len(columns)):
            left = 0
            for cell, edge in zip(cells, edges, strict=True):
                cell.across = max(bisect_right(columns, edge + SAME_EDGE) - left, 1)
                left += cell.across
        return self._reader.lines([cells for cells, _ in rows], has_header)


class _Flow:
    """Gathers the stream of text and end marks into paragraphs and tables."""

    def __init__(self, omissions: Omissions, tables: TableReader) -> None:
        self.table = _Table(tables)
        self.marker = ""
        self.later: list[OutlineLine] = []  # notes and text boxes, which follow their paragraph
        self.written: list[str] = []  # all the text so far, formatting aside
        self._omissions = omissions
        self._lines: list[OutlineLine] = []
        self._cell = TableCell([])
        self._spans: list[StyledSpan] = []

    def add(self, text: str, look: StyledSpan) -> None:
        self.written.append(text)
        if self._spans and "\udc00" <= text[0] <= "\udfff":  # the second half of a character
            text = self._spans.pop().text + text
        self._spans.append(look._replace(text=text))

    def end_paragraph(self, look: _ParagraphLook, *, is_deleted: bool = False) -> None:
        self.written.append(" ")
        if is_deleted:  # with its end deleted, a paragraph joins the next
            return
        spans = [span if span.text.isascii() else span._replace(text=paired(span.text)) for span in self._spans]
        struck = self._omissions.struck
        self._cell.lines += [
            *paragraph_lines(spans, self._omissions, look.heading, self.marker, look.depth + 1 if self.marker else 0),
            *self.later,
        ]
        self._cell.is_struck |= self._omissions.struck > struck
        self._spans, self.marker, self.later = [], "", []
        if not look.in_table:
            self._lines += [*self.table.take(), *self._cell.lines]
            self._cell = TableCell([])

    def end_table_part(self, name: str, look: _ParagraphLook) -> None:
        if name == "nestcell":  # a table inside a cell is read as that cell's text
            self.add(" | ", StyledSpan())
        elif name == "row":
            self.table.end_row()
        else:
            self.end_paragraph(look._replace(in_table=True))
        if name == "cell":
            self.table.cells.append(self._cell)
            self._cell = TableCell([])

    def finish(self) -> list[OutlineLine]:
        self.end_paragraph(_ParagraphLook())
        return self._lines


class _GroupReader:
    def __init__(self, root: Group, omissions: Omissions) -> None:
        self.omissions, self.letters, self.tables = omissions, Letters(root), TableReader(omissions)
        self.headings = {own["s"]: heading_level(name) for name, own in entries(root, "stylesheet") if "s" in own}
        self._effect, self._look = cache(self._effect_of), cache(self._look_in)

    def lines(self, group: Group, state: _State) -> list[OutlineLine]:
        flow = _Flow(self.omissions, self.tables)
        self._walk(group, state._replace(paragraph=_ParagraphLook()), flow)
        return flow.finish()

    def _walk(self, group: Group, state: _State, flow: _Flow) -> None:
        for item in group:
            if isinstance(item, Codes):
                state, actions = self._effect(item, state)
                for action in actions:
                    self._act(*action, flow)
            elif isinstance(item, bytes):
                self._add(self.letters.decode(item, state.font, state.fallback), state, flow)
            else:
                self._group(item, state, flow)

    def _group(self, group: Group, state: _State, flow: _Flow) -> None:
        name = group_name(group)
        if name == "field":
            self._field(group, state, flow)
        elif name in ("listtext", "pntext"):
            marker = self._plain(group, state)
            is_symbol = self.letters.font_name(numbers(group).get("f")).lower() in SIGNS
            flow.marker = marker if any(map(str.isalnum, marker)) and marker != "o" and not is_symbol else BULLET
        elif name == "footnote":
            inside = state._replace(look=StyledSpan(struck=state.look.struck, hidden=state.look.hidden))
            flow.later += note_lines(self.lines(group, inside))
        elif name in ("shp", "shpgrp", "do"):
            for box in subgroups(group, "dptxbxtext" if name == "do" else "shptxt"):
                flow.later += self.lines(box, state)
        elif name in ("mmath", "object"):
            self.omissions.unread.append("An equation or embedded file in it was not read. Write it as text.")
            self._add(" (not read) ", state, flow)
        elif name == "upr":  # the same text twice, the second time in Unicode
            for unicode in subgroups(group, "ud"):
                self._walk(unicode, state, flow)
        elif name in FURNITURE:
            self.omissions.leave_out(self._plain(group, state))
        elif name == "nesttableprops" or is_text(group):
            self._walk(group, state, flow)

    def _field(self, group: Group, state: _State, flow: _Flow) -> None:
        code = "".join(self._plain(part, state) for part in subgroups(group, "fldinst")[:1])
        results = [part for part in group if isinstance(part, list) and group_name(part) == "fldrslt"]
        if link := Field(code).address:
            state = state._replace(look=state.look._replace(link=link))
        if CONTENTS_FIELD.match(code):
            self.omissions.leave_out(*(self._plain(result, state) for result in results))
        elif symbol := SYMBOL_FIELD.match(code):
            flow.add(chr(int(symbol[1])), self._look(state)._replace(font=symbol[2]))
        elif code.upper().startswith(("FORMCHECKBOX", "FORMDROPDOWN")):
            self._add(self._choice(group, state, "CHECKBOX" in code.upper()), state, flow)
        else:
            for result in results:
                self._walk(result, state, flow)

    def _choice(self, group: Group, state: _State, is_tick_box: bool) -> str:
        own: dict[str, int | None] = {}
        for form in subgroups(group, "formfield"):
            for part in (form, *(child for child in form if isinstance(child, list))):
                own |= numbers(part)
        if not own:
            self.omissions.unread.append(
                "A tick box or drop-down was saved without its state. Write the choice as text."
            )
            return " (not read) "
        chosen = (own.get("ffdefres") if own.get("ffres", UNCHOSEN) == UNCHOSEN else own["ffres"]) or 0
        if is_tick_box:
            return f" {TICKED if chosen else UNTICKED} "
        return "".join(self._plain(entry, state) for entry in subgroups(group, "ffl")[chosen : chosen + 1])

    def _plain(self, group: Group, state: _State) -> str:
        """The text of a group that is no part of the body, however it is formatted."""
        flow = _Flow(Omissions(), self.tables)
        self._walk(group, state._replace(paragraph=_ParagraphLook()), flow)
        return " ".join(paired("".join(flow.written)).split())

    def _effect_of(self, codes: Codes, state: _State) -> tuple[_State, list[tuple[str, int | None, _State]]]:
        """Return the state after a run of control words, and those of them that do more than change it."""
        actions = []
        for name, number in codes.words:
            state = self._after(name, number, state)
            if name in ACTIONS:
                actions.append((name, number, state))
        return state, actions

    def _after(self, name: str, number: int | None, state: _State) -> _State:
        look, paragraph, font, fallback, is_deleted = state
        if name in SWITCHES:
            look = look._replace(**{SWITCHES[name]: number != 0})  # type: ignore[arg-type]
        elif name in SHIFTS:
            look = look._replace(shift=SHIFTS[name] if number != 0 else "")
        elif name in REMOVED:
            is_deleted = number != 0
        elif name == "fs":
            look = look._replace(size=(number or 0) / 2)
        elif name == "f":
            font = number
        elif name == "uc":
            fallback = number or 0
        elif name == "plain":
            look, font, is_deleted = StyledSpan(link=look.link), self.letters.usual_font, False
        elif name == "pard":
            paragraph = _ParagraphLook()
        elif name == "s":
            paragraph = paragraph._replace(heading=self.headings.get(number))
        elif name == "outlinelevel" and paragraph.heading is None:
            paragraph = paragraph._replace(heading=heading_level("", number))
        elif name == "ilvl":
            paragraph = paragraph._replace(depth=number or 0)
        elif name == "intbl":
            paragraph = paragraph._replace(in_table=True)
        else:
            return state
        return _State(look, paragraph, font, fallback, is_deleted)

    def _act(self, name: str, number: int | None, state: _State, flow: _Flow) -> None:
        if name in ROW_WORDS:
            flow.table.define(name, number)
        elif name in PARAGRAPH_ENDS:
            flow.end_paragraph(state.paragraph, is_deleted=state.is_deleted)
        elif name in TABLE_ENDS:
            flow.end_table_part(name, state.paragraph)
        elif name in CHANGED:
            self.omissions.warnings.append(TRACKED)
        else:
            self._add(specialchars[name].replace("\u2011", "-"), state, flow)

    def _look_in(self, state: _State) -> StyledSpan:
        return state.look._replace(
            hidden=state.look.hidden or state.is_deleted, font=self.letters.font_name(state.font)
        )

    def _add(self, text: str, state: _State, flow: _Flow) -> None:
        if text:
            flow.add(text, self._look(state))
