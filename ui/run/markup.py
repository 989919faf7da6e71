"""A run's parts as HTML."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import groupby
from urllib.parse import urlencode

from agent.insights.comparison import Piece
from agent.insights.exports import BOLD, ReportBlock, blocks
from agent.language.dates import period
from agent.records import CITATION, Run, Source
from rag.documents import ADDRESS, without_addresses
from ui.section import address_link, section_html
from ui.text import Markup, div, join, shortened, table
from ui.words import section_name

PREVIEW_CHARS = 240


def _addresses(sources: Iterable[Source]) -> set[str]:
    """Only these become links: never one that just a model, the asker or a web page wrote."""
    return {address for source in sources if source.kind == "handbook" for address in ADDRESS.findall(source.text)}


def _with_links(text: str, addresses: Collection[str]) -> Markup:
    pieces, end = [], 0
    for found in ADDRESS.finditer(text):
        if found[0] in addresses:
            pieces += [text[end : found.start()], address_link(text, *found.span())]
            end = found.end()
    return join([*pieces, text[end:]])


def differences(pieces: Sequence[Piece], element: str) -> Markup:
    changed = Markup("<{0}>{1}</{0}>")
    return text_block(join(changed.format(element, p.text) if p.changed else p.text for p in pieces))


def source_title(source: Source, is_numbered: bool = True) -> Markup:
    number = f"[{source.n}] " if source.n and is_numbered else ""
    heading = section_name(source.heading.removeprefix(f"{source.label} > "))
    title = Markup("<b>{}{}</b> ").format(number, heading or source.place)
    if source.kind == "web":
        return title + tag("Web: not company policy")
    if source.kind == "record":
        return title
    place = ", ".join(filter(None, [source.file.rpartition("/")[2], source.location]))
    tags = [tag(source.label, "pd-label"), tag("OCR: read from a scan" if source.ocr else "")]
    standing = {"earlier": "Earlier rule", "coming": "Coming rule"}.get(source.standing, "")
    tags += [tag(standing), tag(period(source.effective, source.expires), "pd-date")]
    return title + Markup('<span class="pd-quiet" title="{}">{}</span> ').format(source.file, place) + join(tags, " ")


def source_body(source: Source, words: Sequence[str] = (), linked: bool = True) -> Markup:
    """`linked` adds a link to the original file, which works only inside the app."""
    body = section_html(source.text, words) if source.kind == "handbook" else text_block(source.text)
    body += quiet("This is part of a longer section." if source.is_excerpt else "")
    if source.url.startswith(("http://", "https://")):
        return body + _link(source.url, source.url)
    if linked and source.document_id:
        query = urlencode({"file": source.file, "version": source.document_id, "page": source.page})
        return body + _link(f"original?{query}", "Open the original")
    return body


def passage(source: Source, words: Sequence[str] = ()) -> Markup:
    return div("pd-passage", source_title(source), source_body(source, words, linked=False))


def dated_line(part: str, when: str, origin: str) -> Markup:
    return div("pd-passage", Markup("<b>{}</b> · {}").format(when, part), quiet(origin[0].upper() + origin[1:]))


def tag(text: str, style: str = "") -> Markup:
    return Markup('<span class="pd-tag {}">{}</span>').format(style, text) if text else Markup()


def _link(url: str, text: str) -> Markup:
    return Markup('<a class="pd-quiet" href="{}" target="_blank" rel="noopener noreferrer">{}</a>').format(url, text)


def source_list(
    run: Run, sources: Sequence[Source], caption: str = "", is_open: bool = False, previews: bool = False
) -> Markup:
    """Sections that fold. Following a citation's link unfolds the one that it names. Only cited ones are numbered."""
    entry = Markup('<details{}><summary>{}{}</summary><div id="{}">{}</div></details>')
    entries = [
        entry.format(
            " open" * is_open,
            source_title(each, each.cited),
            _preview(each) if previews else "",
            anchor(run, each.n),
            source_body(each, each.marked),
        )
        for each in sources
    ]
    return div("pd-sources", quiet(caption), *entries) if entries else Markup()


def _preview(source: Source) -> Markup:
    words = without_addresses(" ".join(source.marked) or source.plain)
    return Markup('<span class="pd-preview" dir="auto">{}</span>').format(shortened(words, PREVIEW_CHARS))


def quiet(text: str) -> Markup:
    return div("pd-quiet", text) if text else Markup()


def kicker(text: str) -> Markup:
    return div("pd-kicker", text)


def text_block(text: str) -> Markup:
    return Markup('<div class="pd-text" dir="auto">{}</div>').format(text)


def from_hr(text: str) -> Markup:
    """As HR typed it, with its addresses as links."""
    return text_block(_with_links(text, ADDRESS.findall(text)))


def prose(text: str, run: Run) -> Markup:
    return drawn(blocks(text), run)


def drawn(found: Iterable[ReportBlock], run: Run, draw_line: Callable[[str], Markup] | None = None) -> Markup:
    """Headings, paragraphs, lists, tables, bold and citations. Any other Markdown is shown as it was typed."""
    parts, line = [], draw_line or partial(inline, run=run)
    for kind, group in groupby(found, lambda block: block.kind):
        if kind == "bullet":
            items = join(Markup("<li>{}</li>").format(line(block.text)) for block in group)
            parts.append(Markup('<ul dir="auto">{}</ul>').format(items))
        elif kind == "table":
            for block in group:
                header, *rows = (list(map(line, row)) for row in block.rows)
                parts.append(table(header, rows))
        else:
            for block in group:
                element = f"h{min(block.level + 1, 6)}" if kind == "heading" else "p"
                parts.append(Markup('<{0} dir="auto">{1}</{0}>').format(element, line(block.text)))
    return join(parts)


def inline(line: str, run: Run) -> Markup:
    def link(n: str) -> str:
        if (source := run.source(int(n))) is None:
            return f"[{n}]"
        cite = Markup('<a class="pd-cite" href="#{}" title="{}">[{}]</a>')
        return cite.format(anchor(run, source.n), source.heading or source.place, n)

    def cited(text: str) -> Markup:
        return join(link(p) if i % 2 else _with_links(p, addresses) for i, p in enumerate(CITATION.split(text)))

    addresses = _addresses(run.sources) | set(ADDRESS.findall(line) if run.approved else ())
    cut = map(cited, BOLD.split(line))
    return join(Markup("<b>{}</b>").format(piece) if i % 2 else piece for i, piece in enumerate(cut))


def anchor(run: Run, n: int) -> str:
    return f"source-{run.id}-{n}"


def run_of(anchor: str) -> str:
    return anchor.removeprefix("source-").rpartition("-")[0]
