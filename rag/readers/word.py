"""Read a Word file's body as it would print with every tracked change accepted.

Its page headers, footers and comments are other parts, which are never opened.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from rag.documents import Document, Reading
from rag.readers.grids import Join, TableCell, TableReader
from rag.readers.outline import OutlineLine, heading_level
from rag.readers.shapes import ShapeText
from rag.readers.styled_text import SHIFTS, TRACKED, Omissions, StyledSpan, note_lines, paragraph_lines, text_of
from rag.readers.symbols import BOXES, PROMPT, TICKED, UNTICKED, as_drawn, equation, fraction, numeral, tick
from rag.readers.text import BULLET, tidy
from rag.readers.xml_parts import OFFICE, ON, RELATION, Element, Package, local_name

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
MATH = f"{{{OFFICE}/math}}"

NOT_CONTENT = {"pPr", "rPr", "sdtPr", "Fallback"}  # the last repeats its text box for older versions of Word
DROPPED = {W + "del", W + "moveFrom", W + "rt"}
CHARACTERS = {W + "tab": "\t", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
JOINS: dict[str, Join] = {"vMerge": "above", "hMerge": "left"}
CHANGES, DRAWINGS = {"ins", "del", "moveFrom", "moveTo"}, {"drawing", "pict"}
NOTED = [*(W + tag for tag in (*CHANGES, *DRAWINGS, "altChunk", "control")), "{*}chart", "{*}OLEObject"]
WORDED_OBJECT = re.compile(r"Equation|Excel|Word|Visio|PowerPoint")
CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
COMPLEX_SCRIPT = re.compile("[\u0590-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Hebrew to Thai and Lao, Burmese, Khmer
NUMERALS: dict[str | None, str] = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
NUMERALS |= {"thaiLetters": "ก", "thaiNumbers": "๑", "decimalZero": "01", "none": ""}
LEAST_NUDGE = 4  # half-points
FIRST_ROW_LOOK = 0x20

CONTENTS_FIELD = re.compile(r"\s*(?:TOC|INDEX)\b", re.IGNORECASE)
LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:\\[hnm]\s+)*(?:"([^"]*)"|([^\s\\"]+))(?:.*\\l\s+"([^"]*)")?', re.IGNORECASE)
SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,3})\b.*\\f\s+"?([\w ]+)', re.IGNORECASE)
EQUATION_FIELD = re.compile(r"\s*EQ\s(.*)", re.IGNORECASE)
FRACTION = re.compile(r"\\f ?\(([^(),;]*)[,;]([^()]*)\)", re.IGNORECASE)

WARNINGS = {**dict.fromkeys(CHANGES, TRACKED), "chart": "Its charts are not read. Give their figures in a table too."}
NOT_READ = {
    "altChunk": "Another file is embedded in it and was not read. Save it again from Word.",
    "control": "An embedded sheet, old equation or ActiveX control was not read. Save the file as a PDF.",
}
DAMAGED_DIAGRAM = "A SmartArt diagram in it is damaged and was not read. Save it again from Word."


def read_word(document: Document) -> Reading:
    omissions = Omissions()
    body = _Body(Package(document.content), omissions)
    lines = list(body.lines(body.pieces()))
    omissions.leave_out(*map(all_text, body.notes.values()))  # their marks went with text that was left out
    omissions.warnings += [message for tag, message in WARNINGS.items() if tag in body.met]
    omissions.unread += [message for tag, message in NOT_READ.items() if tag in body.met]
    return omissions.outlined(lines, has_pictures=bool(body.met & DRAWINGS))


def field_address(code: str) -> str:
    link = LINK_FIELD.match(code)
    return "#".join(filter(None, link.groups())) if link else ""


def value(element: Element | None, *path: str, attribute: str = "val") -> str | None:
    """A setting's value. One that is present with no value is switched on."""
    for tag in path:
        element = None if element is None else next(element.iterchildren(W + tag), None)
    return None if element is None else element.get(W + attribute, "1" if attribute == "val" else None)


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class _Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get(W + "styleId"): style for style in part.iterchildren(W + "style")}
        usual = part.xpath("*[@w:type='paragraph'][@w:default='1']/@w:styleId", namespaces={"w": NAMESPACE})
        self.usual: str | None = usual[0] if usual else None
        self.usual_size = value(part, "docDefaults", "rPrDefault", "rPr", "sz") or "20"
        self.usual_complex_size = value(part, "docDefaults", "rPrDefault", "rPr", "szCs")
        self.setting = cache(self._setting)

    def marks_first_row(self, table_style: str | None) -> bool:
        parts = (part for style in self._lineage(table_style) for part in style.iterchildren(W + "tblStylePr"))
        first = (part for part in parts if part.get(W + "type") == "firstRow")
        return any(is_on(value(part, "rPr", "b")) or value(part, "tcPr", "shd") for part in first)

    def _setting(self, style: str | None, *path: str, attribute: str = "val") -> str | None:
        found = (value(ancestor, *path, attribute=attribute) for ancestor in self._lineage(style))
        return next((setting for setting in found if setting is not None), None)

    def _lineage(self, style: str | None) -> Iterator[Element]:
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")


class _Numbering:
    """Works out the automatic numbers that Word shows, since the file holds only the rules for them."""

    def __init__(self, part: Element, styles: _Styles) -> None:
        schemes = {scheme.get(W + "abstractNumId"): scheme for scheme in part.iterchildren(W + "abstractNum")}
        lists = {listing.get(W + "numId"): listing for listing in part.iterchildren(W + "num")}
        self._styles = styles
        self._lists: dict[str, tuple[dict[int, Element], dict[int, int]]] = {}  # the rule and count of each level
        self._restarts: dict[tuple[str, int], int] = {}
        shared: dict[Element, dict[int, int]] = {}  # lists of one scheme count on from each other
        for list_id, listing in lists.items():
            scheme = schemes.get(value(listing, "abstractNumId"))
            if link := value(scheme, "numStyleLink"):
                linked = lists.get(styles.setting(link, "pPr", "numPr", "numId"))
                scheme = schemes.get(value(linked, "abstractNumId"))
            if scheme is None:
                continue
            levels = {int(level.get(W + "ilvl", 0)): level for at in (scheme, listing) for level in at.iter(W + "lvl")}
            self._lists[list_id] = levels, shared.setdefault(scheme, {})
            for override in listing.iterchildren(W + "lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[list_id, int(override.get(W + "ilvl", 0))] = int(start)

    def next(self, paragraph: Element, style: str | None) -> tuple[str, int]:
        """Count one more paragraph, and give its number or bullet, and its level."""
        list_id = value(paragraph, "pPr", "numPr", "numId") or self._styles.setting(style, "pPr", "numPr", "numId")
        if list_id not in self._lists:
            return "", 0
        levels, counts = self._lists[list_id]
        tied = next((depth for depth, level in levels.items() if style and value(level, "pStyle") == style), None)
        inherited = tied or self._styles.setting(style, "pPr", "numPr", "ilvl") or 0
        depth = int(value(paragraph, "pPr", "numPr", "ilvl") or inherited)
        if depth not in levels:
            return "", 0
        for above in range(depth):
            counts.setdefault(above, int(value(levels[above], "start") or 0) if above in levels else 1)
        following = counts[depth] + 1 if depth in counts else int(value(levels[depth], "start") or 0)
        counts[depth] = self._restarts.pop((list_id, depth), following)
        for deeper in [other for other in counts if other > depth]:
            if depth < int(value(levels.get(deeper), "lvlRestart") or deeper):
                del counts[deeper]
        pattern = value(levels[depth], "lvlText") or ""
        if value(levels[depth], "numFmt") == "bullet":
            sign = as_drawn(pattern, value(levels[depth], "rPr", "rFonts", attribute="ascii") or "")
            return sign if sign in BOXES else BULLET if pattern.strip() else "", depth

        def number(placeholder: re.Match[str]) -> str:
            place = int(placeholder[1]) - 1
            numerals = None if is_on(value(levels[depth], "isLgl")) else value(levels.get(place), "numFmt")
            return numeral(counts.get(place, 1), NUMERALS.get(numerals, "1"))

        return tidy(re.sub("%([1-9])", number, pattern)), depth


class _Look:
    """A run's settings: its own, then its style's, then its paragraph's."""

    def __init__(self, run: Element, paragraph_style: str | None, styles: _Styles) -> None:
        self._own = {setting.tag: setting for group in run.iterchildren(W + "rPr") for setting in group}
        self._styles, self._inherited = styles, (value(self._own.get(W + "rStyle")), paragraph_style)
        self.is_struck = is_on(self.setting("strike")) or is_on(self.setting("dstrike"))
        self.is_hidden = self.is_struck or is_on(self.setting("vanish"))

    def setting(self, name: str, attribute: str = "val") -> str | None:
        found = value(self._own.get(W + name), attribute=attribute)
        for style in self._inherited:
            found = found or self._styles.setting(style, "rPr", name, attribute=attribute)
        return found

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
        shift = SHIFTS.get(self.setting("vertAlign"), "nudged" if is_nudged else "")
        points = int(size) / 2 if size.isdecimal() else 0
        return StyledSpan(text, shift=shift, link=address, bold=bold, size=points, is_complex=is_complex)


@dataclass
class _Field:
    form: Element | None  # a form field's settings
    code: str = ""
    is_shown: bool = False  # its code is over, and its result has begun
    hides_text: bool = True  # in its code, a table of contents, or a saved result that repeats what was worked out

    def worked_out(self, left_out: list[str]) -> str | None:
        """What Word draws for a field that saves no result. None for any other."""
        if self.form is not None and (box := self.form.find(W + "checkBox")) is not None:
            return tick(is_on(value(box, "checked") or value(box, "default")))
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


@dataclass
class _Paragraph:
    style: str | None = None
    spans: list[StyledSpan] = field(default_factory=list)
    boxes: list[Element] = field(default_factory=list)
    diagrams: list[str] = field(default_factory=list)  # the names of their parts
    notes: list[tuple[str, str]] = field(default_factory=list)  # kind and id


class _Body:
    def __init__(self, package: Package, omissions: Omissions) -> None:
        def part(kind: str) -> Element:
            return package.part(next(iter(package.related(self.name, kind)), ""))

        self.package, self.name = package, package.related("", "officeDocument")[0]
        self.omissions, self.tables = omissions, TableReader(omissions)
        self.styles = _Styles(part("styles"))
        self.numbering = _Numbering(part("numbering"), self.styles)
        self.notes = {(kind, note.get(W + "id")): note for kind in ("footnote", "endnote") for note in part(f"{kind}s")}
        self.fields: list[_Field] = []  # that are open: a table of contents is one field over many paragraphs
        self.met: set[str] = set()  # of the noted tags

    def pieces(self) -> Iterator[Element]:
        for piece in self.package.pieces(self.name):
            for element in piece.iter(*NOTED):
                self.met.add("control" if WORDED_OBJECT.match(element.get("ProgID", "")) else local_name(element))
            yield piece

    def lines(self, parent: Iterable[Element]) -> Iterator[OutlineLine]:
        paragraph = _Paragraph()
        for element in self._children(parent, "p", "tbl"):
            if element.tag == W + "tbl":
                yield from self._table(element)
                continue
            paragraph.style = value(element, "pPr", "pStyle") or self.styles.usual
            self._add_runs(element, paragraph)
            is_deleted = value(element, "pPr", "rPr", "del") or value(element, "pPr", "rPr", "moveFrom")
            following = element.getnext()
            if is_deleted and (not paragraph.spans or (following is not None and following.tag == W + "p")):
                continue  # with its end deleted, a paragraph joins the next and takes no number
            yield from self._own_lines(element, paragraph.style, paragraph.spans)
            for box in paragraph.boxes:
                yield from self.lines(box)
            for name in paragraph.diagrams:
                if not len(diagram := self.package.part(name)):
                    self.omissions.unread.append(DAMAGED_DIAGRAM)
                yield from ShapeText(self.omissions, self.package.addresses(name)).diagram(diagram)
            for key in paragraph.notes:
                yield from note_lines(self.lines(self.notes.pop(key, ())))
            paragraph = _Paragraph()

    def _children(self, parent: Iterable[Element], *names: str) -> Iterator[Element]:
        """Looks through content controls, insertions, links and other wrappers."""
        for child in parent:
            if (name := local_name(child)) in names:
                yield child
            elif _is_dropped(child):
                self.omissions.leave_out(all_text(child))
                for cell in child.iterfind(f"{W}sdtContent/{W}tc") if "tc" in names else ():
                    cell[:] = cell.findall(W + "tcPr")
                    yield cell  # unfilled, it keeps its place, or the next would take its label
            elif name not in NOT_CONTENT:
                yield from self._children(child, *names)

    def _own_lines(self, paragraph: Element, style: str | None, spans: list[StyledSpan]) -> Iterator[OutlineLine]:
        # Built-in styles keep their English names in every language; their ids do not.
        name = (self.styles.setting(style, "name") or style or "").lower()
        if CONTENTS_STYLE.fullmatch(name):
            self.omissions.leave_out(text_of(spans))
            return
        marker, depth = self.numbering.next(paragraph, style)
        outline = value(paragraph, "pPr", "outlineLvl") or self.styles.setting(style, "pPr", "outlineLvl")
        level = heading_level(name, int(outline) if outline else None)
        cut = _bold_first_line(spans) if level is None and not marker else 0
        for part in (spans[:cut], spans[cut:]):
            yield from paragraph_lines(part, self.omissions, level, marker, depth + 1 if marker else 0)

    def _table(self, table: Element) -> list[OutlineLine]:
        rows = list(self._children(table, "tr"))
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
        for cell in self._children(row, "tc"):
            joins = [side for tag, side in JOINS.items() if value(cell, "tcPr", tag) not in (None, "restart")]
            across, fill = value(cell, "tcPr", "gridSpan"), value(cell, "tcPr", "shd", attribute="fill")
            yield self.tables.cell(self.lines(cell), int(across or 1), 1, joins[0] if joins else "", fill or "")

    def _add_runs(self, element: Element, paragraph: _Paragraph) -> None:
        for run in self._children(element, "r", "oMath", "oMathPara"):
            look = _Look(run, paragraph.style, self.styles)
            if local_name(run) == "r":
                text = self._text(run, paragraph, look)
            elif text := equation(run, lambda part: self._text(part, paragraph)).strip():
                follows_figure = paragraph.spans and paragraph.spans[-1].text[-1].isalnum()
                text = f" {text}" if follows_figure else text
            if text:
                paragraph.spans.append(look.span(text, self._address(run)))

    def _text(self, run: Element, paragraph: _Paragraph, look: _Look | None = None) -> str:
        if run.tag in DROPPED:
            self.omissions.leave_out(all_text(run))
            return ""
        look = look or _Look(run, paragraph.style, self.styles)
        self.omissions.struck += look.is_struck and bool(all_text(run).strip())
        text, is_own_mark = "", False
        for child in run:
            if child.tag in (W + "fldChar", W + "instrText"):
                shown = self._follow_field(child)
                text += "" if look.is_hidden else shown
            elif child.tag == W + "rPr":
                continue
            elif look.is_hidden or is_own_mark or any(opened.hides_text for opened in self.fields):
                self.omissions.leave_out(all_text(child))
            elif child.tag in (W + "t", MATH + "t"):
                text += as_drawn(child.text or "", look.setting("rFonts", "ascii") or "")
            elif child.tag == W + "sym":
                text += _symbol(child.get(W + "char", ""), child.get(W + "font", "Wingdings"))
            elif child.tag in NOTES:
                paragraph.notes.append((NOTES[child.tag], child.get(W + "id")))
                is_own_mark = is_on(child.get(W + "customMarkFollows"))
            elif child.tag in CHARACTERS:
                text += CHARACTERS[child.tag]
            elif child.tag == W + "ruby":
                text += "".join(self._text(base, paragraph) for base in self._children(child, "r"))
            else:
                text += "".join(self._drawn_text(child, paragraph))
        return next(filter(None, map(_tick_box, run.iterancestors(W + "sdt"))), text) if len(text) == 1 else text

    def _drawn_text(self, drawing: Element, paragraph: _Paragraph) -> Iterator[str]:
        """Text boxes and diagrams follow their paragraph. Other words stand where they are drawn."""
        for part in self._children(drawing, "txbxContent", "relIds", "symEx", "textpath", "txBody"):
            if part.tag == W + "txbxContent":
                paragraph.boxes.append(part)
            elif local_name(part) == "relIds":
                paragraph.diagrams.append(self.package.linked_name(part, part.get(RELATION + "dm")))
            elif local_name(part) == "symEx":  # an emoji
                yield from (_symbol(code, "") for name, code in part.items() if name.endswith("}char"))
            else:
                yield f" {part.get('string') or ShapeText(self.omissions, {}).text(part)} "

    def _address(self, run: Element) -> str:
        for link in run.iterancestors(W + "hyperlink", W + "fldSimple"):
            if link.tag == W + "fldSimple":
                address = field_address(link.get(W + "instr", ""))
            elif (address := self.package.target(link, link.get(RELATION + "id"))) and link.get(W + "anchor"):
                address += f"#{link.get(W + 'anchor')}"
            if address:
                return address
        return next(filter(None, (field_address(opened.code) for opened in self.fields)), "")

    def _follow_field(self, mark: Element) -> str:
        """Gives what the field shows, if that has to be worked out."""
        step = mark.get(W + "fldCharType")
        if step == "begin":
            self.fields.append(_Field(mark.find(W + "ffData")))
        if step == "begin" or not self.fields:
            return ""
        current = self.fields.pop() if step == "end" else self.fields[-1]
        if step is None:
            current.code += mark.text or ""
        if step is None or current.is_shown:
            return ""
        shown = current.worked_out(self.omissions.left_out)
        current.is_shown, current.hides_text = True, shown is not None or bool(CONTENTS_FIELD.match(current.code))
        return "" if any(other.hides_text for other in self.fields if other is not current) else shown or ""


def all_text(element: Element) -> str:
    """Whatever its formatting, with a space between paragraphs."""
    return "".join(
        piece.text or " " for piece in element.iter(W + "p", W + "t", W + "delText", MATH + "t", *CHARACTERS)
    )


def _bold_first_line(spans: list[StyledSpan]) -> int:
    """How many spans make a bold line that only a line break parts from the plain text below it."""
    plain = next((i for i, span in enumerate(spans) if not span.bold and span.text.strip()), 0)
    before = text_of(spans[:plain])
    return plain if before.strip() and (before.endswith("\n") or spans[plain].text.startswith("\n")) else 0


def _is_dropped(element: Element) -> bool:
    """Whether it is deleted, a table of contents, or a control that shows its prompt."""
    if element.tag == W + "fldSimple":
        return bool(CONTENTS_FIELD.match(element.get(W + "instr", "")))
    if element.tag != W + "sdt":
        return element.tag in DROPPED
    is_contents = value(element, "sdtPr", "docPartObj", "docPartGallery") == "Table of Contents"
    if is_contents or is_on(value(element, "sdtPr", "showingPlcHdr")):
        return True
    entries = element.findall(f"{W}sdtPr/*/{W}listItem")  # a drop-down's prompt is its entry with no value
    prompts = [entry.get(W + "displayText") for entry in entries if entry.get(W + "value") == ""]
    return bool(entries) and (_shown(element) in prompts or bool(PROMPT.fullmatch(_shown(element))))


def _tick_box(control: Element) -> str:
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


def _symbol(code: str, font: str) -> str:
    sign = as_drawn(chr(int(code, 16)), font) if re.fullmatch("[0-9A-Fa-f]{1,5}", code) else " "
    return sign if sign.isprintable() else " "
