"""A run's parts as HTML: sources, prose, checked claims and conflicts."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import groupby
from urllib.parse import urlencode

from agent.insights.comparison import Piece
from agent.insights.exports import BOLD, ReportBlock, blocks
from agent.language.dates import period
from agent.records import CITATION, Claim, Run, Source, tally
from rag.documents import ADDRESS, without_addresses
from ui.section import address_link, section_html
from ui.text import Markup, div, join, shortened, table
from ui.words import section_name

PREVIEW_CHARS = 240
_SIGNS = {"supported": "✓", "contradicted": "✗", "unsupported": "!", "unchecked": "?"}
_FOLDED = Markup('<details class="pd-checked"><summary>{}</summary>{}</details>')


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
    body = section_html(source.text, *words) if source.kind == "handbook" else text_block(source.text)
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

    addresses = set(ADDRESS.findall(line))
    if addresses and not run.approved:
        addresses = _addresses(run.sources)
    cut = map(cited, BOLD.split(line))
    return join(Markup("<b>{}</b>").format(piece) if i % 2 else piece for i, piece in enumerate(cut))


def anchor(run: Run, n: int) -> str:
    return f"source-{run.id}-{n}"


def run_of(anchor: str) -> str:
    return anchor.removeprefix("source-").rpartition("-")[0]


def badge(run: Run) -> Markup:
    """One quiet line that opens to the claims. A quotation has none, as "checked" would read as "correct"."""
    if not run.claims or run.is_quoted:
        return Markup()
    unchecked = sum(claim.verdict == "unchecked" for claim in run.claims)
    name = "✓ Checked" if not unchecked else "Not checked" if unchecked == len(run.claims) else "Partly checked"
    label = tag(name, "pd-unchecked" if unchecked else "pd-supported")
    return _FOLDED.format(label, claim_list(run.claims, run))


def claim_list(claims: Sequence[Claim], run: Run) -> Markup:
    entry = Markup('<div class="pd-claim">{} <span dir="auto">{}</span>{}</div>')
    return join(entry.format(_verdict(claim), _as_read(claim.text), _grounds(claim, run)) for claim in claims)


def verdict_card(heading: str, tone: str, claims: Sequence[Claim], run: Run) -> Markup:
    summary = Markup("<p>{}</p>").format(tally(claims))
    return div(f"pd-answer {tone}", kicker(heading), summary, claim_list(claims, run))


def marked_draft(draft: str, claims: Sequence[Claim], run: Run, anchor: str) -> Markup:
    """The draft with each failed claim marked. Following a mark unfolds its verdict."""
    unmarked = {number: claim for number, claim in enumerate(claims) if claim.failed}

    def line(text: str) -> Markup:
        pieces, rest = [], _as_read(text)
        for number, claim in list(unmarked.items()):
            if (words := _as_read(claim.text)) and words in rest:
                before, _, rest = rest.partition(words)
                mark = Markup('<a class="pd-failed" href="#{}-{}">{}</a> ').format(anchor, number, words)
                pieces += [before, mark, _verdict(unmarked.pop(number))]
        return join([*pieces, rest])

    marked = drawn(blocks(draft), run, line)
    entry = Markup('<div id="{}-{}">{}</div>')
    verdicts = join(entry.format(anchor, number, claim_list([claim], run)) for number, claim in enumerate(claims))
    # A claim that is a table's row has no one place to be marked.
    return marked + claim_list(list(unmarked.values()), run) + _FOLDED.format("Each claim and its source", verdicts)


def _as_read(text: str) -> str:
    """One statement without its Markdown."""
    text = " ".join(block.text or text for block in blocks(BOLD.sub(r"\1", text)))
    return " · ".join(cell.strip() for cell in text.strip("|").split("|")) if text.startswith("|") else text


def _verdict(claim: Claim) -> Markup:
    return tag(f"{_SIGNS[claim.verdict]} {claim.verdict.capitalize()}", f"pd-{claim.verdict}")


def _grounds(claim: Claim, run: Run) -> Markup:
    parts = [quiet(claim.reason)]
    if claim.correction:
        parts.append(Markup("<div><b>Suggested wording:</b> {}</div>").format(claim.correction))
    if claim.working:
        parts.append(Markup("<div><b>Working:</b> {}</div>").format(claim.working))
    for given in claim.inputs:
        place = f"[{given.source}]" if given.source else "a tool’s result,"
        origin = "the question" if given.source is None else f"{place} “{given.quote}”"
        parts.append(quiet(f"{given.figure} comes from {'the calendar' if given.is_today else origin}"))
    if source := run.source(claim.source or 0):
        parts.append(passage(source, [claim.quote]))
    return join(parts)


def side_by_side(sources: Sequence[Source], quotes: Sequence[str], note: str) -> Markup:
    """Each with its file and dates. `quotes` are marked, one in each source."""
    sides = join(_side(source, quotes[i : i + 1]) for i, source in enumerate(sources))
    return div("pd-sides", Markup('<p dir="auto">{}</p>').format(note) if note else "", sides)


def conflicts_of(run: Run) -> Markup:
    pairs = join(
        side_by_side([source for n in each.sources if (source := run.source(n))], each.quotes, each.note)
        for each in run.conflicts
    )
    return div("pd-conflicts", kicker("The documents disagree"), pairs) if pairs else Markup()


def _side(source: Source, marked: Sequence[str]) -> Markup:
    undated = tag("" if source.effective or source.expires else "No date", "pd-date")
    return Markup("<div>{}{}{}</div>").format(source_title(source), undated, source_body(source, marked))
