"""Find the scans and screenshots in a text or on slides: pictures that fill much of a page, and are mostly paper."""

import re
from collections.abc import Iterator
from io import BytesIO

from PIL import Image

from rag.documents import Document
from rag.readers.xml_parts import Package, local_attributes

LARGE_CM2 = 200  # half the text of an A4 page
PAPER, INK = 0.6, 0.005  # least shares of the picture that are nearly white, and dark
CM = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "": 2.54 / 914_400}
LENGTH = re.compile(r"([\d.]+)(cm|mm|in|pt|$)")
PARTS = r"word/document\d*\.xml|ppt/slides/slide\d+\.xml|content\.xml"
RICH_TEXT = re.compile(
    rb"\{\\pict((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+\}){0,2000}?)\s([\da-fA-F\s]{200,}+)\}"
)


def has_pictured_text(document: Document) -> bool:
    if document.suffix == ".rtf":
        return any(map(_is_paper, _in_rich_text(document.content)))
    return document.suffix in (".docx", ".pptx", ".odt") and any(map(_is_paper, _in_parts(Package(document.content))))


def _in_parts(package: Package) -> Iterator[bytes]:
    for name in package.matching(PARTS):
        for piece in package.pieces(name) if re.search(rb":(?:blip|image)\b", package.read(name)) else ():
            for picture in piece.iter("{*}pic", "{*}frame") if piece.get("show") != "0" else ():
                parts = (picture, *picture.iter("{*}ext", "{*}blip"), *picture.iterchildren("{*}image"))
                own = {key: value for part in parts for key, value in local_attributes(part).items()}
                width, height = own.get("cx") or own.get("width", ""), own.get("cy") or own.get("height", "")
                if _in_cm(width) * _in_cm(height) >= LARGE_CM2:
                    yield package.read(own.get("href") or package.linked_name(picture, own.get("embed")))


def _in_rich_text(content: bytes) -> Iterator[bytes]:
    for picture in RICH_TEXT.finditer(content):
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
