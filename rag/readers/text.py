"""Turn a text file's bytes into text, however it was saved."""

import codecs
import unicodedata

from rag.documents import UnreadableDocument

# UTF-32 first, as its little-endian mark starts with UTF-16's.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def decode(content: bytes) -> str:
    encoding = next((name for name, marks in MARKS.items() if content.startswith(marks)), "utf-8-sig")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        text = _decode_legacy(content)
    text = text.rstrip("\0\x1a")
    if "\0" in text:
        raise UnreadableDocument("It is not UTF-8 text. Save it again as UTF-8.")
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def _decode_legacy(content: bytes) -> str:
    """Western text has only the odd accent or curly quote; a run of such bytes is some other script."""
    high = bytes(byte >= 0xA0 for byte in content)
    if b"\1" * 4 in high:
        raise UnreadableDocument("Its text encoding is not known. Save it again as UTF-8.")
    return content.decode("cp1252", errors="replace")
