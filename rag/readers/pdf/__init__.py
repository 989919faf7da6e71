"""Read PDF: file (or ocr) gives words, which are sorted into tables, furniture and columns, and then blocks."""

from rag.readers.pdf.file import plain_pages
from rag.readers.pdf.reader import read_pdf

__all__ = ["plain_pages", "read_pdf"]
