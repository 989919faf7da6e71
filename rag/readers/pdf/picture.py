"""One page as a picture, to show beside a citation."""

from contextlib import closing

from PIL.Image import Image

from rag.documents import UnreadableDocument
from rag.readers.pdf.file import DAMAGED, DamagedPage, PdfFile


def page_picture(content: bytes, page: int) -> Image:
    with closing(PdfFile(content)) as pdf:
        try:
            return pdf.picture(page)[0]
        except DamagedPage:
            raise UnreadableDocument(DAMAGED) from None
