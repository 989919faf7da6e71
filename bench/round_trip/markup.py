"""Write a policy as flat OpenDocument XML, for LibreOffice to open: as a text, or as slides."""

from collections.abc import Iterator
from itertools import accumulate, takewhile

from reportlab.pdfbase.pdfmetrics import stringWidth

from bench.round_trip.policies import ABOVE, LEFT, Policy, Section, Table

TITLE, RUNNING_HEADER = "Staff handbook", "For internal use only"
LEAD_IN, AFTERWORD = "The following applies at every site.", "Ask the people team if your case is not listed."
WIDTH_CM, HEIGHT_CM = 17, 24  # of the text on a page
SAME_WIDTHS = {"Liberation Sans": "Helvetica-Bold", "Liberation Serif": "Times-Bold"}
BORDERS = {"grid": 'fo:border="0.5pt solid #000000"', "across": 'fo:border-bottom="0.5pt solid #000000"'}
NAMESPACES = {name: name for name in ("office", "style", "text", "table", "presentation")}
NAMESPACES |= {"draw": "drawing", "fo": "xsl-fo-compatible", "svg": "svg-compatible"}
NEW_PAGE = 'fo:break-before="page"'
HEADING = 'fo:margin-top="0.4cm" fo:margin-bottom="0.2cm" fo:keep-with-next="always"'


def as_text(policy: Policy) -> str:
    return _Markup(policy).text()


def as_slides(policy: Policy) -> str:
    return _Markup(policy).slides()


class _Markup:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._styles: dict[tuple[str, str, str], str] = {}

    def text(self) -> str:
        traits = self._policy.traits
        body = [self._heading(TITLE, 1), *self._contents()]
        for number, section in enumerate(self._policy.sections, 1):
            body += self._section(number, section)
        master = ""
        if "running header" in traits:
            page = "Page <text:page-number/> of <text:page-count/>"
            master = (
                f"<style:header>{self._p(RUNNING_HEADER)}</style:header><style:footer>{self._p(page)}</style:footer>"
            )
        margin = (29.7 - HEIGHT_CM) / 2 - (1 if master else 0)
        layout = f'fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm" fo:margin-top="{margin}cm"'
        return self._document("text", "".join(body), f'{layout} fo:margin-bottom="{margin}cm"', master)

    def slides(self) -> str:
        pages = "".join(
            f'<draw:page draw:master-page-name="Standard">{"".join(self._slide(section))}</draw:page>'
            for section in self._policy.sections
        )
        return self._document("presentation", pages, 'fo:page-width="21cm" fo:page-height="18cm"', "")

    def _section(self, number: int, section: Section) -> Iterator[str]:
        if section.room_cm:
            gap = HEIGHT_CM - 0.5 - section.room_cm
            yield self._p("Each part below is reviewed once a year.", f'{NEW_PAGE} fo:margin-bottom="{gap:.2f}cm"')
        yield self._heading(f'<text:bookmark text:name="s{number}"/>{self._numbered(number, section)}', 2)
        yield from map(self._body, section.paragraphs)
        if section.table:
            yield from (self._body(LEAD_IN), self._table(section.table), self._body(AFTERWORD))
        if section.columns:
            style = self._style("section", inner='<style:columns fo:column-count="2" fo:column-gap="0.8cm"/>')
            yield f'<text:section text:style-name="{style}" text:name="c{number}">'
            for subheading, paragraphs in section.columns.items():
                yield from (self._heading(subheading, 3), *map(self._body, paragraphs))
            yield "</text:section>"

    def _slide(self, section: Section) -> Iterator[str]:
        def box(text: str, x: float, y: float, width: float, height: float, kind: str = "") -> str:
            inner = text if text.startswith("<table:") else f"<draw:text-box>{text}</draw:text-box>"
            place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="{width}cm" svg:height="{height}cm"'
            return f"<draw:frame {kind} {place}>{inner}</draw:frame>"

        title = f'presentation:class="title" presentation:style-name="{self._style("presentation")}"'
        yield box(self._p(section.heading, points=24), 2, 0.5, WIDTH_CM, 2, title)
        if section.paragraphs:
            yield box("".join(map(self._body, section.paragraphs)), 2, 3, WIDTH_CM, 14)
        if section.table:
            yield box(self._body(LEAD_IN), 2, 3, WIDTH_CM, 1)
            table = self._table(section.table, repeats=False)  # Impress drops rows that are marked to repeat
            yield box(table, 2, 4.5, WIDTH_CM, 0.7 * len(section.table.rows))
        for i, subheading in enumerate(section.columns):  # both subheadings come before either text, as when drawn
            yield box(self._p(subheading, bold=True), 2 + 9 * i, 3, 8, 1)
        for i, paragraphs in enumerate(section.columns.values()):
            yield box("".join(map(self._body, paragraphs)), 2 + 9 * i, 4.2, 8, 10)

    def _contents(self) -> Iterator[str]:
        if not self._policy.traits & {"contents page", "typed contents"}:
            return
        leader = 'style:leader-style="dotted" style:leader-text="."' if self._policy.points % 2 else ""
        stop = f'<style:tab-stop style:position="{WIDTH_CM}cm" style:type="right" {leader}/>'
        entries = self._p("Contents", bold=True, points=14)
        for number, section in enumerate(self._policy.sections, 1):
            page = f'<text:bookmark-ref text:reference-format="page" text:ref-name="s{number}">2</text:bookmark-ref>'
            turns = NEW_PAGE if number == 4 and self._policy.points > 10 else ""
            entries += self._p(f"{self._numbered(number, section)}<text:tab/>{page}", turns, stops=stop)
        if "contents page" in self._policy.traits:
            index = f"<text:table-of-content-source/><text:index-body>{entries}</text:index-body>"
            entries = f'<text:table-of-content text:name="Contents">{index}</text:table-of-content>'
        yield entries + self._p("This handbook sets out the terms that apply to you.", NEW_PAGE)

    def _table(self, table: Table, repeats: bool = True) -> str:
        widths = self._widths(table)
        if table.lines == "tabs":
            stops = "".join(f'<style:tab-stop style:position="{cm:.2f}cm"/>' for cm in accumulate(widths[:-1]))
            lines = enumerate(map("<text:tab/>".join, table.rows))
            return "".join(self._p(line, bold=i in table.header, stops=stops) for i, line in lines)
        rows = [
            f"<table:table-row>{''.join(self._cell(table, i, j) for j in range(len(widths)))}</table:table-row>"
            for i in range(len(table.rows))
        ]
        marked = len(table.header) if table.marking == "marked" else 0
        if marked and repeats:
            rows[:marked] = [f"<table:table-header-rows>{''.join(rows[:marked])}</table:table-header-rows>"]
        styles = (self._style("table-column", f'style:column-width="{cm:.2f}cm"') for cm in widths)
        columns = "".join(f'<table:table-column table:style-name="{style}"/>' for style in styles)
        style = self._style("table", f'style:width="{sum(widths):.2f}cm" table:align="left"')
        looks = f'table:style-name="{style}" table:use-first-row-styles="{str(bool(marked)).lower()}"'
        return f"<table:table {looks}>{columns}{''.join(rows)}</table:table>"

    def _widths(self, table: Table) -> list[float]:
        """Each column's widest cell, and then a share of the page: more for tabs, as their text cannot wrap."""
        font, points = SAME_WIDTHS[self._policy.font], self._policy.points
        columns = zip(*table.rows, strict=True)
        widths = [min(10, max(stringWidth(cell, font, points) for cell in column) * 2.54 / 72) for column in columns]
        if table.is_tight:
            return [cm + 0.02 for cm in widths]
        spare = min(1.5, (WIDTH_CM - sum(widths)) / len(widths))
        return [cm + (max(spare, 0.5) if table.lines == "tabs" else spare) for cm in widths]

    def _cell(self, table: Table, i: int, j: int) -> str:
        if (text := table.rows[i][j]) in (LEFT, ABOVE):
            return "<table:covered-table-cell/>"
        across = 1 + len(list(takewhile(LEFT.__eq__, table.rows[i][j + 1 :])))
        down = 1 + len(list(takewhile(ABOVE.__eq__, (row[j] for row in table.rows[i + 1 :]))))
        is_header = i in table.header and table.marking != "plain"
        looks = f'fo:padding="{0 if table.is_tight else 0.1}cm" {BORDERS.get(table.lines, "")}'
        style = self._style("table-cell", looks + (' fo:background-color="#dddddd"' if is_header and i == 0 else ""))
        is_section = set(table.rows[i][1:]) <= {LEFT, ""}
        if is_header and table.is_turned:
            turned = self._style("text", 'style:text-rotation-angle="90"')
            text = f'<text:span text:style-name="{turned}">{text}</text:span>'
        return (
            f'<table:table-cell table:style-name="{style}" table:number-columns-spanned="{across}" '
            f'table:number-rows-spanned="{down}">{self._p(text, bold=is_header or is_section)}</table:table-cell>'
        )

    def _numbered(self, number: int, section: Section) -> str:
        return f"{number}. {section.heading}" if "numbered headings" in self._policy.traits else section.heading

    def _heading(self, text: str, level: int) -> str:
        if "unstyled headings" in self._policy.traits:
            return self._p(text, HEADING, bold=True, points=22 - 3 * level)
        return f'<text:h text:style-name="Heading_20_{level}" text:outline-level="{level}">{text}</text:h>'

    def _body(self, text: str) -> str:
        align = "justify" if "justified" in self._policy.traits else "start"
        return self._p(text, f'fo:text-align="{align}" fo:margin-top="0.2cm" fo:margin-bottom="0.2cm"')

    def _p(self, text: str, looks: str = "", bold: bool = False, points: int = 0, stops: str = "") -> str:
        tabs = f"<style:tab-stops>{stops}</style:tab-stops>" if stops else ""
        style = self._style("paragraph", looks, tabs, self._font(points or self._policy.points, bold))
        return f'<text:p text:style-name="{style}">{text}</text:p>'

    def _font(self, points: int, bold: bool) -> str:
        size = f'fo:font-size="{points}pt" fo:font-weight="{"bold" if bold else "normal"}"'
        spacing = 'fo:letter-spacing="-0.4pt"' if "condensed" in self._policy.traits else ""
        return f'<style:text-properties fo:font-family="{self._policy.font}" {size} {spacing}/>'

    def _style(self, family: str, looks: str = "", inner: str = "", font: str = "") -> str:
        """Return the name of the style with these properties."""
        properties = f"<style:{family}-properties {looks}>{inner}</style:{family}-properties>" if looks or inner else ""
        return self._styles.setdefault((family, properties, font), f"S{len(self._styles)}")

    def _document(self, kind: str, body: str, layout: str, master: str) -> str:
        names = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in NAMESPACES.items())
        headings = "".join(
            f'<style:style style:name="Heading_20_{n}" style:display-name="Heading {n}" style:family="paragraph" '
            f'style:default-outline-level="{n}"><style:paragraph-properties {HEADING}/>'
            f"{self._font(22 - 3 * n, bold=True)}</style:style>"
            for n in (1, 2, 3)
        )
        styles = "".join(
            f'<style:style style:name="{name}" style:family="{family}">{properties}{font}</style:style>'
            for (family, properties, font), name in self._styles.items()
        )
        margins = "".join(
            f'<style:{part}-style><style:header-footer-properties svg:height="1cm"/></style:{part}-style>'
            for part in ("header", "footer")
        )
        return (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<office:document {names} office:version="1.3" '
            f'office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:styles>{headings}</office:styles>'
            f'<office:automatic-styles>{styles}<style:page-layout style:name="Page">'
            f"<style:page-layout-properties {layout}/>{margins}</style:page-layout></office:automatic-styles>"
            '<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="Page">'
            f"{master}</style:master-page></office:master-styles>"
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
        )
