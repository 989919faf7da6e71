"""Give every reader its text in one form, with a link's address after its words."""

import re
import unicodedata
from urllib.parse import quote

from rag.decoding import UNMARKED_UTF16, WINDOWS, decode
from rag.documents import SCHEME, UnreadableDocument
from rag.readers.limits import check_text_size
from rag.tokens import ABBREVIATION

BULLET = "•"
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")

# These would end the address early, or be taken for markup or a citation.
AWKWARD = re.compile(r"[\s()<>\[\]\"`*|\\]")


def file_text(content: bytes, *declared: str) -> str:
    """`declared` is the encoding that the file names for itself, which is weighed with the usual ones."""
    check_text_size(len(content))
    text = decode(content, (*UNMARKED_UTF16, *WINDOWS, *declared)).rstrip("\0\x1a")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UnreadableDocument(f"Line {line} holds a character that is not text. Remove it and save as UTF-8.")
    return unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def collapsed(markup_text: str) -> str:
    """In HTML and OpenDocument, a run of white space only lays out the source."""
    return re.sub("[ \t\n]+", " ", markup_text)


def tidy(text: str) -> str:
    """One line, with single spaces and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def web_address(target: str) -> str:
    """Empty for a script, a file or a place in the document, which nobody could safely follow."""
    parts = re.fullmatch(rf"({SCHEME})([^/].*)", target.strip(), re.IGNORECASE | re.DOTALL)
    if not parts:
        return ""
    return parts[1].lower() + AWKWARD.sub(lambda letter: quote(letter[0]), parts[2])


def with_address(text: str, target: str) -> str:
    """The address goes before a full stop, so that it stays in its link's sentence."""
    address, words = web_address(target), text.rstrip()
    if not ABBREVIATION.search(words[-12:]):
        words = words.rstrip(".,;:!?。").rstrip()
    if not address or not words or address.removeprefix("mailto:").rstrip("/") in words:
        return text
    return f"{words} ({address}){text[len(words) :]}"
