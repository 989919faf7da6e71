"""How much a reader takes on. Past a limit, a file is refused before the work is done."""

from zipfile import ZipFile

from rag.documents import UnreadableDocument

MB = 1024 * 1024
MAX_FILE_MB = 100
MAX_UNPACKED_MB = 500  # a ZIP, and a Word or Excel file, which is one inside
MAX_PAGES = 2000
MAX_FILES = 5000
MAX_TEXT_MB = 20  # about 6,000 pages
MAX_XML_MB = 100  # a Word or Excel file's text with its formatting; parsed, it takes several times that
MAX_CELLS = 500_000


def check_file_size(size: int) -> None:
    _check_size(size, MAX_FILE_MB, "It is larger than the limit of {} MB")


def check_text_size(size: int) -> None:
    _check_size(size, MAX_TEXT_MB, "It holds more than the limit of {} MB of text")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise UnreadableDocument(
            f"Its tables have more than the limit of {MAX_CELLS:,} cells. Keep only the rows that state policy."
        )


def check_unpacked_size(archive: ZipFile) -> None:
    """The declared sizes can be trusted: zipfile never unpacks more than they say."""
    size = sum(member.file_size for member in archive.infolist())
    _check_size(size, MAX_UNPACKED_MB, "It unpacks to more than the limit of {} MB")


def check_office_size(archive: ZipFile) -> None:
    check_unpacked_size(archive)
    size = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
    _check_size(size, MAX_XML_MB, "Its text and formatting unpack to more than the limit of {} MB")


def _check_size(size: int, most_mb: int, fault: str) -> None:
    if size > most_mb * MB:
        raise UnreadableDocument(f"{fault.format(most_mb)}. Split it into smaller files.")
