"""Read a Word file's body as it would print with every tracked change accepted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rag.documents import Document, Reading
from rag.readers.grids import Join, TableCell, TableReader
from rag.readers.outline import OutlineLine, find_headings, heading_level
from rag.readers.shapes import ShapeText
from rag.readers.styled_text import PICTURES, TRACKED, Omissions, Shift, StyledSpan, note_lines, paragraph_lines
from rag.readers.symbols import BOXES, PROMPT, TICKED, UNTICKED, as_drawn, equation, fraction, numeral
from rag.readers.text import BULLET, tidy
from rag.readers.xml_parts import OFFICE, ON, RELATION, Element, Package

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
MATH = f"{{{OFFICE}/math}}"

PLACEHOLDER = re.compile(r"%([1-9])")


COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
# A fallback repeats its text box for older versions of Word.
NOT_CONTENT = {W + "pPr", W + "rPr", W + "sdtPr", COMPATIBILITY + "Fallback"}
DROPPED = {W + "del", W + "moveFrom", W + "rt"}
CHARACTERS = {W + "tab": "\t", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered"}
LEAST_NUDGE = 4  # half-points
COMPLEX_SCRIPT = re.compile("[\u0590-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Hebrew to Thai and Lao, Burmese, Khmer


CONTENTS_FIELD = re.compile(r"\s*(?:TOC|INDEX)\b", re.IGNORECASE)
LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:\\[hnm]\s+)*(?:"([^"]*)"|([^\s\\"]+))(?:.*\\l\s+"([^"]*)")?', re.IGNORECASE)
SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,3})\b.*\\f\s+"?([\w ]+)', re.IGNORECASE)
EQUATION_FIELD = re.compile(r"\s*EQ\s(.*)", re.IGNORECASE)
FRACTION = re.compile(r"\\f ?\(([^(),;]*)[,;]([^()]*)\)", re.IGNORECASE)


CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
WORDED_OBJECT = re.compile(r"Equation|Excel|Word|Visio|PowerPoint")
JOINS: dict[str, Join] = {"vMerge": "above", "hMerge": "left"}
FIRST_ROW_LOOK = 0x20
CHANGES, DRAWINGS = {"ins", "del", "moveFrom", "moveTo"}, {"drawing", "pict"}
NOTED = [*(W + tag for tag in (*CHANGES, *DRAWINGS, "altChunk", "control")), "{*}chart", "{*}OLEObject"]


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


class Numbering:
    """Works out the automatic numbers that Word shows, since the file holds only the rules for them."""

    def __init__(self, part: Element, styles: Styles) -> None:
        schemes = {scheme.get(W + "abstractNumId"): scheme for scheme in part.iterchildren(W + "abstractNum")}
        lists = {listing.get(W + "numId"): listing for listing in part.iterchildren(W + "num")}
        self._levels: dict[str, dict[int, Element]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = {}
        shared: dict[Element, dict[int, int]] = {}  # lists of one scheme count on from each other
        for list_id, listing in lists.items():
            scheme = schemes.get(value(listing, "abstractNumId"))
            if link := value(scheme, "numStyleLink"):
                linked = lists.get(styles.setting(link, "pPr", "numPr", "numId"))
                scheme = schemes.get(value(linked, "abstractNumId"))
            if scheme is None:
                continue
            levels = [*scheme.iter(W + "lvl"), *listing.iter(W + "lvl")]
            self._levels[list_id] = {int(level.get(W + "ilvl", 0)): level for level in levels}
            self._counts[list_id] = shared.setdefault(scheme, {})
            for override in listing.iterchildren(W + "lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[list_id, int(override.get(W + "ilvl", 0))] = int(start)

    def depth_of(self, list_id: str, style: str | None) -> int | None:
        """The level of a list that is tied to a paragraph style."""
        levels = self._levels.get(list_id, {})
        return next((depth for depth, level in levels.items() if style and value(level, "pStyle") == style), None)

    def next(self, list_id: str, depth: int) -> str:
        """Count one more paragraph, and give its number or bullet."""
        levels = self._levels.get(list_id, {})
        if depth not in levels:
            return ""
        counts = self._counts[list_id]
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((list_id, depth), following)
        for deeper in [other for other in counts if other > depth]:
            if depth < int(value(levels.get(deeper), "lvlRestart") or deeper):
                del counts[deeper]
        pattern = value(levels[depth], "lvlText") or ""
        if value(levels[depth], "numFmt") == "bullet":
            sign = as_drawn(pattern, value(levels[depth], "rPr", "rFonts", attribute="ascii") or "")
            return sign if sign in BOXES else BULLET if pattern.strip() else ""

        def number(placeholder: re.Match[str]) -> str:
            place = int(placeholder[1]) - 1
            style = None if is_on(value(levels[depth], "isLgl")) else value(levels.get(place), "numFmt")
            return numeral(counts.get(place, 1), style or "decimal")

        return tidy(PLACEHOLDER.sub(number, pattern))


def _start(level: Element | None) -> int:
    return int(value(level, "start") or 0) if level is not None else 1


@dataclass
class Content:
    runs: list[StyledSpan] = field(default_factory=list)
    boxes: list[Element] = field(default_factory=list)
    diagrams: list[Element] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # kind and id


def all_text(element: Element) -> str:
    """Whatever its formatting, with a space between paragraphs."""
    pieces = element.iter(W + "p", W + "t", W + "delText", MATH + "t", *CHARACTERS)
    return "".join(piece.text or " " for piece in pieces)


class _Look:
    """A run's settings: its own, then its style's, then its paragraph's."""

    def __init__(self, run: Element, paragraph_style: str | None, styles: Styles) -> None:
        self._own = {setting.tag: setting for group in run.iterchildren(W + "rPr") for setting in group}
        self._styles = styles
        self._style = self._own[W + "rStyle"].get(W + "val") if W + "rStyle" in self._own else None
        self._paragraph_style = paragraph_style

    def setting(self, name: str, attribute: str = "val") -> str | None:
        own = self._own.get(W + name)
        found = None if own is None else own.get(W + attribute, "1" if attribute == "val" else None)
        for style in (self._style, self._paragraph_style):
            found = found or self._styles.setting(style, "rPr", name, attribute=attribute)
        return found

    @property
    def is_struck(self) -> bool:
        return is_on(self.setting("strike")) or is_on(self.setting("dstrike"))

    @property
    def is_hidden(self) -> bool:
        return self.is_struck or is_on(self.setting("vanish"))

    def span(self, text: str, address: str) -> StyledSpan:
        is_complex = bool(COMPLEX_SCRIPT.search(text))
        bold, size = is_on(self.setting("b")), self.setting("sz")
        if is_complex:  # programs other than Word often give only the ordinary settings
            bold |= is_on(self.setting("bCs"))
            size = self.setting("szCs") or (None if is_on(self.setting("cs")) else size)
            size = size or self._styles.usual_complex_size
        size = size or self._styles.usual_size
        height = (self.setting("position") or "").lstrip("-")
        is_nudged = height.isdecimal() and int(height) >= LEAST_NUDGE
        shift: Shift = SHIFTS.get(self.setting("vertAlign")) or ("nudged" if is_nudged else "")
        points = int(size) / 2 if size.isdecimal() else 0
        return StyledSpan(text, shift=shift, link=address, bold=bold, size=points, is_complex=is_complex)


class RunReader:
    """Remembers the fields that are open, since a table of contents is one field over many paragraphs."""

    def __init__(self, package: Package, styles: Styles, omissions: Omissions) -> None:
        self._package = package
        self._styles = styles
        self._fields: list[Field] = []
        self._omissions = omissions
        self.shapes = ShapeText(omissions, {})
        self.left_out = omissions.left_out

    def children(self, parent: Iterable[Element], *tags: str) -> Iterator[Element]:
        """Looks through content controls, insertions, links and other wrappers."""
        for child in parent:
            if child.tag in tags:
                yield child
            elif _is_dropped(child):
                self.left_out.append(all_text(child))
                if W + "tc" in tags:  # an unfilled cell keeps its place, or the next would take its label
                    yield from map(_emptied, child.iterfind(f"{W}sdtContent/{W}tc"))
            elif child.tag not in NOT_CONTENT:
                yield from self.children(child, *tags)

    def read(self, paragraph: Element, style: str | None, content: Content) -> None:
        for run in self.children(paragraph, W + "r", MATH + "r", MATH + "oMath", MATH + "oMathPara"):
            look = _Look(run, style, self._styles)
            if run.tag in (W + "r", MATH + "r"):
                text = self._text(run, style, content, look)
            elif text := equation(run, lambda part: self._text(part, style, content)).strip():
                follows_figure = content.runs and content.runs[-1].text[-1].isalnum()
                text = f" {text}" if follows_figure else text
            if text:
                content.runs.append(look.span(text, self._address(run)))

    def _text(self, run: Element, style: str | None, content: Content, look: _Look | None = None) -> str:
        if run.tag in DROPPED:
            self.left_out.append(all_text(run))
            return ""
        look = look or _Look(run, style, self._styles)
        self._omissions.struck += look.is_struck and bool(all_text(run).strip())
        text, is_own_mark = "", False
        for child in run:
            if child.tag in (W + "fldChar", W + "instrText"):
                shown = self._follow_field(child)
                text += "" if look.is_hidden else shown
            elif child.tag == W + "rPr":
                continue
            elif look.is_hidden or is_own_mark or any(each.hides_text for each in self._fields):
                self.left_out.append(all_text(child))
            elif child.tag in (W + "t", MATH + "t"):
                text += as_drawn(child.text or "", look.setting("rFonts", "ascii") or "")
            elif child.tag == W + "sym":
                text += _symbol(child.get(W + "char", ""), child.get(W + "font", "Wingdings"))
            elif child.tag in NOTES:
                content.notes.append((NOTES[child.tag], child.get(W + "id")))
                is_own_mark = is_on(child.get(W + "customMarkFollows"))
            elif child.tag in CHARACTERS:
                text += CHARACTERS[child.tag]
            elif child.tag == W + "ruby":
                text += "".join(self._text(base, style, content) for base in self.children(child, W + "r"))
            else:
                text += self._drawing(child, content)
        if len(text) == 1:
            return next(filter(None, map(tick_box, run.iterancestors(W + "sdt"))), text)
        return text

    def _drawing(self, drawing: Element, content: Content) -> str:
        """Text boxes and diagrams follow their paragraph. Other words stand where they are drawn."""
        text = ""
        for part in self._drawn_parts(drawing):
            if part.tag == W + "txbxContent":
                content.boxes.append(part)
            elif part.tag.endswith("}relIds"):
                content.diagrams.append(self._package.part(self._package.linked_name(part, part.get(RELATION + "dm"))))
            elif part.tag.endswith("}symEx"):  # an emoji
                text += "".join(_symbol(code, "") for name, code in part.items() if name.endswith("}char"))
            else:
                text += f" {part.get('string') or self.shapes.text(part)} "
        return text

    def _drawn_parts(self, drawing: Element) -> Iterator[Element]:
        for child in drawing:
            if child.tag.rpartition("}")[2] in ("txbxContent", "relIds", "symEx", "textpath", "txBody"):
                yield child
            elif child.tag not in NOT_CONTENT:
                yield from self._drawn_parts(child)

    def _address(self, run: Element) -> str:
        for link in run.iterancestors(W + "hyperlink", W + "fldSimple"):
            if link.tag == W + "fldSimple":
                address = Field(link.get(W + "instr", "")).address
            elif (address := self._package.target(link, link.get(RELATION + "id"))) and link.get(W + "anchor"):
                address += f"#{link.get(W + 'anchor')}"
            if address:
                return address
        return next((each.address for each in self._fields if each.address), "")

    def _follow_field(self, mark: Element) -> str:
        """Gives what the field shows, if that has to be worked out."""
        step = mark.get(W + "fldCharType")
        if step == "begin":
            self._fields.append(Field(form=mark.find(W + "ffData")))
            return ""
        if not self._fields:
            return ""
        current = self._fields.pop() if step == "end" else self._fields[-1]
        if step is None:
            current.code += mark.text or ""
        if step is None or current.is_shown:
            return ""
        shown = current.worked_out(self.left_out)
        current.is_shown, current.is_replaced = True, shown is not None
        return "" if any(each.hides_text for each in self._fields if each is not current) else shown or ""


def _is_dropped(element: Element) -> bool:
    if element.tag == W + "sdt":
        return value(element, "sdtPr", "docPartObj", "docPartGallery") == "Table of Contents" or is_placeholder(element)
    if element.tag == W + "fldSimple":
        return bool(CONTENTS_FIELD.match(element.get(W + "instr", "")))
    return element.tag in DROPPED


def _emptied(cell: Element) -> Element:
    cell[:] = cell.findall(W + "tcPr")
    return cell


def _symbol(code: str, font: str) -> str:
    sign = as_drawn(chr(int(code, 16)), font) if re.fullmatch("[0-9A-Fa-f]{1,5}", code) else " "
    return sign if sign.isprintable() else " "


@dataclass
class Field:
    code: str = ""
    form: Element | None = None  # a form field's settings
    is_shown: bool = False  # its code is over, and its result has begun
    is_replaced: bool = False  # what it shows was worked out, so a saved result would repeat it

    @property
    def hides_text(self) -> bool:
        return not self.is_shown or self.is_replaced or bool(CONTENTS_FIELD.match(self.code))

    @property
    def address(self) -> str:
        link = LINK_FIELD.match(self.code)
        return "#".join(filter(None, link.groups())) if link else ""

    def worked_out(self, left_out: list[str]) -> str | None:
        """What Word draws for a field that saves no result. None for any other."""
        if self.form is not None and (box := self.form.find(W + "checkBox")) is not None:
            return f" {TICKED if is_on(value(box, 'checked') or value(box, 'default')) else UNTICKED} "
        if self.form is not None and (listing := self.form.find(W + "ddList")) is not None:
            entries = [entry.get(W + "val", "") for entry in listing.iterchildren(W + "listEntry")]
            place = int(value(listing, "result") or value(listing, "default") or 0)
            chosen = entries.pop(place) if 0 <= place < len(entries) and not PROMPT.fullmatch(entries[place]) else ""
            left_out += entries
            return chosen
        if symbol := SYMBOL_FIELD.match(self.code):
            return as_drawn(chr(int(symbol[1])), symbol[2])
        if formula := EQUATION_FIELD.match(self.code):
            return re.sub(r"\\[\w*]+", " ", FRACTION.sub(lambda parts: fraction(*parts.groups()), formula[1])).rstrip()
        return None


def is_placeholder(control: Element) -> bool:
    """Word's own prompt, which is also the entry with no value at the top of a drop-down."""
    if is_on(value(control, "sdtPr", "showingPlcHdr")):
        return True
    entries = control.findall(f"{W}sdtPr/*/{W}listItem")
    prompts = [entry.get(W + "displayText") for entry in entries if entry.get(W + "value") == ""]
    return bool(entries) and (_shown(control) in prompts or bool(PROMPT.fullmatch(_shown(control))))


def tick_box(control: Element) -> str:
    """Empty for any other control. Its state counts, since a box may be drawn with any sign in any font."""
    box = control.find(f"{W}sdtPr/{{*}}checkbox")
    if box is None or len(_shown(control)) > 1:
        return ""
    state = box.find("{*}checked")
    if state is None or not is_on(next(iter(state.values()), "1")):
        return UNTICKED
    return _shown(control) if _shown(control) in BOXES[1:] else TICKED


def _shown(control: Element) -> str:
    return "".join(text.text or "" for text in control.iter(W + "t")).strip()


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
