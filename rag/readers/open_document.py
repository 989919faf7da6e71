"""Read an OpenDocument text (.odt) as it would print with every tracked change accepted."""

import re
from collections.abc import Iterator
from functools import cache

from lxml import etree

from rag.documents import Document, Reading
from rag.readers.grids import TableCell, TableReader
from rag.readers.outline import OutlineLine
from rag.readers.styled_text import TRACKED, Omissions, StyledSpan, note_lines, paragraph_lines
from rag.readers.symbols import mathml, numeral, tick
from rag.readers.text import BULLET, collapsed, tidy
from rag.readers.xml_parts import Element, Package, local_attributes, local_name

# Lists of contents, comments, what was deleted, and the descriptions of pictures.
LEFT_OUT = {"table-of-content", "alphabetical-index", "illustration-index", "table-index", "annotation"}
LEFT_OUT |= {"tracked-changes", "title", "desc", "ruby-text", "number", "binary-data"}
SHAPES = {"frame", "custom-shape", "rect", "ellipse", "g", "caption", "line", "connector"}
SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
ALWAYS = re.compile(r"(?:\w+:)? *(?:[1-9]\d*|true) *", re.IGNORECASE)  # a condition that cannot fail


def read_open_document(document: Document) -> Reading:
    omissions, package = Omissions(), Package(document.content)
    content = _part(package, "content.xml")
    if content.find(".//changed-region") is not None:
        omissions.warnings.append(TRACKED)
    lines = list(_Body(package, content, omissions).lines(content.find("body")))
    return omissions.outlined(lines, has_pictures=content.find(".//image") is not None)


def _part(package: Package, name: str) -> Element:
    """Return it with every element and attribute under its local name, which is enough to tell them apart."""
    root = package.part(name)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter():
        element.tag, attributes = local_name(element), local_attributes(element)
        element.attrib.clear()
        element.attrib.update(attributes)
    return root


def _is_hidden(element: Element) -> bool:
    """Whether a section, paragraph or field is hidden outright, or was by its condition when the file was saved."""
    if element.tag in ("p", "h"):
        return any(map(_is_hidden, element.xpath("hidden-paragraph | span/hidden-paragraph")))
    if element.tag == "section" and element.get("display") != "condition":
        return element.get("display") == "none"
    is_hidden = element.get("is-hidden") == "true" or bool(ALWAYS.fullmatch(element.get("condition", "")))
    return is_hidden and element.tag in ("section", "hidden-text", "hidden-paragraph")


class _ListCount:
    """The numbers that a list shows, since the file holds only the rules for them."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {int(rule.get("level", 1)): rule.attrib for rule in (() if style is None else style)}
        self._counts: dict[int, int] = {}

    def next(self, depth: int, start: str | None) -> str:
        rule = self._levels.get(depth, {})
        if "num-format" not in rule:
            return BULLET
        count = int(start) if start else self._count(depth) + (depth in self._counts)
        self._counts = {level: value for level, value in self._counts.items() if level < depth} | {depth: count}
        if not rule["num-format"]:
            return ""
        shown = range(max(depth - int(rule.get("display-levels", 1)), 0) + 1, depth + 1)
        numerals = (numeral(self._count(at), self._levels.get(at, {}).get("num-format", "")[:1]) for at in shown)
        return tidy(rule.get("num-prefix", "") + ".".join(filter(None, numerals)) + rule.get("num-suffix", ""))

    def _count(self, level: int) -> int:
        return self._counts.get(level, int(self._levels.get(level, {}).get("start-value", 1)))


class _Body:
    def __init__(self, package: Package, content: Element, omissions: Omissions) -> None:
        self.package, self.omissions, self.tables = package, omissions, TableReader(omissions)
        shared = _part(package, "styles.xml")
        # The shared part's automatic styles are for page headers, and reuse the names of the body's.
        styles = [*shared.iterfind("styles/*"), *(style for group in content[:-1] for style in group)]
        self.styles = {(style.get("family", style.tag), style.get("name")): style for style in styles}
        self.styled = cache(self._styled)
        self.fonts = {font.get("name"): font.get("font-family", "").strip("'") for font in content.iter("font-face")}
        self.headings = _ListCount(shared.find("styles/outline-style"))
        self.lists: dict[str | None, _ListCount] = {}  # by a list's id, and the latest by its style's name
        self.controls = {control.get("id"): control for control in content.iterfind(".//form//*[@id]")}
        self.deletions = set(content.xpath("//changed-region[deletion]/@id"))
        self.is_deleted = False  # some programs leave deleted text in place, between two marks

    def lines(self, parent: Element) -> Iterator[OutlineLine]:
        for element in parent:
            yield from self._block(element)

    def _block(self, element: Element, marker: str = "", depth: int = 0) -> Iterator[OutlineLine]:
        if element.tag in LEFT_OUT or (len(element) and _is_hidden(element)):
            self._leave_out(element)
        elif element.tag in ("p", "h"):
            yield from self._paragraph(element, marker, depth)
        elif element.tag == "list":
            yield from self._list(element, self._count(element), 1)
        elif element.tag == "table":
            rows = element.xpath("table-row | *[contains(local-name(), '-row')]/table-row")
            has_header = element.find("table-header-rows") is not None
            yield from self.tables.lines([list(self._cells(row)) for row in rows], has_header)
        elif element.tag in ("change-start", "change-end"):
            self._follow_change(element)
        elif element.tag in ("object", "object-ole"):
            self.omissions.unread.append("A chart or embedded file in it was not read. Put what it says in the text.")
        else:
            yield from self.lines(element)

    def _leave_out(self, element: Element) -> None:
        for space in element.iter(*SPACES):
            space.text = " "
        if element.tag != "binary-data":
            self.omissions.leave_out(*("".join(part.itertext()) for part in list(element.iter("p", "h")) or [element]))

    def _follow_change(self, mark: Element) -> None:
        if mark.get("change-id") in self.deletions:
            self.is_deleted = mark.tag == "change-start"

    def _paragraph(self, paragraph: Element, marker: str, depth: int) -> Iterator[OutlineLine]:
        style = paragraph.get("style-name")
        later: list[Element] = []
        spans = list(self._spans(paragraph, self.styled(StyledSpan(), "paragraph", style), later))
        level = 0 if any(ancestor.get("name") == "Title" for ancestor in self._lineage("paragraph", style)) else None
        if paragraph.tag == "h":
            level = int(paragraph.get("outline-level", 1))
            if not depth and paragraph.get("is-list-header") != "true":
                marker = self.headings.next(level, paragraph.get("start-value"))
        yield from paragraph_lines(spans, self.omissions, level, marker, depth)
        for element in later:
            yield from note_lines(self.lines(element)) if element.tag == "note-body" else self.lines(element)

    def _spans(self, parent: Element, look: StyledSpan, later: list[Element]) -> Iterator[StyledSpan]:
        """Notes and text boxes are put in `later`, to follow their paragraph."""

        def span(text: str) -> StyledSpan:
            return look._replace(text=text, hidden=look.hidden or self.is_deleted)

        if parent.text:
            yield span(collapsed(parent.text))
        for child in parent:
            name, is_dropped = child.tag, look.struck or look.hidden or self.is_deleted
            if name in LEFT_OUT - {"title"} or _is_hidden(child) or (name in ("note", *SHAPES) and is_dropped):
                self._leave_out(child)
            elif name in SPACES:
                yield span(SPACES[name] * min(int(child.get("c", 1)), 9))
            elif name in ("change-start", "change-end"):
                self._follow_change(child)
            elif name == "note":
                self.omissions.leave_out(child.findtext("note-citation") or "")
                later += child.iterchildren("note-body")
            elif name in SHAPES and (embedded := self._embedded(child)).tag == "math":
                yield span(f" {mathml(embedded, self.omissions.left_out).strip()} ")
            elif name in SHAPES:
                later.append(child)
            elif name == "control":
                yield span(self._control(self.controls.get(child.get("control"), child)))
            elif name.startswith("fieldmark"):
                yield span(_form_field(child))
            else:
                inner = self.styled(look, "text", child.get("style-name"))
                yield from self._spans(child, inner._replace(link=child.get("href", look.link)), later)
            if child.tail:
                yield span(collapsed(child.tail))

    def _embedded(self, frame: Element) -> Element:
        return _part(self.package, f"{frame.xpath('string(object/@href)').removeprefix('./')}/content.xml")

    def _control(self, control: Element) -> str:
        if control.tag in ("checkbox", "radio"):
            is_ticked = control.get("current-state") == "checked" or control.get("current-selected") == "true"
            return f"{tick(is_ticked)}{control.get('label', '')} "
        if control.tag == "listbox":
            self.omissions.unread.append("A list box in it was not read. Write the choice as text.")
        return f" {control.get('current-value', '')} "

    def _count(self, listing: Element) -> _ListCount:
        style = listing.get("style-name")
        continued = listing.get("continue-list") or (style if listing.get("continue-numbering") == "true" else None)
        count = (self.lists.get(continued) if continued else None) or _ListCount(self.styles.get(("list-style", style)))
        self.lists[style] = self.lists[listing.get("id", style)] = count
        return count

    def _list(self, listing: Element, count: _ListCount, depth: int) -> Iterator[OutlineLine]:
        for item in listing:
            for i, element in enumerate(child for child in item if child.tag not in ("number", "soft-page-break")):
                if element.tag == "list":
                    yield from self._list(element, count, depth + 1)
                else:
                    marker = count.next(depth, item.get("start-value")) if i == 0 and item.tag == "list-item" else ""
                    yield from self._block(element, marker, depth)

    def _cells(self, row: Element) -> Iterator[TableCell]:
        for covered in row.iterchildren("covered-table-cell"):
            self._leave_out(covered)
        for cell in row.iterchildren("table-cell"):
            across = int(cell.get("number-columns-spanned", 1)) * int(cell.get("number-columns-repeated", 1))
            styles = self._lineage("table-cell", cell.get("style-name"))
            fill = next((fill for style in styles for fill in style.xpath("*/@background-color")), "")
            yield self.tables.cell(self.lines(cell), across, int(cell.get("number-rows-spanned", 1)), fill=fill)

    def _styled(self, look: StyledSpan, family: str, name: str | None) -> StyledSpan:
        styles = reversed(self._lineage(family, name))
        for own in (own for style in styles for own in style.iterfind("text-properties")):
            if line := own.get("text-line-through-style", own.get("text-line-through-type")):
                look = look._replace(struck=line != "none")
            for height in own.get("text-position", "").split()[:1]:
                is_lowered = height == "sub" or height.startswith("-")
                look = look._replace(shift="lowered" if is_lowered else "raised" if height.strip("0.%") else "")
            if display := own.get("display"):
                look = look._replace(hidden=display != "true")
            if weight := own.get("font-weight", own.get("font-weight-complex")):
                look = look._replace(bold=weight in ("bold", "600", "700", "800", "900"))
            if (size := own.get("font-size", "")).endswith("pt"):
                look = look._replace(size=float(size[:-2]))
            if font := own.get("font-name", own.get("font-family")):
                look = look._replace(font=self.fonts.get(font) or font.strip("'"))
        return look

    def _lineage(self, family: str, name: str | None) -> list[Element]:
        found: list[Element] = []
        while name and (style := self.styles.get((family, name))) is not None and style not in found:
            found.append(style)
            name = style.get("parent-style-name")
        return found


def _form_field(field: Element) -> str:
    """What one of Word's tick boxes or drop-downs shows."""
    values = [(setting.get("name"), setting.get("value", "")) for setting in field]
    if field.get("type", "").endswith("FORMCHECKBOX"):
        return tick(("Checkbox_Checked", "true") in values)
    entries = [value for name, value in values if name == "Dropdown_ListEntry"]
    chosen = int(dict(values).get("Dropdown_Selected", 0))
    return entries[chosen] if 0 <= chosen < len(entries) else ""
