"""Turn a text file's bytes into text, however it was saved."""

import codecs
import re
import unicodedata
from contextlib import suppress

from rag.documents import UnreadableDocument
from rag.readers.limits import check_text_size

BULLET = "•"
# UTF-32 first, as its little-endian mark starts with UTF-16's.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
SAMPLE = 100_000
HIGH_RUN = re.compile(rb"[\xa1-\xff]{4}")
THAI = re.compile("[ก-๛]")
THAI_MARK = re.compile("[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]")
# A mark with no consonant to sit on, or a leading vowel with none to lead.
THAI_MISSPELT = re.compile(
    "(?<![ก-ฮ\u0e31\u0e33-\u0e3a\u0e47-\u0e4e])[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]|[เ-ไ](?![ก-ฮเ])"
)
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")
UNKNOWN_ENCODING = "Its text encoding is not known. Save it again as UTF-8."


def decode(content: bytes, declared: str = "") -> str:
    """`declared` is the encoding that the file names for itself, which is believed only if it is not Unicode."""
    check_text_size(len(content))
    if wide := _wide_encoding(content):
        text = content.decode(wide, errors="ignore")
    else:
        text = _decode_narrow(content.removeprefix(codecs.BOM_UTF8), declared)
    text = text.rstrip("\0\x1a")
    if "\0" in text:
        raise UnreadableDocument("It is not UTF-8 text. Save it again as UTF-8.")
    return unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def tidy(text: str) -> str:
    """One line, with single spaces and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def is_thai_legacy(content: bytes) -> bool:
    """Whether the bytes spell Thai in Windows-874. Other scripts, read that way, break its spelling rules."""
    if not HIGH_RUN.search(content):
        return False
    try:
        text = content.decode("cp874")
    except UnicodeDecodeError:
        return False
    letters = len(THAI.findall(text))
    has_marks = letters < 20 or len(THAI_MARK.findall(text)) > letters / 20
    return has_marks and len(THAI_MISSPELT.findall(text)) <= letters / 100


def _wide_encoding(content: bytes) -> str:
    for name, marks in MARKS.items():
        if content.startswith(marks):
            return name
    # With no mark, UTF-16 shows in its spaces, digits and line ends: a zero byte, always on the same side.
    sample = content[:SAMPLE].rstrip(b"\0")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if len(content) % 2 == 0 and max(even, odd) > max(4 * min(even, odd), len(sample) / 200):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
        if " ".encode(encoding) in content or "\n".encode(encoding) in content:
            return encoding
    return ""


def _decode_narrow(content: bytes, declared: str) -> str:
    text = content.decode("utf-8", errors="surrogateescape")
    stray = len(text) - len(text.encode("utf-8", errors="ignore").decode())
    if not stray:
        return text
    if len(text) - len(text.encode("ascii", errors="ignore")) > 3 * stray:  # UTF-8 with a few bytes pasted in
        return re.sub("[\udc80-\udcff]", lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
    if is_thai_legacy(content):
        return content.decode("cp874")
    with suppress(LookupError, ValueError):
        if declared and codecs.lookup(declared).name not in ("iso8859-1", "utf-16", "utf-32"):
            return content.decode(declared)
    # Western text has only the odd accent or curly quote; runs of such bytes are some other script.
    if any(len(set(run)) > 1 for run in HIGH_RUN.findall(content)):
        raise UnreadableDocument(UNKNOWN_ENCODING)
    return content.decode("cp1252", errors="replace")
