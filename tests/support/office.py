"""Generate Word, Excel and ZIP files."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl


def saved(document) -> bytes:
    """The bytes of a python-docx document or an openpyxl workbook."""
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def word_file(title, *paragraphs) -> bytes:
    document = docx.Document()
    document.add_heading(title, 1)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def excel_file(**sheets) -> bytes:
    return saved(workbook(**sheets))


def zip_file(files) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
