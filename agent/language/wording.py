"""Compare wording while ignoring how it was typed."""

import re
import unicodedata
from bisect import bisect
from itertools import accumulate

from agent.records import CITATION
from rag.documents import ADDRESS, HEADING_SEPARATOR, blank_addresses

MARKER = re.compile(r"[ \t>]*(?:(?:[-*+–]|\d{1,3}[.)])[ \t]+|[•·][ \t]*)")
_IGNORED = frozenset("\"'‘’“”„«»`*_\u200b\u00ad\ufeff")
_DASHES = str.maketrans("‐‑‒–—−", "------")
_EDGES = ".,;:!?…•-。"
# One letter for one, so that places in the plain text are places in the text.
_PLAIN = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ๐๑๒๓๔๕๖๗๘๙０１２３４５６７８９–‑−’\u00a0\u202f％",
    "abcdefghijklmnopqrstuvwxyz01234567890123456789---'  %",
)


def one_line(text: str) -> str:
    """Without citations and emphasis, on one line."""
    words = " ".join(CITATION.sub("", text).replace("**", "").replace("__", "").replace("`", "").split())
    return re.sub(r" (?=[.,;:!?](?: |$))", "", words)


def plain_text(text: str) -> str:
    return text.translate(_PLAIN)


def folded(text: str) -> str:
    """The same for two texts that differ only in case, spaces, quotation marks and the marks at their ends."""
    return text.translate(_FOLDS).strip(_EDGES)


def find_quote(quote: str, text: str) -> str:
    """The text's own spelling of the quote, or nothing. Part of a word or of a number is not found."""
    wanted = folded(quote)
    searched = text if ADDRESS.search(quote) else blank_addresses(text)  # a quote may skip a link's address
    haystack = searched.translate(_FOLDS)
    at = haystack.find(wanted) if wanted else -1
    ends = list(accumulate(len(_FOLDS[ord(character)]) for character in searched)) if at >= 0 else []
    while at >= 0:
        start, end = bisect(ends, at), bisect(ends, at + len(wanted) - 1) + 1
        if not _inside_word(text, start) and not _inside_word(text, end):
            return text[start : end + (text[end : end + 1] in (".", "!", "?"))]
        at = haystack.find(wanted, at + 1)
    return ""


def unmarked(line: str) -> str:
    return line[marker.end() :] if (marker := MARKER.match(line)) else line


def wording(text: str) -> str:
    """Return it folded, and without its list mark."""
    return folded(unmarked(text))


class _Folds(dict[int, str]):
    """A table for str.translate that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_ignored = character.isspace() or character in _IGNORED
        self[code] = "" if is_ignored else unicodedata.normalize("NFKD", character).casefold().translate(_DASHES)
        return self[code]


_FOLDS = _Folds()


def _inside_word(text: str, at: int) -> bool:
    before, after = text[max(0, at - 2) : at].rjust(2), text[at : at + 2].ljust(2)
    pair = before[1] + after[0]
    return (pair.isascii() and pair.isalnum()) or bool(re.search(r"\d[.,]\d", before + after))


def uncited(text: str) -> str:
    """A footnote mark in a document, or one typed in a question, must not pass for a citation."""
    return CITATION.sub(r"(\1)", text)


def title(heading: str) -> str:
    return heading.rpartition(HEADING_SEPARATOR)[2]


def storable(text: str) -> str:
    """Half of a surrogate pair has no UTF-8 form, and databases refuse NUL or stop reading at it."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").replace("\0", "\ufffd")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
