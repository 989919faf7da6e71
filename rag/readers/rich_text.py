"""Read a Rich Text file (.rtf) as it would print with every tracked change accepted.

Only striprtf's tables are used, as its own reading drops all formatting and goes letter by letter.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, repeat
from typing import NamedTuple, TypeAlias

from striprtf.striprtf import charset_map, destinations, specialchars

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers import CUT_SHORT
from rag.readers.grids import Join, TableCell, TableReader
from rag.readers.limits import check_text_size
from rag.readers.outline import OutlineLine, heading_level
from rag.readers.styled_text import TRACKED, Omissions, Shift, StyledSpan, note_lines, paragraph_lines
from rag.readers.symbols import SIGNS, tick
from rag.readers.text import BULLET
from rag.readers.word import CONTENTS_FIELD, SYMBOL_FIELD, field_address

Group: TypeAlias = list["Codes | bytes | Group"]

# A whole run of control words is one token, and so is a run of text with its escapes.
TOKEN = re.compile(
    rb"[\r\n]*+(?:(\{)|(\})|\\bin(\d{1,10}) ?"
    rb"|((?:\\(?!u-?\d|bin\d)(?:[a-zA-Z]{1,32}+(?:-?\d{1,10})? ?|[^'\\{}])[\r\n]*+)++)"
    rb"|((?:[^\\{}]++|\\(?:['\\{}]|u-?\d)[^\\{}]*+)++))"
)
WORD = re.compile(r"\\(?:([a-zA-Z]{1,32})(-?\d{1,10})?|(.))", re.DOTALL)
CODE_AT_LINE_END = re.compile(rb"(\\u-?\d++)(?=[\r\n]++[\d ])")  # the line's end is what ends its number
ESCAPE = re.compile(rb"\\'([0-9a-fA-F]{2})|\\([\\{}])")
BINARY_GROUPS = {"pict", "objdata", "themedata", "datastore", "fontemb"}
PARAGRAPH_ENDS = {"par", "sect", "page", "\n", "\r"}
DEEPEST = 200
MOST_TOKENS = 3_000_000

SAME_EDGE = 60  # twentieths of a point
JOINS: dict[str, Join] = {"clmrg": "left", "clvmrg": "above"}
ROW_WORDS = {"trowd", "trhdr", "cellx", "clcbpat", *JOINS}
SWITCHES = {"b": "bold", "strike": "struck", "striked": "struck", "v": "hidden"}
SHIFTS: dict[str, Shift] = {"super": "raised", "sub": "lowered", "up": "nudged", "dn": "nudged", "nosupersub": ""}
FURNITURE = {"annotation", *(part + side for part in ("header", "footer") for side in ("", "l", "r", "f"))}
TABLE_ENDS = {"cell", "nestcell", "row", "nestrow"}
REMOVED = {"deleted", "mvf"}  # the second has been moved from here
CHANGED = {*REMOVED, "revised", "mvt"}
ACTIONS = {*PARAGRAPH_ENDS, *TABLE_ENDS, *ROW_WORDS, *specialchars}
UNCHOSEN = 25  # a form field's result when it has its default
NO_STATE = "A tick box or drop-down was saved without its state. Write the choice as text."


def read_rich_text(document: Document) -> Reading:
    root, omissions = parse_groups(document.content), Omissions()
    reader = _GroupReader(root, omissions)
    lines = reader.lines([Codes(rb"\plain"), *root], _State())
    if reader.letters.has_failed:
        omissions.unread.append("Some of its letters could not be read. Open it and save it as Word (.docx).")
    return omissions.outlined(lines, has_pictures=b"{\\pict" in document.content)


class Codes:
    """A run of control words. A file repeats few runs many times, so each is parsed once and known by its identity."""

    def __init__(self, source: bytes) -> None:
        found = WORD.findall(source.decode("latin-1"))
        self.words: list[tuple[str, int | None]] = [(word or sign, int(n) if n else None) for word, n, sign in found]
        self.numbers = dict(self.words)
        self.name = next((name for name, _ in self.words if name != "*"), "")  # a star marks a group as optional
        self.is_destination = self.words[0][0] == "*" or self.name in destinations


def parse_groups(content: bytes) -> Group:
    """Text stays bytes, since its code page depends on the font in force."""
    group: Group = []
    outer: list[Group] = []
    codes, position, size = cache(Codes), content.index(b"{"), 0
    for _ in range(MOST_TOKENS):
        if not (token := TOKEN.match(content, position)):
            raise UnreadableDocument(CUT_SHORT)
        position, kind = token.end(), token.lastindex
        if kind == 1:
            outer.append(group)
            group.append(group := [])
            if len(outer) > DEEPEST:
                break
        elif kind == 2:
            if len(outer) == 1:
                return group
            group = outer.pop()
        elif kind == 3:
            position += int(token[3])
        elif kind == 4:
            group.append(codes(token[4]))
        elif group_name(group) not in BINARY_GROUPS:
            group.append(b"".join(CODE_AT_LINE_END.sub(rb"\1 ", token[5]).splitlines()))
            check_text_size((size := size + len(token[5]) - 4 * token[5].count(b"\\")) // 2)
    raise UnreadableDocument("Its formatting is too large to read. Open it and save it as a Word (.docx) file.")


def group_name(group: Group) -> str:
    return group[0].name if group and isinstance(group[0], Codes) else ""


def is_text(group: Group) -> bool:
    """Whether it goes on with the text around it, rather than holding settings or the text of another place."""
    return not (group and isinstance(group[0], Codes) and group[0].is_destination)


def children(group: Group) -> list[Group]:
    return [item for item in group if isinstance(item, list)]


def subgroups(group: Group, name: str) -> list[Group]:
    """Those of that name, at any depth."""
    nested = ([child] if group_name(child) == name else subgroups(child, name) for child in children(group))
    return list(chain.from_iterable(nested))


def numbers(group: Group) -> dict[str, int | None]:
    return {name: number for item in group if isinstance(item, Codes) for name, number in item.words}


def entries(root: Group, table: str) -> Iterator[tuple[str, dict[str, int | None]]]:
    """Yield the name and settings of each font or style in a table at the head of the file."""
    for found in (part for part in children(root) if group_name(part) == table):
        entry: Group = []
        # Old files give their fonts no groups.
        parts = ([*part, b";"] if isinstance(part, list) and is_text(part) else [part] for part in found)
        for item in chain.from_iterable(parts):
            entry.append(item)
            if isinstance(item, bytes) and item.rstrip().endswith(b";"):
                if name := b"".join(each for each in entry if isinstance(each, bytes)).decode("latin-1").strip("; "):
                    yield name, numbers(entry)
                entry = []


class Letters:
    """Decodes a file's text by its fonts."""

    def __init__(self, root: Group) -> None:
        header = numbers(root)
        self._code_page = f"cp{header.get('ansicpg') or 1252}".replace("cp10000", "mac_roman")
        self._fonts = {own.get("f"): (name, own.get("fcharset")) for name, own in entries(root, "fonttbl")}
        self.usual_font = header.get("deff")
        self.has_failed = False

    def font_name(self, font: int | None) -> str:
        return self._fonts.get(font, ("", None))[0]

    def decode(self, text: bytes, font: int | None, fallback: int) -> str:
        """`fallback` is how many characters follow each Unicode one, for older programs."""
        if b"\\u" not in text:
            return self._from_bytes(text, font)
        fallback = min(max(fallback, 0), 9)
        pieces = re.split(rb"(\\\\)|((?:\\u-?\d{1,10}+ ?(?:\\'..|\\[{}]|[^\\]){0,%d}+[ -\[\]-~]*+)++)" % fallback, text)
        escaped, parts = pieces[0], []
        for backslash, run, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            if backslash:  # it may be the second byte of a character
                escaped += backslash + rest
            else:
                parts += [self._from_bytes(escaped, font), *map(_character, run.split(b"\\u")[1:], repeat(fallback))]
                escaped = rest
        return "".join([*parts, self._from_bytes(escaped, font)])

    def _from_bytes(self, escaped: bytes, font: int | None) -> str:
        if b"\\" not in escaped:
            with suppress(UnicodeDecodeError):  # a template that a program filled in may hold bare UTF-8
                return escaped.decode()
        text = ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), escaped)
        name, charset = self._fonts.get(font, ("", None))
        # A Western font is also what programs name for text in the file's own code page.
        code_page = charset_map.get(charset, self._code_page) if charset else self._code_page
        try:
            return text.decode("latin-1" if name.lower() in SIGNS else code_page)
        except (UnicodeDecodeError, LookupError):
            self.has_failed = True
            return text.decode("ascii", "replace")


@lru_cache(maxsize=2**16)
def _character(code: bytes, fallback: int) -> str:
    """`code` is a number, what stands in for it, and any plain text that follows."""
    _, number, rest = re.split(rb"^(-?\d{1,10}) ?(?:\\'..|\\[{}]|[^\\]){0,%d}" % fallback, code)
    return chr(int(number) % 0x10000) + rest.decode("latin-1")


def bare_text(content: bytes) -> str:
    """Return the body's text whatever its formatting, with a line for each paragraph and cell."""
    root = parse_groups(content)
    letters, pieces = Letters(root), []

    @cache
    def signs(codes: Codes) -> str:
        ends = (*PARAGRAPH_ENDS, "cell", "nestcell")
        apart = " " if codes.numbers.keys() & {"super", "sub", "up", "dn", "nosupersub"} else ""
        return apart + "".join("\n" if name in ends else specialchars.get(name, "") for name, _ in codes.words)

    def walk(group: Group, font: int | None, fallback: int) -> None:
        for item in group:
            if isinstance(item, bytes):
                pieces.append(letters.decode(item, font, fallback))
            elif isinstance(item, Codes):
                font = item.numbers.get("f", letters.usual_font if "plain" in item.numbers else font)
                fallback = item.numbers.get("uc", fallback) or 0
                pieces.append(signs(item))
            elif is_text(item) or group_name(item) in ("field", "fldrslt"):
                walk(item, font, fallback)
            elif group_name(item) in ("footnote", "shp", "shpinst", "shptxt"):
                pieces.append("\n")
                walk(item, font, fallback)
                pieces.append("\n")

    walk(root, letters.usual_font, 1)
    return paired("".join(pieces))


def paired(text: str) -> str:
    """Rich Text counts in UTF-16, where some characters take two codes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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


class _Table:
    """A row is defined before or after its cells, by the right edge of each. Wide cells have no other mark."""

    def __init__(self, reader: TableReader) -> None:
        self.cells: list[TableCell] = []
        self._reader = reader
        self._rows: list[tuple[list[TableCell], list[int]]] = []
        self._defined: list[tuple[int, Join, str]] = []
        self._next = TableCell([])  # the settings of the cell that is being defined
        self._has_header = False

    def define(self, name: str, number: int | None) -> None:
        if name == "cellx":
            self._defined.append((number or 0, self._next.joins, self._next.fill))
            self._next = TableCell([])
        elif name == "trowd":
            self._defined = []
        elif name == "clcbpat":
            self._next.fill = str(number or "")
        elif name == "trhdr":
            self._has_header = True
        else:
            self._next.joins = JOINS[name]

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
        self.lines: list[OutlineLine] = []
        self.marker = ""
        self.later: list[OutlineLine] = []  # notes and text boxes, which follow their paragraph
        self.written: list[str] = []  # all the text so far, formatting aside
        self._omissions, self._table = omissions, _Table(tables)
        self._cell = TableCell([])
        self._spans: list[StyledSpan] = []

    def add(self, text: str, state: _State) -> None:
        if not text:
            return
        self.written.append(text)
        if self._spans and "\udc00" <= text[0] <= "\udfff":  # the second half of a character
            text = self._spans.pop().text + text
        self._spans.append(state.look._replace(text=text, hidden=state.look.hidden or state.is_deleted))

    def end_paragraph(self, look: _ParagraphLook, *, is_deleted: bool = False) -> None:
        self.written.append(" ")
        if is_deleted:  # with its end deleted, a paragraph joins the next
            return
        spans = [span if span.text.isascii() else span._replace(text=paired(span.text)) for span in self._spans]
        struck, depth = self._omissions.struck, look.depth + 1 if self.marker else 0
        self._cell.lines += paragraph_lines(spans, self._omissions, look.heading, self.marker, depth) + self.later
        self._cell.is_struck |= self._omissions.struck > struck
        self._spans, self.marker, self.later = [], "", []
        if not look.in_table:
            self.lines += [*self._table.take(), *self._cell.lines]
            self._cell = TableCell([])

    def act(self, name: str, number: int | None, state: _State) -> None:
        if name in ROW_WORDS:
            self._table.define(name, number)
        elif name in PARAGRAPH_ENDS:
            self.end_paragraph(state.paragraph, is_deleted=state.is_deleted)
        elif name == "nestcell":  # a table inside a cell is read as that cell's text
            self.add(" | ", _State())
        elif name == "row":
            self._table.end_row()
        elif name in TABLE_ENDS:
            self.end_paragraph(state.paragraph._replace(in_table=True))
        else:
            self.add(specialchars[name].replace("\u2011", "-"), state)
        if name == "cell":
            self._table.cells.append(self._cell)
            self._cell = TableCell([])


class _GroupReader:
    def __init__(self, root: Group, omissions: Omissions) -> None:
        self.omissions, self.letters, self.tables = omissions, Letters(root), TableReader(omissions)
        self.headings = {own["s"]: heading_level(name) for name, own in entries(root, "stylesheet") if "s" in own}
        self._effect = cache(self._effect_of)

    def lines(self, group: Group, state: _State) -> list[OutlineLine]:
        flow = _Flow(self.omissions, self.tables)
        self._walk(group, state._replace(paragraph=_ParagraphLook()), flow)
        flow.end_paragraph(_ParagraphLook())
        return flow.lines

    def _walk(self, group: Group, state: _State, flow: _Flow) -> None:
        for item in group:
            if isinstance(item, Codes):
                state, actions = self._effect(item, state)
                for action in actions:
                    flow.act(*action)
            elif isinstance(item, bytes):
                flow.add(self.letters.decode(item, state.font, state.fallback), state)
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
            look = StyledSpan(struck=state.look.struck, hidden=state.look.hidden, font=state.look.font)
            flow.later += note_lines(self.lines(group, state._replace(look=look)))
        elif name in ("shp", "shpgrp", "do"):
            for box in subgroups(group, "dptxbxtext" if name == "do" else "shptxt"):
                flow.later += self.lines(box, state)
        elif name in ("mmath", "object"):
            self.omissions.unread.append("An equation or embedded file in it was not read. Write it as text.")
            flow.add(" (not read) ", state)
        elif name == "upr":  # the same text twice, the second time in Unicode
            for unicode in subgroups(group, "ud"):
                self._walk(unicode, state, flow)
        elif name in FURNITURE:
            self.omissions.leave_out(self._plain(group, state))
        elif name == "nesttableprops" or is_text(group):
            self._walk(group, state, flow)

    def _field(self, group: Group, state: _State, flow: _Flow) -> None:
        code = "".join(self._plain(part, state) for part in subgroups(group, "fldinst")[:1])
        results = [part for part in children(group) if group_name(part) == "fldrslt"]
        if link := field_address(code):
            state = state._replace(look=state.look._replace(link=link))
        if CONTENTS_FIELD.match(code):
            self.omissions.leave_out(*(self._plain(result, state) for result in results))
        elif symbol := SYMBOL_FIELD.match(code):
            flow.add(chr(int(symbol[1])), state._replace(look=state.look._replace(font=symbol[2])))
        elif code.upper().startswith(("FORMCHECKBOX", "FORMDROPDOWN")):
            flow.add(self._choice(group, state, "CHECKBOX" in code.upper()), state)
        else:
            for result in results:
                self._walk(result, state, flow)

    def _choice(self, group: Group, state: _State, is_tick_box: bool) -> str:
        parts = (part for form in subgroups(group, "formfield") for part in (form, *children(form)))
        if not (own := numbers([item for part in parts for item in part])):
            self.omissions.unread.append(NO_STATE)
            return " (not read) "
        chosen = (own.get("ffdefres") if own.get("ffres", UNCHOSEN) == UNCHOSEN else own["ffres"]) or 0
        if is_tick_box:
            return tick(bool(chosen))
        return "".join(self._plain(entry, state) for entry in subgroups(group, "ffl")[chosen : chosen + 1])

    def _plain(self, group: Group, state: _State) -> str:
        """The text of a group that is no part of the body, however it is formatted."""
        flow = _Flow(Omissions(), self.tables)
        self._walk(group, state._replace(paragraph=_ParagraphLook()), flow)
        return " ".join(paired("".join(flow.written)).split())

    def _effect_of(self, codes: Codes, state: _State) -> tuple[_State, list[tuple[str, int | None, _State]]]:
        """Return the state after a run of control words, and those of them that do more than change it."""
        look, paragraph, font, fallback, is_deleted = state
        actions = []
        for name, number in codes.words:
            if name in CHANGED:
                self.omissions.warnings.append(TRACKED)  # once is enough, so the cache does no harm
            if name in ACTIONS:
                actions.append((name, number, _State(look, paragraph, font, fallback, is_deleted)))
            elif name in SWITCHES:
                look = look._replace(**{SWITCHES[name]: number != 0})  # type: ignore[arg-type]
            elif name in SHIFTS:
                look = look._replace(shift=SHIFTS[name] if number != 0 else "")
            elif name in REMOVED:
                is_deleted = number != 0
            elif name == "fs":
                look = look._replace(size=(number or 0) / 2)
            elif name == "f":
                look, font = look._replace(font=self.letters.font_name(number)), number
            elif name == "uc":
                fallback = number or 0
            elif name == "plain":
                font, is_deleted = self.letters.usual_font, False
                look = StyledSpan(link=look.link, font=self.letters.font_name(font))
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
        return _State(look, paragraph, font, fallback, is_deleted), actions
