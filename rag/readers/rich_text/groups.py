"""Parse Rich Text into its nested groups. striprtf's own reading drops all formatting, and goes letter by letter."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import repeat
from typing import TypeAlias

from striprtf.striprtf import charset_map, destinations, specialchars

from rag.documents import UnreadableDocument
from rag.readers import CUT_SHORT
from rag.readers.limits import check_text_size
from rag.readers.symbols import SIGNS

# A whole run of control words is one token, and so is a run of text with its escapes.
TOKEN = re.compile(
    rb"[\r\n]*+(?:(\{)|(\})|\\bin(\d{1,10}) ?"
    rb"|((?:\\(?!u-?\d|bin\d)(?:[a-zA-Z]{1,32}+(?:-?\d{1,10})? ?|[^'\\{}])[\r\n]*+)++)"
    rb"|((?:[^\\{}]++|\\(?:['\\{}]|u-?\d)[^\\{}]*+)++))"
)
WORD = re.compile(r"\\(?:([a-zA-Z]{1,32})(-?\d{1,10})?|(.))", re.DOTALL)
CODE_AT_LINE_END = re.compile(rb"(\\u-?\d++)(?=[\r\n]++[\d ])")  # the line's end is what ends its number
ESCAPE = re.compile(rb"\\'([0-9a-fA-F]{2})|\\([\\{}])")
BINARY_GROUPS = {"pict", "objdata", "themedata", "datastore", "fontemb"}
PARAGRAPH_ENDS = {"par", "sect", "page", "\n", "\r"}
DEEPEST = 200
MOST_TOKENS = 3_000_000


class Codes:
    """A run of control words. A file repeats few runs many times, so each is parsed once and known by its identity."""

    def __init__(self, source: bytes) -> None:
        found = WORD.findall(source.decode("latin-1"))
        self.words: list[tuple[str, int | None]] = [(word or sign, int(n) if n else None) for word, n, sign in found]
        self.numbers = dict(self.words)
        self.is_optional = self.words[0][0] == "*"
        self.name = next((name for name, _ in self.words if name != "*"), "")


Group: TypeAlias = list["Codes | bytes | Group"]


def parse_groups(content: bytes) -> Group:
    """Text stays bytes, since its code page depends on the font in force."""
    group: Group = []
    outer: list[Group] = []
    codes, position, size = cache(Codes), content.index(b"{"), 0
    for _ in range(MOST_TOKENS):
        if not (token := TOKEN.match(content, position)):
            raise UnreadableDocument(CUT_SHORT)
        position, kind = token.end(), token.lastindex
        if kind == 1:
            outer.append(group)
            group.append(group := [])
            if len(outer) > DEEPEST:
                break
        elif kind == 2:
            if len(outer) == 1:
                return group
            group = outer.pop()
        elif kind == 3:
            position += int(token[3])
        elif kind == 4:
            group.append(codes(token[4]))
        elif group_name(group) not in BINARY_GROUPS:
            group.append(b"".join(CODE_AT_LINE_END.sub(rb"\1 ", token[5]).splitlines()))
            check_text_size((size := size + len(token[5]) - 4 * token[5].count(b"\\")) // 2)
    raise UnreadableDocument("Its formatting is too large to read. Open it and save it as a Word (.docx) file.")


def group_name(group: Group) -> str:
    """Its first control word, after the star that marks a group as optional."""
    return group[0].name if group and isinstance(group[0], Codes) else ""


def is_text(group: Group) -> bool:
    """Whether it goes on with the text around it, rather than holding settings or the text of another place."""
    first = group[0] if group else None
    return not (isinstance(first, Codes) and (first.is_optional or first.name in destinations))


def subgroups(group: Group, name: str) -> list[Group]:
    """Those of that name, at any depth."""
    return [
        found
        for child in group
        if isinstance(child, list)
        for found in ([child] if group_name(child) == name else subgroups(child, name))
    ]


def numbers(group: Group) -> dict[str, int | None]:
    return {name: number for item in group if isinstance(item, Codes) for name, number in item.words}


def entries(root: Group, table: str) -> Iterator[tuple[str, dict[str, int | None]]]:
    """Yield the name and settings of each font or style in a table at the head of the file."""
    for found in (part for part in root if isinstance(part, list) and group_name(part) == table):
        entry: Group = []
        # Old files give their fonts no groups.
        for item in (
            each for part in found for each in ([*part, b";"] if isinstance(part, list) and is_text(part) else [part])
        ):
            entry.append(item)
            if isinstance(item, bytes) and item.rstrip().endswith(b";"):
                if name := b"".join(each for each in entry if isinstance(each, bytes)).decode("latin-1").strip("; "):
                    yield name, numbers(entry)
                entry = []


class Letters:
    """Decodes a file's text by its fonts."""

    def __init__(self, root: Group) -> None:
        header = numbers(root)
        self._code_page = f"cp{header.get('ansicpg') or 1252}".replace("cp10000", "mac_roman")
        self._fonts = {own.get("f"): (name, own.get("fcharset")) for name, own in entries(root, "fonttbl")}
        self.usual_font = header.get("deff")
        self.has_failed = False

    def font_name(self, font: int | None) -> str:
        return self._fonts.get(font, ("", None))[0]

    def decode(self, text: bytes, font: int | None, fallback: int) -> str:
        """`fallback` is how many characters follow each Unicode one, for older programs."""
        if b"\\u" not in text:
            return self._from_bytes(text, font)
        fallback = min(max(fallback, 0), 9)
        pieces = re.split(rb"(\\\\)|((?:\\u-?\d{1,10}+ ?(?:\\'..|\\[{}]|[^\\]){0,%d}+[ -\[\]-~]*+)++)" % fallback, text)
        escaped, parts = pieces[0], []
        for backslash, run, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            if backslash:  # it may be the second byte of a character
                escaped += backslash + rest
            else:
                parts += [self._from_bytes(escaped, font), *map(_character, run.split(b"\\u")[1:], repeat(fallback))]
                escaped = rest
        return "".join([*parts, self._from_bytes(escaped, font)])

    def _from_bytes(self, escaped: bytes, font: int | None) -> str:
        if b"\\" not in escaped:
            with suppress(UnicodeDecodeError):  # a template that a program filled in may hold bare UTF-8
                return escaped.decode()
        text = ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), escaped)
        name, charset = self._fonts.get(font, ("", None))
        # A Western font is also what programs name for text in the file's own code page.
        code_page = charset_map.get(charset, self._code_page) if charset else self._code_page
        try:
            return text.decode("latin-1" if name.lower() in SIGNS else code_page)
        except (UnicodeDecodeError, LookupError):
            self.has_failed = True
            return text.decode("ascii", "replace")


@lru_cache(maxsize=2**16)
def _character(code: bytes, fallback: int) -> str:
    """`code` is a number, what stands in for it, and any plain text that follows."""
    _, number, rest = re.split(rb"^(-?\d{1,10}) ?(?:\\'..|\\[{}]|[^\\]){0,%d}" % fallback, code)
    return chr(int(number) % 0x10000) + rest.decode("latin-1")


def bare_text(content: bytes) -> str:
    """Return the body's text whatever its formatting, with a line for each paragraph and cell."""
    root = parse_groups(content)
    letters, pieces = Letters(root), []

    @cache
    def signs(codes: Codes) -> str:
        ends = (*PARAGRAPH_ENDS, "cell", "nestcell")
        apart = " " if codes.numbers.keys() & {"super", "sub", "up", "dn", "nosupersub"} else ""
        return apart + "".join("\n" if name in ends else specialchars.get(name, "") for name, _ in codes.words)

    def walk(group: Group, font: int | None, fallback: int) -> None:
        for item in group:
            if isinstance(item, bytes):
                pieces.append(letters.decode(item, font, fallback))
            elif isinstance(item, Codes):
                font = item.numbers.get("f", letters.usual_font if "plain" in item.numbers else font)
                fallback = item.numbers.get("uc", fallback) or 0
                pieces.append(signs(item))
            elif is_text(item) or group_name(item) in ("field", "fldrslt"):
                walk(item, font, fallback)
            elif group_name(item) in ("footnote", "shp", "shpinst", "shptxt"):
                pieces.append("\n")
                walk(item, font, fallback)
                pieces.append("\n")

    walk(root, letters.usual_font, 1)
    return paired("".join(pieces))


def paired(text: str) -> str:
    """Rich Text counts in UTF-16, where some characters take two codes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
