"""Read Markdown by way of HTML, without the settings and markup that site generators and wikis add to it."""

import html
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import methodcaller

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from rag.documents import Block, Document, Reading
from rag.readers.html import BLOCKS, html_lines, parse
from rag.readers.outline import CONTENTS_TITLE, OutlineLine
from rag.readers.styled_text import Omissions
from rag.readers.tables import table_blocks
from rag.readers.text import file_text, with_address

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

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,50000}?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
FIRST_SETTING = re.compile(r"^(?!#)\S.*", re.MULTILINE)
SETTING = re.compile(r"^(\w[\w -]*)[:=](.*)", re.MULTILINE)

TAG_BODY = r"(?:[^{}]|\{[^{}%]*\}){0,2000}?"
TEMPLATE_TAG = re.compile(rf"\{{%[-+]?({TAG_BODY})[-+]?%\}}|\{{\{{[<%]([^{{}}]*)[>%]\}}\}}")
TEMPLATE_ADDRESS = re.compile(r"(\]\(|\]:)\s{0,80}(?:\{%[^{}]*%\}|\{\{[^{}]*\}\})[ \n]*(?=\))|(\]\()\{\{[^{}]*\}\}")
COMMENTS = {r"\{%-?\s*comment\s*-?%\}": r"\{%-?\s*endcomment\s*-?%\}", r"\{#\s": r"#\}", "<!--": "-->"}
VARIABLE = re.compile(r"\{\{([^{}]*)\}\}")
OWN_VARIABLE = re.compile(r"(?:page\.|\.Params\.|\.)?(\w+)")
QUOTED = re.compile(r'"([^"]*)"')
FILE_NAME = re.compile(r"/|\.\w{2,4}$")
WORDLESS_TAGS = re.compile(
    r"\s*(?:if|els|unless|for|case|when|assign|set|capture|include|render|extends|\w*(?:image|icon))"
)
CALLOUT_TAGS = re.compile(r"\s*(?:alert|note|hint|callout|warning|notice|tab)\b")
REWRITES = [
    (r"^[*-] [^\n]*\n\{: ?toc ?\}|^(?:\[\[_?(?i:toc)_?\]\]|\[(?i:toc)\]|__(?:NO)?TOC__)[ \t]*$", ""),
    (r"\{:[^{}\n]*\}|\{ ?[#.]#?[A-Za-z][^{}\n]*\}", ""),  # attribute lists
    (r"^([ \t]*> ?)\[![A-Za-z]+\][-+]?", r"\1"),  # GitHub's and Obsidian's callouts
    (r"^[ \t]*:{3,}[ \t]*(?:[\w-]+|\{[^{}\n]*\})?\[?([^\]\n]*)\]?", r"\n\1\n"),  # fenced callouts
    (r"^```mermaid\n[^`]*```", ""),  # a diagram's source
    (r"!\[\[[^\[\]\n]*\]\]", ""),
    (r"\[\[(?:[^\[\]|\n]*\|)?([^\[\]|\n]*)\]\](?!\()", r"\1"),  # wiki links
    (r"^([ \t>]*(?:[-*+]|\d+[.)]) +)\[ \] ", r"\1☐ "),  # task lists
    (r"^([ \t>]*(?:[-*+]|\d+[.)]) +)\[[xX]\] ", r"\1☑ "),
    (r"(?<![\[^])\^(\w{1,3})\^", r"<sup>\1</sup>"),
    (r"\$\$?(\d*) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}\$\$?", r"\1 \2/\3"),
    (r"^\[\^[^\]\s]+\]:", "\nNote:"),
    (r"\[\^[\w-]+\]", ""),
    (r"^(#{2,6})(?=[^\W\d])", r"\1 "),
]
INDENTED_CALLOUT = re.compile(r'(?:!!!|\?\?\?\+?|===) +(?=[\w"])[\w -]*(?:"(.*)")?')


def read_markdown(document: Document) -> Reading:
    text = file_text(document.content).replace("\xa0", " ")  # a no-break space after "##" would hide the heading
    front_matter, text = split_front_matter(text)
    left_out: list[str] = []
    text = _plain_markdown(text, front_matter, left_out)
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 4}).enable(["table", "strikethrough"])
    parser.block.ruler.before("blockquote", "too_deep", _too_deep)
    parser.disable("code")  # in a handbook, indented text is prose that slipped
    parser.add_render_rule("html_inline", _inline_tag)
    lines = html_lines(parse(parser.render(text, {"closed": set(CLOSED_TAG.findall(text.lower()))})), left_out)
    if title := " ".join(line.block.text for line in html_lines(parse(front_matter.get("title", "")), [])):
        lines.insert(0, OutlineLine(Block("heading", title)))
    lines = [mended for line in lines for mended in _mended(line)]
    # Bold lines are headings only in a file that has no others, such as one exported from a word processor.
    if not any(line.block.kind == "heading" for line in lines):
        return replace(Omissions(left_out).outlined(lines), front_matter=front_matter)
    left_out += [line.block.text for line in lines if CONTENTS_TITLE.fullmatch(line.block.text)]
    blocks = [line.block for line in lines if not CONTENTS_TITLE.fullmatch(line.block.text)]
    return replace(Omissions(left_out).reading(blocks), front_matter=front_matter)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its limit the parser would drop the rest of the file, so lists and quotes stop nesting short of it."""
    return state.level >= DEEPEST and paragraph(state, start, end, silent)


def _mended(line: OutlineLine) -> Iterator[OutlineLine]:
    text = BROKEN_MARKUP.sub(lambda found: with_address(found[1] or "", found[2] or ""), line.block.text)
    text = " ".join(text.split())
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


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Keys are in lower case. Text between two rules is front matter only if it starts with a setting."""
    front = FRONT_MATTER.match(text)
    first = SETTING.match(line[0]) if front and (line := FIRST_SETTING.search(front[2])) else None
    if not front or not first or first[1].count(" ") > 2:
        return {}, text
    try:
        # This loader leaves every value as text, so "no" and "1.10" stay as typed.
        settings = tomllib.loads(front[2]) if front[1] == "+++" else yaml.load(front[2], yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        settings = {key: value.strip().strip("\"'") for key, value in SETTING.findall(front[2])}
    texts = {key.strip().lower(): _text(value) for key, value in settings.items()}
    return {key: value for key, value in texts.items() if value}, text[front.end() :]


def _text(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    return ", ".join(" ".join(str(each).split()) for each in values if not isinstance(each, dict | list))


def _plain_markdown(text: str, variables: dict[str, str], left_out: list[str]) -> str:
    """Return the words that a reader of the page would see. Comments and codes are added to `left_out` as typed."""

    def rewrite(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str) -> str:
        for found in pattern.finditer(text):
            if not set(re.findall(r"\w+", found[0])) <= set(re.findall(r"\w+", replacement(found))):
                left_out.append(found[0])
        return pattern.sub(replacement, text)

    for opening, closing in COMMENTS.items():  # of Liquid, Jinja and HTML
        text = _without(text, re.compile(opening), re.compile(closing), left_out)
    # A tag as a link's address would keep the link from being read as one.
    text = rewrite(TEMPLATE_ADDRESS, lambda link: f"{link[1] or link[2]}/", text)
    text = rewrite(TEMPLATE_TAG, lambda tag: _label(tag[1] or tag[2] or ""), text)
    text = rewrite(VARIABLE, lambda variable: _value(variable, variables), text)
    for pattern, template in REWRITES:
        text = rewrite(re.compile(pattern, re.MULTILINE), methodcaller("expand", template), text)
    return _without_indented_callouts(text)


def _without(text: str, opening: re.Pattern[str], closing: re.Pattern[str], left_out: list[str]) -> str:
    kept, position = [], 0
    while (start := opening.search(text, position)) and (end := closing.search(text, start.end())):
        kept.append(text[position : start.start()])
        left_out.append(text[start.start() : end.end()])
        position = end.end()
    return "".join(kept) + text[position:]


def _label(tag: str) -> str:
    """A callout's title comes first among its arguments, and a link's label last."""
    if WORDLESS_TAGS.match(tag):
        return ""
    quoted = QUOTED.findall(tag)
    if CALLOUT_TAGS.match(tag):
        return next((f"{words}\n" for words in quoted if " " in words or not words.islower()), "")
    if tag.split()[:1] in (["link"], ["page"], ["ref"], ["relref"]) and len(quoted) < 2:
        return "".join(quoted)
    return next((words for words in reversed(quoted) if not FILE_NAME.search(words)), "")


def _value(variable: re.Match[str], variables: dict[str, str]) -> str:
    """A value that the file does not hold stays as a blank to fill, so that its sentence is not changed."""
    name = variable[1].partition("|")[0].strip(" -\n")
    if literal := QUOTED.fullmatch(name):
        return literal[1]
    if (own := OWN_VARIABLE.fullmatch(name)) and own[1].lower() in variables:
        return variables[own[1].lower()]
    if name.isidentifier():  # a letter's placeholder
        return variable[0]
    return "" if name.lower().endswith("url") else f"({name.rpartition('.')[2].replace('_', ' ')})"


def _without_indented_callouts(text: str) -> str:
    """MkDocs indents a callout's text, which would otherwise be read as code."""
    lines, depth = [], 0
    for line in text.split("\n"):
        if depth and line.strip():
            line = line.expandtabs(4)
            depth = min(depth, (len(line) - len(line.lstrip(" "))) // 4)
            line = line[4 * depth :]
        if callout := INDENTED_CALLOUT.fullmatch(line.rstrip()):
            line, depth = f"\n{callout[1] or ''}\n", depth + 1
        lines.append(line)
    return "\n".join(lines)
