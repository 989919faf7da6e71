"""Read Markdown by way of HTML, so that the HTML written inside it is read the same way."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from rag.documents import Block, Document, Reading
from rag.readers.html import BLOCKS, html_lines, parse
from rag.readers.outline import CONTENTS_TITLE, OutlineLine, find_headings
from rag.readers.site_markup import plain_markdown, split_front_matter
from rag.readers.tables import table_blocks
from rag.readers.text import file_text, tidy_all, with_address

DEEPEST = 60  # a list and its item are a level each
TAG_NAME = re.compile(r"</?([\w:-]+)")
KNOWN_TAGS = re.compile(
    "a|abbr|b|big|br|button|cite|code|col|colgroup|del|em|font|i|iframe|img|input|ins|kbd|label|mark|option|q|s|small|source"
    "|span|strike|strong|sub|sup|svg|path|tbody|tfoot|thead|time|tt|u|video|wbr"
)
CLOSED_TAG = re.compile(r"</([\w:-]+)>")
# Mistyped, these are shown as they stand: a link, a bold mark with no partner, a code mark inside HTML.
BROKEN_MARKUP = re.compile(r"\[([^\[\]]*)\]\(([^()\s]*)\)|(?<![\w*])\*\*(?=\w)|(?<=[^\s*])\*\*(?![\w*])|`")
TABLE_RULE = re.compile(r"\|(?: ?:?-{3,}:? ?\|)+")


def read_markdown(document: Document) -> Reading:
    text = file_text(document.content).replace("\xa0", " ")  # a no-break space after "##" would hide the heading
    front_matter, text = split_front_matter(text)
    left_out: list[str] = []
    text = plain_markdown(text, front_matter, left_out)
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 4}).enable(["table", "strikethrough"])
    parser.block.ruler.before("blockquote", "too_deep", _too_deep)
    parser.disable("code")  # in a handbook, indented text is prose that slipped
    parser.add_render_rule("html_inline", _inline_tag)
    lines = html_lines(parse(parser.render(text, {"closed": set(CLOSED_TAG.findall(text.lower()))})), left_out)
    if title := " ".join(line.block.text for line in html_lines(parse(front_matter.get("title", "")))):
        lines.insert(0, OutlineLine(Block("heading", title)))
    lines = [mended for line in lines for mended in _mended(line)]
    # Bold lines are headings only in a file that has no others, such as one exported from a word processor.
    if any(line.block.kind == "heading" for line in lines):
        blocks = [line.block for line in lines if not CONTENTS_TITLE.fullmatch(line.block.text)]
        left_out += [line.block.text for line in lines if CONTENTS_TITLE.fullmatch(line.block.text)]
    else:
        blocks = find_headings(lines, left_out)
    return Reading(blocks, left_out=tidy_all(left_out), front_matter=front_matter)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its limit the parser would drop the rest of the file, so lists and quotes stop nesting short of it."""
    return state.level >= DEEPEST and paragraph(state, start, end, silent)


def _mended(line: OutlineLine) -> Iterator[OutlineLine]:
    text = " ".join(
        BROKEN_MARKUP.sub(lambda found: with_address(found[1] or "", found[2] or ""), line.block.text).split()
    )
    if text.startswith("|") and TABLE_RULE.search(text):  # a table with no header, or one that an editor rewrapped
        rows = [row.strip("|").split("|") for row in TABLE_RULE.sub("||", text).split("| |")]
        yield from map(OutlineLine, table_blocks(rows))
    elif text:
        yield replace(line, block=replace(line.block, text=text))


def _inline_tag(_renderer: object, tokens: Sequence[Token], index: int, _options: object, env: dict) -> str:
    """Words in angle brackets, such as <your name>, are a blank to fill in rather than a tag."""
    tag = tokens[index].content
    name = found[1].lower() if (found := TAG_NAME.match(tag)) else ""
    is_tag = not name or name in BLOCKS or name in env["closed"] or KNOWN_TAGS.fullmatch(name) or tag.endswith("/>")
    return tag if is_tag else html.escape(tag)
