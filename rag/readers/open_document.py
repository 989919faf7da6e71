"""Read an OpenDocument text (.odt) as it would print with every tracked change accepted."""

import re
from collections.abc import Iterator
from functools import cache

from rag.documents import Document, Reading
from rag.readers.grids import TableCell, TableReader
from rag.readers.outline import OutlineLine, find_headings
from rag.readers.styled_text import PICTURES, TRACKED, Omissions, Shift, StyledSpan, note_lines, paragraph_lines
from rag.readers.symbols import BY_FIRST, TICKED, UNTICKED, mathml, numeral
from rag.readers.text import BULLET, collapsed, tidy
from rag.readers.xml_parts import Element, Package, local_attributes, local_name

# Lists of contents, comments, what was deleted, and the descriptions of pictures.
LEFT_OUT = {"table-of-content", "alphabetical-index", "illustration-index", "table-index", "annotation"}
LEFT_OUT |= {"tracked-changes", "title", "desc", "ruby-text", "number", "binary-data"}
SHAPES = {"frame", "custom-shape", "rect", "ellipse", "g", "caption", "line", "connector"}
SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
ALWAYS = re.compile(r"(?:\w+:)? *(?:[1-9]\d*|true) *", re.IGNORECASE)  # a condition that cannot fail
NUMERALS = BY_FIRST | {"": "none", "ก": "thaiLetters", "๑": "thaiNumbers"}


def read_open_document(document: Document) -> Reading:
    omissions, package = Omissions(), Package(document.content)
    content = package.part("content.xml")
    body = _TextBody(package, _TextStyles(package.part("styles.xml"), content), content, omissions)
    if content.find(".//{*}changed-region") is not None:
        omissions.warnings.append(TRACKED)
    blocks = find_headings(list(body.lines(content.find("{*}body"))), omissions.left_out)
    if content.find(".//{*}image") is not None and all(block.kind == "heading" for block in blocks):
        omissions.warnings.append(PICTURES)
    return omissions.reading(blocks)


def _is_hidden(element: Element) -> bool:
    """Whether a section, paragraph or field is hidden outright, or was by its condition when the file was saved."""
    name = local_name(element)
    if name in ("p", "h"):
        return any(map(_is_hidden, element.xpath("(.|*[local-name()='span'])/*[local-name()='hidden-paragraph']")))
    own = local_attributes(element) if name in ("section", "hidden-text", "hidden-paragraph") else {}
    if name == "section" and own.get("display") != "condition":
        return own.get("display") == "none"
    return own.get("is-hidden") == "true" or bool(ALWAYS.fullmatch(own.get("condition", "")))


def _shift(height: str) -> Shift:
    if height == "sub" or height.startswith("-"):
        return "lowered"
    return "raised" if height.strip("0.%") else ""


class _TextStyles:
    def __init__(self, shared: Element, content: Element) -> None:
        # The shared part's automatic styles are for page headers, and reuse the names of the body's.
        styles = [style for group in (*shared.iterchildren("{*}styles"), *content[:-1]) for style in group]
        self._styles = {
            (local_attributes(style).get("family", local_name(style)), local_attributes(style).get("name")): style
            for style in styles
        }
        self.outline = shared.find("{*}styles/{*}outline-style")
        self._fonts = {
            font["name"]: font.get("font-family", "").strip("'")
            for font in map(local_attributes, content.iter("{*}font-face"))
        }
        self.lineage = cache(self._lineage)

    def listing(self, name: str | None) -> Element | None:
        return self._styles.get(("list-style", name))

    def fill(self, cell_style: str | None) -> str:
        looks = (local_attributes(part) for style in self.lineage("table-cell", cell_style) for part in style)
        return next((own["background-color"] for own in looks if "background-color" in own), "")

    def applied(self, look: StyledSpan, family: str, name: str | None) -> StyledSpan:
        for style in reversed(self.lineage(family, name)):
            for own in map(local_attributes, style.iterchildren("{*}text-properties")):
                if line := own.get("text-line-through-style", own.get("text-line-through-type")):
                    look = look._replace(struck=line != "none")
                if position := own.get("text-position", "").split():
                    look = look._replace(shift=_shift(position[0]))
                if display := own.get("display"):
                    look = look._replace(hidden=display != "true")
                if weight := own.get("font-weight", own.get("font-weight-complex")):
                    look = look._replace(bold=weight in ("bold", "600", "700", "800", "900"))
                if own.get("font-size", "").endswith("pt"):
                    look = look._replace(size=float(own["font-size"][:-2]))
                if font := own.get("font-name", own.get("font-family")):
                    look = look._replace(font=self._fonts.get(font) or font.strip("'"))
        return look

    def _lineage(self, family: str, name: str | None) -> list[Element]:
        found: list[Element] = []
        while name and (style := self._styles.get((family, name))) is not None and style not in found:
            found.append(style)
            name = local_attributes(style).get("parent-style-name")
        return found


class _ListCount:
    """The numbers that a list shows, since the file holds only the rules for them."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {
            int(rule.get("level", 1)): rule for rule in map(local_attributes, [] if style is None else style)
        }
        self._counts: dict[int, int] = {}

    def next(self, depth: int, start: str | None = None) -> str:
        rule = self._levels.get(depth, {})
        if "num-format" not in rule:
            return BULLET
        count = int(start) if start else self._counts.get(depth, self._first(depth) - 1) + 1
        self._counts = {level: value for level, value in self._counts.items() if level < depth} | {depth: count}
        if not rule["num-format"]:
            return ""
        shown = range(max(depth - int(rule.get("display-levels", 1)), 0) + 1, depth + 1)
        number = ".".join(filter(None, map(self._numeral, shown)))
        return tidy(f"{rule.get('num-prefix', '')}{number}{rule.get('num-suffix', '')}")

    def _first(self, level: int) -> int:
        return int(self._levels.get(level, {}).get("start-value", 1))

    def _numeral(self, level: int) -> str:
        style = NUMERALS.get(self._levels.get(level, {}).get("num-format", "")[:1], "decimal")
        return numeral(self._counts.get(level, self._first(level)), style)


class _TextBody:
    def __init__(self, package: Package, styles: _TextStyles, content: Element, omissions: Omissions) -> None:
        self.package, self.styles, self.omissions = package, styles, omissions
        self.headings = _ListCount(styles.outline)
        self.lists: dict[str | None, _ListCount] = {}  # by a list's id, and the latest by its style's name
        self.controls = {
            own["id"]: (local_name(each), own)
            for each in content.iterfind(".//{*}form//*")
            if "id" in (own := local_attributes(each))
        }
        self.deletions = {
            local_attributes(change)["id"]
            for change in content.iter("{*}changed-region")
            if change.find("{*}deletion") is not None
        }
        self.is_deleted = False  # some programs leave deleted text in place, between two marks
        self.tables = TableReader(omissions)

    def lines(self, parent: Element) -> Iterator[OutlineLine]:
        for element in parent:
            yield from self._block(element)

    def _block(self, element: Element, marker: str = "", depth: int = 0) -> Iterator[OutlineLine]:
        name = local_name(element)
        if name in LEFT_OUT or (len(element) and _is_hidden(element)):
            self._leave_out(element)
        elif name in ("p", "h"):
            yield from self._paragraph(element, marker, depth)
        elif name == "list":
            yield from self._list(element, self._count(element), 1)
        elif name == "table":
            yield from self._table(element)
        elif name in ("change-start", "change-end"):
            self._follow_change(element)
        elif name in ("object", "object-ole"):
            self.omissions.unread.append("A chart or embedded file in it was not read. Put what it says in the text.")
        else:
            yield from self.lines(element)

    def _leave_out(self, element: Element) -> None:
        paragraphs = list(element.iter("{*}p", "{*}h")) or [element]
        for paragraph in paragraphs:
            for space in paragraph.iter("{*}s", "{*}tab", "{*}line-break"):
                space.text = " "
        if local_name(element) != "binary-data":
            self.omissions.leave_out(*("".join(paragraph.itertext()) for paragraph in paragraphs))

    def _follow_change(self, mark: Element) -> None:
        if local_attributes(mark).get("change-id") in self.deletions:
            self.is_deleted = local_name(mark) == "change-start"

    def _paragraph(self, paragraph: Element, marker: str, depth: int) -> Iterator[OutlineLine]:
        own = local_attributes(paragraph)
        later: list[Element] = []
        spans = list(
            self._spans(paragraph, self.styles.applied(StyledSpan(), "paragraph", own.get("style-name")), later)
        )
        names = [local_attributes(style)["name"] for style in self.styles.lineage("paragraph", own.get("style-name"))]
        level = 0 if "Title" in names else None
        if local_name(paragraph) == "h":
            level = int(own.get("outline-level", 1))
            if not depth and own.get("is-list-header") != "true":
                marker = self.headings.next(level, own.get("start-value"))
        yield from paragraph_lines(spans, self.omissions, level, marker, depth)
        for element in later:
            yield from note_lines(self.lines(element)) if local_name(element) == "note-body" else self.lines(element)

    def _spans(self, parent: Element, look: StyledSpan, later: list[Element]) -> Iterator[StyledSpan]:
        """Notes and text boxes are put in `later`, to follow their paragraph."""

        def span(text: str | None) -> StyledSpan:
            return look._replace(text=text or "", hidden=look.hidden or self.is_deleted)

        if parent.text:
            yield span(collapsed(parent.text))
        for child in parent:
            name, own = local_name(child), local_attributes(child) if local_name(child) else {}
            is_dropped = look.struck or look.hidden or self.is_deleted
            if name in LEFT_OUT - {"title"} or _is_hidden(child) or (name in ("note", *SHAPES) and is_dropped):
                self._leave_out(child)
            elif name in SPACES:
                yield span(SPACES[name] * min(int(own.get("c", 1)), 9))
            elif name in ("change-start", "change-end"):
                self._follow_change(child)
            elif name == "note":
                self.omissions.leave_out(child.findtext("{*}note-citation") or "")
                later += child.iterchildren("{*}note-body")
            elif name in SHAPES:
                if (formula := self._equation(child)) is None:
                    later.append(child)
                else:
                    yield span(f"{formula} ")
            elif name == "control" or name.startswith("fieldmark"):
                yield span(self._choice(child))
            elif name:
                inner = self.styles.applied(look, "text", own.get("style-name"))
                yield from self._spans(child, inner._replace(link=own.get("href", look.link)), later)
            if child.tail:
                yield span(collapsed(child.tail))

    def _equation(self, frame: Element) -> str | None:
        embedded = frame.find("{*}object")
        path = (
            "" if embedded is None else f"{local_attributes(embedded).get('href', '').removeprefix('./')}/content.xml"
        )
        if local_name(math := self.package.part(path)) != "math":
            return None
        for element in math.iter("{*}*"):
            element.tag = local_name(element)
        return mathml(math, self.omissions.left_out)

    def _choice(self, field: Element) -> str:
        """What a form's control or one of Word's form fields shows."""
        own = local_attributes(field)
        if local_name(field) == "control":
            kind, control = self.controls.get(own.get("control", ""), ("", {}))
            if kind in ("checkbox", "radio"):
                is_ticked = control.get("current-state") == "checked" or control.get("current-selected") == "true"
                return f" {TICKED if is_ticked else UNTICKED} {control.get('label', '')} "
            if kind == "listbox":
                self.omissions.unread.append("A list box in it was not read. Write the choice as text.")
            return f" {control.get('current-value', '')} "
        values = [(each.get("name"), each.get("value", "")) for each in map(local_attributes, field)]
        if own.get("type", "").endswith("FORMCHECKBOX"):
            return f" {TICKED} " if ("Checkbox_Checked", "true") in values else f" {UNTICKED} "
        entries = [value for name, value in values if name == "Dropdown_ListEntry"]
        chosen = int(dict(values).get("Dropdown_Selected", 0))
        return entries[chosen] if 0 <= chosen < len(entries) else ""

    def _count(self, listing: Element) -> _ListCount:
        own = local_attributes(listing)
        style = own.get("style-name")
        continued = own.get("continue-list") or (style if own.get("continue-numbering") == "true" else None)
        count = (self.lists.get(continued) if continued else None) or _ListCount(self.styles.listing(style))
        self.lists[style] = self.lists[own.get("id", style)] = count
        return count

    def _list(self, listing: Element, count: _ListCount, depth: int) -> Iterator[OutlineLine]:
        for item in listing:
            for i, element in enumerate(
                child for child in item if local_name(child) not in ("number", "soft-page-break")
            ):
                if local_name(element) == "list":
                    yield from self._list(element, count, depth + 1)
                    continue
                is_numbered = i == 0 and local_name(item) == "list-item"
                marker = count.next(depth, local_attributes(item).get("start-value")) if is_numbered else ""
                yield from self._block(element, marker, depth)

    def _table(self, table: Element) -> list[OutlineLine]:
        rows = table.xpath(
            "*[local-name()='table-row'] | *[contains(local-name(), '-row')]/*[local-name()='table-row']"
        )
        has_header = table.find("{*}table-header-rows") is not None
        return self.tables.lines([list(self._cells(row)) for row in rows], has_header)

    def _cells(self, row: Element) -> Iterator[TableCell]:
        for covered in row.iterchildren("{*}covered-table-cell"):
            self._leave_out(covered)
        for cell in row.iterchildren("{*}table-cell"):
            own = local_attributes(cell)
            across, down, times = (
                int(own.get(f"number-{key}", 1)) for key in ("columns-spanned", "rows-spanned", "columns-repeated")
            )
            fill = self.styles.fill(own.get("style-name"))
            yield self.tables.cell(self.lines(cell), across * times, down, fill=fill)
