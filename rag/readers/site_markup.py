"""What site generators and wikis add to Markdown: settings at the top, and markup that a reader would not see."""

import re
import tomllib
from collections.abc import Callable
from operator import methodcaller

import yaml

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,50000}?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
FIRST_SETTING = re.compile(r"^(?!#)\S.*", re.MULTILINE)
SETTING = re.compile(r"^(\w[\w -]*)[:=](.*)", re.MULTILINE)

TAG_BODY = r"(?:[^{}]|\{[^{}%]*\}){0,2000}?"
TEMPLATE_TAG = re.compile(rf"\{{%[-+]?({TAG_BODY})[-+]?%\}}|\{{\{{[<%]([^{{}}]*)[>%]\}}\}}")
TEMPLATE_ADDRESS = re.compile(r"(\]\(|\]:)\s{0,80}(?:\{%[^{}]*%\}|\{\{[^{}]*\}\})[ \n]*(?=\))|(\]\()\{\{[^{}]*\}\}")
TEMPLATE_COMMENT = (re.compile(r"\{%-?\s*comment\s*-?%\}"), re.compile(r"\{%-?\s*endcomment\s*-?%\}"))
JINJA_COMMENT = (re.compile(r"\{#\s"), re.compile(r"#\}"))
HTML_COMMENT = (re.compile("<!--"), re.compile("-->"))
VARIABLE = re.compile(r"\{\{([^{}]*)\}\}")
OWN_VARIABLE = re.compile(r"(?:page\.|\.Params\.|\.)?(\w+)")
QUOTED = re.compile(r'"([^"]*)"')
FILE_NAME = re.compile(r"/|\.\w{2,4}$")
WORDLESS_TAGS = re.compile(
    r"\s*(?:if|els|unless|for|case|when|assign|set|capture|include|render|extends|\w*(?:image|icon))"
)
CALLOUT_TAGS = re.compile(r"\s*(?:alert|note|hint|callout|warning|notice|tab)\b")
REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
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
]
INDENTED_CALLOUT = re.compile(r'(?:!!!|\?\?\?\+?|===) +(?=[\w"])[\w -]*(?:"(.*)")?')


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Keys are in lower case. Text between two rules is front matter only if it starts with a setting."""
    front = FRONT_MATTER.match(text)
    first = FIRST_SETTING.search(front[2]) if front else None
    if (
        not front
        or not first
        or not SETTING.match(first[0])
        or first[0].partition(":")[0].partition("=")[0].count(" ") > 2
    ):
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


def plain_markdown(text: str, variables: dict[str, str], left_out: list[str]) -> str:
    """Return the words that a reader of the page would see. Comments and codes are added to `left_out` as typed."""

    def rewrite(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str) -> str:
        left_out.extend(found[0] for found in pattern.finditer(text) if not _keeps_words(found[0], replacement(found)))
        return pattern.sub(replacement, text)

    for opening, closing in (TEMPLATE_COMMENT, JINJA_COMMENT, HTML_COMMENT):
        text = _without(text, opening, closing, left_out)
    # A tag as a link's address would keep the link from being read as one.
    text = rewrite(TEMPLATE_ADDRESS, lambda link: f"{link[1] or link[2]}/", text)
    text = rewrite(TEMPLATE_TAG, lambda tag: _label(tag[1] or tag[2] or ""), text)
    text = rewrite(VARIABLE, lambda variable: _value(variable, variables), text)
    for pattern, template in REWRITES:
        text = rewrite(pattern, methodcaller("expand", template), text)
    return _without_indented_callouts(text)


def _keeps_words(before: str, after: str) -> bool:
    return set(re.findall(r"\w+", before)) <= set(re.findall(r"\w+", after))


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
