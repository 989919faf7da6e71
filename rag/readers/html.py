"""Read a web page, or the HTML that Markdown becomes. Nothing that it links to is fetched."""

import re
from contextlib import suppress
from urllib.parse import urljoin

import cssselect2
import tinycss2
from lxml import etree

from rag.documents import Block, Document, Reading, UnreadableDocument
from rag.readers.grids import TableCell, TableReader
from rag.readers.outline import OutlineLine
from rag.readers.styled_text import Omissions, Shift, StyledSpan, paragraph_lines, run_together
from rag.readers.symbols import BOXES, PROMPT, mathml, numeral, tick
from rag.readers.text import BULLET, collapsed, file_text, tidy, web_address
from rag.readers.xml_parts import Element

CHARSET = re.compile(rb"""<meta[^<>]{0,200}charset=["']?([\w-]+)""", re.IGNORECASE)
XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
EMBEDDED_FILE = re.compile(rb"data:[\w/+.-]{1,80};base64,[\w+/=]+")
BOLD = re.compile(r"bold|[6-9]00")
NOTES = re.compile(r"(?:foot|end)-?note", re.IGNORECASE)
FOLDED = re.compile(r"accordion|collapse")
SHIFTS: dict[str, Shift] = {"sup": "raised", "super": "raised", "sub": "lowered", "doc-noteref": "raised"}
DISTANCE = re.compile(r"-?[0.]*[1-9]")
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {*HEADINGS, "p", "pre", "address", "blockquote", "center", "hr", "caption", "figcaption", "legend", "summary"}
BLOCKS |= {"body", "main", "article", "section", "aside", "header", "footer", "div", "details", "figure", "form"}
BLOCKS |= {"fieldset", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "th", "td"}
LEFT_OUT = {
    *("title", "script", "style", "nav", "template", "noscript", "iframe", "xml", "datalist", "rt", "rp"),
    *("desc", "defs", "metadata"),  # of a drawing
    *("del", "s", "strike"),
}
LEFT_OUT_ROLES = {"navigation", "banner", "contentinfo", "search", "doc-toc"}
LEFT_OUT_NAMES = {"toc", "table-of-contents", "toc-macro", "breadcrumb", "breadcrumbs", "navbar"}
LEFT_OUT_NAMES |= {"headerlink", "skip-link"}
SHORTEST_CONTENTS = 3
WIDEST_SPAN = 1000
WORDLESS_INPUTS = {"hidden", "password", "search", "submit", "reset", "button", "image", "file", "range", "color"}
# Not `display`: a style sheet also hides the tabs and folded sections that a click shows.
MEANINGFUL = re.compile(r"text-decoration(?:-line)?|vertical-align|font-family")
WORTH_MATCHING = re.compile(r"line-through|super|sub\b|wingdings|webdings|symbol\W*(?:;|$)", re.IGNORECASE)


def read_html(document: Document) -> Reading:
    content = document.content if b"\0" in document.content else EMBEDDED_FILE.sub(b"", document.content)
    declared = [name.decode() for name in CHARSET.findall(content[:4096])]
    page = parse(XML_DECLARATION.sub("", file_text(content, *declared)))
    title = tidy(page.findtext(".//title") or "")
    left_out: list[str] = []
    for frame in page.xpath("//header|//footer|//aside|//button"):
        if not _is_content(frame):
            left_out.append(_all_text(frame))
            frame.clear(keep_tail=True)
    mains = [main for main in page.xpath("//main|//*[@role='main']") if tidy("".join(main.itertext()))]
    lines = html_lines(mains[0] if len(mains) == 1 else page, left_out)
    if len(mains) == 1:
        mains[0].clear(keep_tail=True)
        for notes in page.xpath("//footer|//aside|//section|//div|//ol"):
            names = " ".join(notes.get(name, "") for name in ("class", "id", "role"))
            if NOTES.search(names) and page in notes.iterancestors():  # not inside notes that were read
                lines += html_lines(notes, left_out)
                notes.clear(keep_tail=True)
        left_out.append(_all_text(page))
    if title and lines and not any(line.block.kind == "heading" and line.block.level == 1 for line in lines):
        lines.insert(0, OutlineLine(Block("heading", title)))
    return Omissions(left_out).outlined(lines)


def parse(html: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    page = etree.fromstring(re.sub(r"(?i)</(?:body|html)>", "", html).encode(), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise UnreadableDocument("Its HTML is too tangled to read in full. Open it in a browser and save it as a PDF.")
    if page is None:
        return etree.Element("html")
    _apply_style_sheets(page)
    for base in page.xpath("//base/@href")[:1]:
        for link in page.xpath("//a[@href][not(starts-with(@href, '#'))]"):
            with suppress(ValueError):
                link.set("href", urljoin(base, link.get("href")))
    return page


def html_lines(root: Element, left_out: list[str]) -> list[OutlineLine]:
    """Text that is dropped on purpose is added to `left_out`."""
    return _Walk(left_out).read(root)


def _is_content(frame: Element) -> bool:
    """Whether a part that usually frames a page belongs to its text."""
    if frame.tag == "button":  # the title of a section that folds
        return frame.get("aria-expanded") is not None or next(frame.iterancestors(*HEADINGS), None) is not None
    if next(frame.iterancestors("main", "article", "section"), None) is not None or _holds_notes(frame):
        return True
    return frame.find(".//h1") is not None or (frame.tag == "aside" and frame.find(".//a") is None)


def _holds_notes(frame: Element) -> bool:
    if any(map(NOTES.search, frame.xpath("descendant-or-self::*/@*[name()='class' or name()='id' or name()='role']"))):
        return True
    marks = {link.removeprefix("#") for link in frame.xpath("//sup//a/@href|//a[sup]/@href")}
    return bool(marks.intersection(frame.xpath(".//@id|.//a/@name")) or frame.xpath(".//p/node()[1][self::sup]"))


def _all_text(element: Element) -> str:
    """Whatever its style, with a space between blocks."""
    pieces = []
    for event, each in etree.iterwalk(element, events=("start", "end")):
        pieces.append(" " if each.tag in BLOCKS or each.tag in ("br", "a", "option") else "")
        if event == "start" and each.tag not in ("script", "style"):
            pieces.append(each.text or "")
        elif event == "end" and each is not element:
            pieces.append(each.tail or "")
    return "".join(pieces)


def _look_within(element: Element, style: dict[str, str], outer: StyledSpan) -> StyledSpan:
    """Return what an element passes on to the text inside it."""
    bold = element.tag in ("b", "strong", "summary", "th") or bool(BOLD.match(style.get("font-weight", "")))
    font = style.get("font-family") or element.get("face") or outer.font
    link = web_address(element.get("href", "")) if element.tag == "a" else outer.link
    shift = "" if element.tag in BLOCKS else outer.shift or _shift(element, style)
    return StyledSpan(bold=outer.bold or bold, shift=shift, link=link, font=font.partition(",")[0])


def _shift(element: Element, style: dict[str, str]) -> Shift:
    alignment = style.get("vertical-align", "")
    for name in (element.tag, alignment, element.get("role", "")):
        if name in SHIFTS:
            return SHIFTS[name]
    is_moved = style.get("position") == "relative" and DISTANCE.match(style.get("top") or style.get("bottom", ""))
    # A mark's style may be in a sheet that is not fetched.
    is_note_link = element.get("href", "").startswith("#") and (element.text or "").strip("[]").isdecimal()
    return "nudged" if is_moved or is_note_link or DISTANCE.match(alignment) else ""


class _Walk:
    """Gathers text until a block starts or ends. A loop, since old pages nest deeper than Python recurses."""

    def __init__(self, left_out: list[str]) -> None:
        self.left_out = left_out
        self.lines: list[OutlineLine] = []
        self.parts: list[StyledSpan] = []
        self.lists: list[tuple[str, int]] = []  # each one's first numeral, unless it has bullets, and next number
        self.formats = [StyledSpan()]
        self.heading = 0
        self.marker = ""

    def read(self, root: Element) -> list[OutlineLine]:
        walk = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in walk:
            if event == "start":
                style = _style_of(element)
                if self._leaves_out(element, style) or self._read_whole(element):
                    skipped = element
                    walk.skip_subtree()
                else:
                    self._open(element, style)
                    self._add(element.text)
                continue
            if element is not skipped:
                self._close(element)
            if element is not root:
                self._add(element.tail)
        self._flush()
        return self.lines

    def _open(self, element: Element, style: dict[str, str]) -> None:
        tag = element.tag
        following = element.getnext()
        is_blank_line = tag == "br" and following is not None and following.tag == "br" and not tidy(element.tail or "")
        if (tag in BLOCKS or is_blank_line) and not (self.heading and tag not in HEADINGS and not self.parts):
            self._flush()
        if element.get("role") in ("cell", "gridcell", "columnheader", "rowheader") or _lies_in_a_row(element):
            self.parts.append(self.formats[-1]._replace(text="\t"))
        self.formats.append(_look_within(element, style, self.formats[-1]))
        if element.get("role") in ("checkbox", "radio") and not tidy("".join(element.itertext())).startswith(BOXES):
            self._add(tick(element.get("aria-checked") == "true"))
        if tag in ("br", "textarea", "text"):  # the last is a label in a drawing
            self._add(" ")
        elif tag == "img" and self.formats[-1].link:  # a button
            self._add(f" {element.get('alt', '')} ")
        elif tag in HEADINGS:
            self.heading = HEADINGS[tag]
        elif tag in ("ul", "ol"):
            first = element.get("type") if element.get("type") in ("a", "A", "i", "I") else "1"
            self.lists.append((first if tag == "ol" else "", _number(element, "start")))
        elif tag == "li":
            self.marker = BULLET
            if self.lists and (first := self.lists[-1][0]):
                number = _number(element, "value", self.lists[-1][1])
                self.marker, self.lists[-1] = f"{numeral(number, first)}.", (first, number + 1)

    def _close(self, element: Element) -> None:
        if element.tag in BLOCKS:
            self._flush()
        if element.tag in HEADINGS:
            self.heading = 0
        elif element.tag in ("ul", "ol"):
            self.lists.pop()
        elif element.tag == "li":
            self.marker = ""
        elif element.tag in ("textarea", "text"):
            self._add(" ")
        self.formats.pop()

    def _add(self, text: str | None) -> None:
        if text:
            now = self.formats[-1]
            is_permalink = self.heading and "#" in now.link
            self.parts.append(now._replace(text=collapsed(text), link="" if is_permalink else now.link))

    def _flush(self) -> None:
        if lines := paragraph_lines(self.parts, Omissions(), self.heading or None, self.marker, len(self.lists)):
            self.lines += lines
            self.marker = ""
        self.parts = []

    def _leaves_out(self, element: Element, style: dict[str, str]) -> bool:
        if is_left_out := _is_left_out(element, style):
            self.left_out.append(_all_text(element))
        return is_left_out

    def _read_whole(self, element: Element) -> bool:
        """Read a table, an equation or a form's field. False for any other element."""
        if element.tag == "math":
            self._add(f" {mathml(element, self.left_out).strip()}")
        elif element.tag == "select":
            self._add(f" {_chosen(element, self.left_out)} ")
        elif element.tag != "input":
            return element.tag == "table" and self._read_table(element)
        elif (kind := element.get("type", "").lower()) in ("checkbox", "radio"):
            self._add(tick(element.get("checked") is not None))
        else:
            self.left_out.append(element.get("placeholder", ""))
            self._add("" if kind in WORDLESS_INPUTS else f" {element.get('value', '')} ")
        return True

    def _read_table(self, table: Element) -> bool:
        """False for one that only lays out the page."""
        rows = table.xpath("tr|thead/tr|tbody/tr|tfoot/tr|form/tr")
        if len(rows) < 2 or table.get("role") == "presentation" or table.xpath(".//td//h1|.//td//h2|.//td//nav"):
            return False
        self._flush()
        for caption in table.findall("caption"):
            self.lines.append(OutlineLine(Block("paragraph", run_together(html_lines(caption, self.left_out)))))
        dropped = {group for group in {row.getparent() for row in rows} if self._leaves_out(group, _style_of(group))}
        cells: list[list[Element]] = [
            [] if row.getparent() in dropped or self._leaves_out(row, _style_of(row)) else row.xpath("td|th")
            for row in rows
        ]
        is_head = rows[0].getparent().tag == "thead" or not rows[0].xpath("td")
        has_header = is_head and bool(tidy("".join(rows[0].itertext())))
        grid = [[self._cell(cell, len(rows)) for cell in row] for row in cells]
        self.lines += TableReader(Omissions()).lines(grid, has_header)
        return True

    def _cell(self, cell: Element, height: int) -> TableCell:
        across, down = min(max(_number(cell, "colspan"), 1), WIDEST_SPAN), _number(cell, "rowspan") or height
        fill = _style_of(cell).get("background-color") or cell.get("bgcolor") or cell.getparent().get("bgcolor", "")
        return TableCell(html_lines(cell, self.left_out), across, down, fill=fill)


def _is_left_out(element: Element, style: dict[str, str]) -> bool:
    if "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""):
        return True
    if element.tag in LEFT_OUT or element.get("role") in LEFT_OUT_ROLES:
        return True
    if LEFT_OUT_NAMES.intersection(f"{element.get('class', '')} {element.get('id', '')}".lower().split()):
        return element.tag not in ("body", "html")
    if element.get("hidden") is not None or style.get("display") == "none" or style.get("visibility") == "hidden":
        # A tab or folded section is hidden only until it is clicked.
        return element.get("role") not in ("tabpanel", "region") and not FOLDED.search(element.get("class", ""))
    return element.tag in ("ul", "ol") and _is_contents(element)


def _lies_in_a_row(element: Element) -> bool:
    """Whether its parent sets it apart from the element before, with no space between them in the source."""
    outer = "" if element.getprevious() is None else element.getparent().get("style", "")
    return "display" in outer and _style_of(element.getparent()).get("display", "").endswith(("flex", "grid"))


def _is_contents(listing: Element) -> bool:
    """A list of nothing but links within the page."""
    links = listing.xpath(".//a[starts-with(@href, '#')]")
    linked = "".join(text for link in links for text in link.itertext())
    return len(links) >= SHORTEST_CONTENTS and "".join(linked.split()) == "".join("".join(listing.itertext()).split())


def _number(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _chosen(select: Element, left_out: list[str]) -> str:
    options = {option: "".join(option.itertext()).strip() for option in select.iter("option")}
    shown = [option for option in options if option.get("selected") is not None]
    if select.get("multiple") is None:
        shown = shown[-1:] or list(options)[:1]
    valid = (option for option in shown if option.get("value") != "" and option.get("disabled") is None)
    chosen = [option for option in valid if not PROMPT.fullmatch(options[option])]
    left_out += [text for option, text in options.items() if option not in chosen]
    return ", ".join(options[option] for option in chosen)


def _apply_style_sheets(page: Element) -> None:
    """Write the rules that change what a page says into each element's `style`. Word processors use classes."""
    sheets = [sheet.text or "" for sheet in page.iter("style") if sheet.get("media") != "print"]
    if not any(WORTH_MATCHING.search(rule) for sheet in sheets for rule in sheet.split("}")):
        return
    matcher = cssselect2.Matcher()
    for rule in (rule for sheet in sheets for rule in tinycss2.parse_stylesheet(sheet)):
        declared = _declarations(rule.content) if rule.type == "qualified-rule" else {}
        if style := "".join(f"{name}:{value};" for name, value in declared.items() if MEANINGFUL.fullmatch(name)):
            with suppress(cssselect2.SelectorError):  # a browser skips such a rule too
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, style)
    for wrapper in cssselect2.ElementWrapper.from_html_root(page).iter_subtree():
        if styles := [style for _, _, pseudo_element, style in matcher.match(wrapper) if not pseudo_element]:
            element = wrapper.etree_element
            element.set("style", re.sub(r"[\x00-\x1f]", " ", "".join(styles) + element.get("style", "")))


def _style_of(element: Element) -> dict[str, str]:
    return _declarations(style) if (style := element.get("style")) else {}


def _declarations(source: str | list) -> dict[str, str]:
    return {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_blocks_contents(source)
        if each.type == "declaration"
    }
