"""A paragraph's text as it would print with every tracked change accepted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rag.readers.equations import equation
from rag.readers.form_marks import as_drawn
from rag.readers.shapes import ShapeText
from rag.readers.styled_text import Omissions, Shift, StyledSpan
from rag.readers.word.fields import CONTENTS_FIELD, Field, is_placeholder, tick_box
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
