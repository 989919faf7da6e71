"""Compare a reading with the bare text of its file, so that nothing is lost, made up, joined or moved in silence."""

import html
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain, groupby, islice, pairwise

from lxml import etree
from PIL import Image

from rag.documents import Block, Document, Reading, without_addresses
from rag.language import HAN, KANA, THAI
from rag.readers.text import file_text
from rag.readers.xml_parts import Element, Package, local_attributes
from rag.spelling import english_words

RUN = 4  # words
SHOWN = 3
SHOWN_CHARS = 60
MOST_LOOKED_FOR = 200  # each takes a pass over the text
# A script with no spaces is compared by its letters.
_TOKEN = re.compile(rf"[{THAI}{HAN}{KANA}]|\d+|[^\W\d_{THAI}{HAN}{KANA}]+")
_FIGURE = re.compile(r"\d+")
# What a reader itself writes: a link's address, a footnote's mark, and the numbers of a list or heading.
_ADDED = re.compile(r"(?:https?://|mailto:)\S+|⁽[^⁾]*⁾|[Nn]ote \d+|(?:^|(?<=[:;] ))(?:\w+ )?\(?\d+(?:\.\d+)*[.):]? ")
_LONG_WORD = re.compile(r"(?<![^\s\d,(])[A-Za-z][a-z]{17,79}(?![^\s\d,.;:)]|\.\w)")  # and no part of an address
_LINE_END_HYPHEN = re.compile("[\x02\ufffe\xad]")

Quote = tuple[int, str]  # its page in a PDF, or else 0, and its text
BareLine = tuple[Quote, list[str]]  # with its words and figures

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

LARGE_CM2 = 200  # half the text of an A4 page
PAPER, INK = 0.6, 0.005  # least shares of the picture that are nearly white, and dark
CM = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "": 2.54 / 914_400}
LENGTH = re.compile(r"([\d.]+)(cm|mm|in|pt|$)")
PICTURED_PARTS = r"word/document\d*\.xml|ppt/slides/slide\d+\.xml|content\.xml"
RICH_TEXT_PICTURE = re.compile(
    rb"\{\\pict((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+\}){0,2000}?)\s([\da-fA-F\s]{200,}+)\}"
)


def compared_with_file(reading: Reading, document: Document) -> Reading:
    """Return it as partly read, with a message that says where, if it is not true to the file's text."""
    lines = [((page, text), _tokens(text)) for page, text in _bare_lines(document) if text.strip()]
    is_printed = document.suffix == ".pdf"
    faults = {
        "Some of its text was not read": _missing(reading, lines),
        "Some words may have lost their spaces": _joined(reading.blocks, lines, is_printed),
        "Some text may be out of order": (_broken_off if is_printed else _moved)(reading.blocks, lines),
    }
    # A sheet's figures are shown through formats, so they are rightly not those that the file holds.
    if lines and document.suffix != ".xlsx":
        texts = [*(text for (_, text), _ in lines), *reading.front_matter.values()]
        faults["A figure may be misread"] = _made_up([block for block in reading.blocks if not block.ocr], texts)
    said = [f"{fault}: {quotes}." for fault, found in faults.items() if (quotes := _listed(found))]
    said += ["A large picture in it may hold text, which was not read."] if _has_pictured_text(document) else []
    advice = "Compare it with the original, and write that part as ordinary text."
    return replace(reading, unread=" ".join([*said, advice])) if said else reading


def _missing(reading: Reading, lines: Sequence[BareLine]) -> Iterator[Quote]:
    """Words are counted, as a table's come in another order and a lost sentence's may all stand elsewhere too."""
    kept = [f"{block.marker} {block.text}" for block in reading.blocks]
    # A row's line leaves out an equal neighbour and the labels of empty cells, which its table still has.
    rows = [block.row for block in reading.blocks if block.row]
    kept += [cell for row in rows for cell, after in pairwise(row.cells) if cell == after]
    kept += {label for row in rows for label, cell in zip(row.header, row.cells, strict=True) if not cell}
    read = [token for text in [*kept, *reading.left_out] for token in _tokens(text)]
    held, found = Counter(token for _, tokens in lines for token in tokens), Counter(read)
    lacking, surplus = held - found, " ".join(token for token in found - held if token.isdecimal())
    # Bare text may join two figures that the reader rightly kept apart, or cut one in two.
    lost = {
        token
        for token in lacking
        if token.isdecimal() and len(token) > 1 and token not in surplus
        if not any(found[token[:cut]] and found[token[cut:]] and token not in found for cut in range(1, len(token)))
    }
    # A line's first figure may number a list.
    suspects = ((line, tokens) for line, tokens in lines if _lacks_a_run(tokens, lacking) or lost & {*tokens[1:]})
    unspaced = "".join(read)  # hyphens and spaces are a reader's to mend
    return (line for line, tokens in islice(suspects, MOST_LOOKED_FOR) if "".join(tokens) not in unspaced)


def _lacks_a_run(tokens: list[str], lacking: Counter[str]) -> bool:
    """All of a short line, or several words in a row of a longer one. One word alone is as often a symbol."""
    runs = (len(list(run)) for is_lacking, run in groupby(tokens, lambda token: token in lacking) if is_lacking)
    return max(runs, default=0) >= max(2, min(len(tokens), RUN))


def _joined(blocks: Sequence[Block], lines: Sequence[BareLine], is_printed: bool) -> Iterator[Quote]:
    """Yield words that are several of the file's. In a PDF, the bare text may lack the spaces too."""
    mended = (_LINE_END_HYPHEN.sub("", text) for (_, text), _ in lines if _LINE_END_HYPHEN.search(text))
    held = set(chain(*(tokens for _, tokens in lines), *map(_tokens, mended)))
    read = {token: block for block in blocks if not block.ocr for token in _tokens(_ADDED.sub(" ", block.text))}
    fewest = 2 if is_printed else 3  # markup may part one word in two
    for token, block in read.items():
        words = _words_in(token, read) if token not in held and 5 < len(token) < 80 else []
        if len(words) >= fewest and any(" ".join(words) in " ".join(tokens) for _, tokens in lines):
            yield block.page, token
    for block in blocks if is_printed else []:
        for word in _LONG_WORD.findall(block.text):
            words = _words_in(word.lower(), read)
            if (len(words) > 5 and len(word) > 25) or (len(words) > 3 and read.keys() >= {*words}):
                yield block.page, word


def _words_in(letters: str, known: Container[str]) -> list[str]:
    """Return the fewest English or known words that the letters make, if they make any."""
    splits: dict[int, list[str]] = {0: []}
    for end in range(1, len(letters) + 1):
        ways = [[*words, letters[start:end]] for start, words in splits.items()]
        ways = [way for way in ways if way[-1] in english_words() or (way[-1] in known and way[-1] != letters)]
        splits |= {end: min(ways, key=len)} if ways else {}
    words = splits.get(len(letters), [])
    return words if 3 * len(words) <= len(letters) else []  # any letters can be cut into very short words


def _moved(blocks: Sequence[Block], lines: Sequence[BareLine]) -> Iterator[Quote]:
    """Yield the lines whose end is read before their start."""
    read, pairs = _in_order(blocks)
    bare = " ".join(" ".join(words) for _, words in lines)
    breaks = (
        (line, " ".join(words[at - RUN : at]), " ".join(words[at : at + RUN]))
        for line, words in lines
        for at in range(RUN, len(words) - RUN + 1)
        if (words[at - 1], words[at]) not in pairs
    )
    for line, before, after in islice(breaks, MOST_LOOKED_FOR):
        # Words that the file holds twice may have been left out here on purpose.
        if read.find(before) > read.rfind(after) >= 0 and bare.count(before) == bare.count(after) == 1:
            yield line


def _broken_off(blocks: Sequence[Block], lines: Sequence[BareLine]) -> Iterator[Quote]:
    """Yield the printed lines whose sentence runs on into the next line, but is not read so."""
    read, pairs = _in_order(blocks)
    breaks = (
        (line, " ".join(above), " ".join(below))
        for (line, above), ((_, text), below) in pairwise(lines)
        if min(len(above), len(below)) > RUN and (above[-1], below[0]) not in pairs
        if line[1].rstrip()[-1].isalpha() and text[0].islower()
    )
    # A file may draw across its columns, and then its lines are rightly not read whole.
    broken = [line for line, above, below in islice(breaks, MOST_LOOKED_FOR) if above in read and below in read]
    # A chart's labels or a footnote may break off one sentence on a page. Columns that are read across break many.
    return (line for line, following in pairwise(broken) if line[0] == following[0])


def _in_order(blocks: Sequence[Block]) -> tuple[str, set[tuple[str, str]]]:
    """Return the words as they were read, without labels, and each two that follow each other."""
    texts = (" ".join(block.row.cells) if block.row else f"{block.marker} {block.text}" for block in blocks)
    tokens = [token for text in texts for token in _tokens(without_addresses(text))]
    return " ".join(tokens), set(pairwise(tokens))


def _made_up(blocks: Sequence[Block], texts: Sequence[str]) -> Iterator[Quote]:
    held = {figure for text in texts for figure in _FIGURE.findall(_normal(text))}
    joined = " ".join(held)
    for block in blocks:
        for figure in _FIGURE.findall(_ADDED.sub(" ", block.text)):
            # Bare text may join a footnote's mark to a figure that the reader rightly kept apart.
            if (figure := _normal(figure)) not in held and figure not in joined:
                yield block.page, f"{figure}, in: {block.text}"


def _listed(lines: Iterable[Quote]) -> str:
    quotes = []
    for page, text in islice(lines, SHOWN + 1):
        line = " ".join(text.split())
        short = line if len(line) <= SHOWN_CHARS else f"{line[:SHOWN_CHARS]}…"
        quotes.append(f"“{short}” (page {page})" if page else f"“{short}”")
    return "; ".join(quotes[:SHOWN]) + (" and more" if len(quotes) > SHOWN else "")


def _tokens(text: str) -> list[str]:
    return list(map(sys.intern, _TOKEN.findall(_normal(text))))  # or a long file's would fill the memory


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _bare_lines(document: Document) -> Iterator[Quote]:
    """Give the text in the simplest way. This knows no layout, so it shares no mistake with the readers."""
    if document.suffix == ".pdf":
        from rag.readers.pdf.file import plain_pages

        pages = enumerate(plain_pages(document.content), 1)
        return ((number, line) for number, page in pages for line in page.splitlines())
    if document.suffix in _BODY:
        return _zipped(Package(document.content), _BODY[document.suffix])
    if document.suffix == ".rtf":
        from rag.readers.rich_text import bare_text

        return ((0, line) for line in bare_text(document.content).splitlines())
    text = file_text(document.content)
    if document.suffix not in (".txt", ".csv", ".tsv"):
        from rag.readers.markdown import split_front_matter

        text = html.unescape(_MARKUP.sub(" ", _BLOCK_END.sub("\n", split_front_matter(text)[1])))
    return ((0, line) for line in text.splitlines())


def _zipped(package: Package, parts: str) -> Iterator[Quote]:
    for name in package.matching(parts):
        if "worksheets/" in name and b"inlineStr" not in package.read(name):
            continue  # its words are all among the shared strings
        for piece in package.pieces(name):
            etree.strip_elements(piece, *_NOT_BODY, with_tail=False)
            for paragraph in reversed(list(piece.iter(*_PARAGRAPHS))):  # a text box's come out of their host
                yield 0, "".join(_texts(paragraph))
                paragraph.clear(keep_tail=True)


def _texts(paragraph: Element) -> Iterator[str]:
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


def _has_pictured_text(document: Document) -> bool:
    """Whether it has a scan or screenshot: a picture that fills much of a page, and is mostly paper."""
    if document.suffix == ".rtf":
        return any(map(_is_paper, _in_rich_text(document.content)))
    return document.suffix in (".docx", ".pptx", ".odt") and any(map(_is_paper, _in_parts(Package(document.content))))


def _in_parts(package: Package) -> Iterator[bytes]:
    for name in package.matching(PICTURED_PARTS):
        for piece in package.pieces(name) if re.search(rb":(?:blip|image)\b", package.read(name)) else ():
            for picture in piece.iter("{*}pic", "{*}frame") if piece.get("show") != "0" else ():
                parts = (picture, *picture.iter("{*}ext", "{*}blip"), *picture.iterchildren("{*}image"))
                own = {key: value for part in parts for key, value in local_attributes(part).items()}
                width, height = own.get("cx") or own.get("width", ""), own.get("cy") or own.get("height", "")
                if _in_cm(width) * _in_cm(height) >= LARGE_CM2:
                    yield package.read(own.get("href") or package.linked_name(picture, own.get("embed")))


def _in_rich_text(content: bytes) -> Iterator[bytes]:
    for picture in RICH_TEXT_PICTURE.finditer(content):
        own = {b"scalex": b"100", b"scaley": b"100"} | dict(re.findall(rb"\\pic([a-z]+)(\d{1,9})", picture[1]))
        width, height, across, down = (int(own.get(key, 0)) for key in (b"wgoal", b"hgoal", b"scalex", b"scaley"))
        # Word adds a second copy for older programs, as a metafile.
        if b"blip" in picture[1] and width * across * height * down * (CM["pt"] / 2000) ** 2 >= LARGE_CM2:
            digits = b"".join(picture[2].split())
            yield bytes.fromhex(digits[: len(digits) // 2 * 2].decode())


def _in_cm(length: str) -> float:
    return float(found[1]) * CM[found[2]] if (found := LENGTH.fullmatch(length)) else 0


def _is_paper(content: bytes) -> bool:
    """One that cannot be opened may be a pasted table, which Office keeps as a metafile."""
    try:
        with Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "TIFF", "BMP")) as image:
            sample = image.resize((300, 300), Image.Resampling.NEAREST).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        return bool(content)
    shades = Image.alpha_composite(Image.new("RGBA", sample.size, "white"), sample).convert("L").histogram()
    return sum(shades[200:]) >= PAPER * sum(shades) and sum(shades[:150]) >= INK * sum(shades)
