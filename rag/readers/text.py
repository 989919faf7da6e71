"""Give every reader its text in one form."""

import re
import unicodedata
from collections.abc import Iterable

from rag.decoding import UNMARKED_UTF16, WINDOWS, decode
from rag.documents import UnreadableDocument
from rag.readers.limits import check_text_size

BULLET = "•"
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")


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


def tidy_all(texts: Iterable[str]) -> list[str]:
    return list(filter(None, map(tidy, texts)))


def tidy(text: str) -> str:
    """One line, with single spaces and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())
