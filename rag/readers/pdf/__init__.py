"""Read PDF: file and drawing (or ocr) give words; tables, furniture, columns, paragraphs and headings give blocks."""

from rag.readers.pdf.file import page_picture, plain_pages
from rag.readers.pdf.reader import read_pdf

__all__ = ["page_picture", "plain_pages", "read_pdf"]
