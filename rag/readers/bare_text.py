"""Each format's text, taken in the simplest way. It knows no layout, so it shares no mistake with the readers."""

import html
import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from zipfile import ZipFile

from lxml import etree

from rag.documents import Document
from rag.readers.front_matter import split_front_matter
from rag.readers.text import file_text
from rag.readers.xml_parts import Package

BareLine = tuple[str, str]  # where it stands, if the format can say, and its text

# The parts of each zipped format that hold its body.
_BODY = {
    ".docx": r"word/(?:document\d*|footnotes|endnotes|diagrams/data\d+)\.xml",
    ".xlsx": r"xl/(?:sharedStrings|worksheets/sheet\d+|drawings/drawing\d+)\.xml",
    ".pptx": r"ppt/(?:slides/slide|notesSlides/notesSlide|diagrams/data)\d+\.xml",
    ".odt": r"content\.xml",
}
_PARAGRAPHS = ("{*}p", "{*}h", "{*}si", "{*}is")
# A second copy for older programs, a reading aid for Japanese, and a reviewer's remark.
_NOT_BODY = ("{*}Fallback", "{*}rPh", "{*}annotation", "{*}tracked-changes")
_BLOCK_END = re.compile(r"</(?:p|h\d|li|tr|div)>", re.IGNORECASE)
_MARKUP = re.compile(
    r"<!--.*?-->|<(script|style|svg|title|head)\b.*?</\1>|\{[{#].*?[}#]\}|\{%-? *\w+|%\}|```mermaid.*?```"
    r"|</?[A-Za-z!?][^<>]*>|!\[[^\]]*\]|(?<=\])\([^()\n]*(?:\([^()\n]*\)[^()\n]*)*\)|(?<=\])\[[^\[\]\n]*\]"
    r"|^ *\[[^\[\]\n^]*\]:[^\n]*|^[ >]*```[^\n]*|\{[:#.][^{}\n]*\}|\[\^[^\[\]\s]+\](?!:)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def bare_lines(document: Document) -> Iterator[BareLine]:
    suffix = PurePosixPath(document.name).suffix.lower()
    if suffix == ".pdf":
        from rag.readers.pdf import plain_pages

        for number, page in enumerate(plain_pages(document.content), 1):
            yield from ((f"page {number}", line) for line in page.splitlines())
    elif suffix in _BODY:
        yield from _zipped(document.content, _BODY[suffix])
    elif suffix == ".rtf":
        from rag.readers.rich_text.groups import bare_text

        yield from (("", line) for line in bare_text(document.content).splitlines())
    else:
        text = file_text(document.content)
        if suffix not in (".txt", ".csv", ".tsv"):
            text = split_front_matter(text)[1]
            text = html.unescape(_MARKUP.sub(" ", _BLOCK_END.sub("\n", text)))
        yield from (("", line) for line in text.splitlines())


def _zipped(content: bytes, parts: str) -> Iterator[BareLine]:
    with ZipFile(io.BytesIO(content)) as archive:
        package = Package(archive)
        for name in (name for name in archive.namelist() if re.fullmatch(parts, name)):
            if "worksheets/" in name and b"inlineStr" not in archive.read(
                name
            ):  # its words are all among the shared strings
                continue
            for piece in package.pieces(name):
                etree.strip_elements(piece, *_NOT_BODY, with_tail=False)
                for paragraph in reversed(list(piece.iter(*_PARAGRAPHS))):  # a text box's come out of their host
                    yield "", "".join(_texts(paragraph))
                    paragraph.clear(keep_tail=True)


def _texts(paragraph: etree._Element) -> Iterator[str]:
    """Raised text and each part of an equation stand apart, so that no figure is made by joining them."""
    if "opendocument" in str(paragraph.tag):
        for element in paragraph.iter("{*}s", "{*}tab", "{*}line-break", "{*}note", "{*}ruby-text"):
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        yield "".join(paragraph.itertext())
        return
    for element in paragraph.iter("{*}t", "{*}tab", "{*}br", "{*}noBreakHyphen", "{*}listEntry"):
        run = element.getparent()
        apart = "/math}" in element.tag or run.xpath("*/*[local-name()='vertAlign'] | *[@baseline!='0']")
        text = element.text or " ".join(element.attrib.values() if element.tag.endswith("listEntry") else ())
        yield f" {text} " if apart or not element.text else text
