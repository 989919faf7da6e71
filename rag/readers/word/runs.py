"""A paragraph's text as it would print with every tracked change accepted, and what its fields and controls show."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rag.readers.shapes import ShapeText
from rag.readers.styled_text import Omissions, Shift, StyledSpan
from rag.readers.symbols import BOXES, PROMPT, TICKED, UNTICKED, as_drawn, equation, fraction
from rag.readers.word.styles import MATH, Styles, W, is_on, value
from rag.readers.xml_parts import RELATION, Element, Package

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
