"""Read a document of any supported format into blocks, or say why it cannot be read."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import PurePosixPath
from pkgutil import resolve_name
from zipfile import BadZipFile, ZipFile

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers.limits import check_file_size, check_office_size, check_text_size

# Each extension's module and function, which gives a Reading, and what such a file is called.
READERS = {
    ".pdf": ("pdf:read_pdf", "a PDF"),
    ".docx": ("word:read_word", "a Word file"),
    ".xlsx": ("excel:read_excel", "an Excel file"),
    ".pptx": ("slides:read_slides", "a PowerPoint file"),
    ".odt": ("open_document:read_open_document", "an OpenDocument text"),
    ".rtf": ("rich_text:read_rich_text", "a Rich Text file"),
    **dict.fromkeys((".csv", ".tsv"), ("delimited:read_delimited", "a table")),
    **dict.fromkeys((".html", ".htm"), ("html:read_html", "a web page")),
    **dict.fromkeys((".md", ".markdown"), ("markdown:read_markdown", "Markdown")),
    ".txt": ("plain:read_plain", "plain text"),
}
# Hidden files, LibreOffice's locks (".~lock"), Office's locks and recovery files, and what macOS adds to a ZIP.
SKIPPED_PREFIXES = (".", "~$", "~WRL", "__MACOSX", "$RECYCLE.BIN")
UNKNOWN_TYPE = "This type of file is not read. Save it as PDF, Word (.docx) or Excel (.xlsx)."

AS_WORD = "Open it and save it as a Word (.docx) or PDF file."
AS_EXCEL = "Open it and save it as an Excel (.xlsx) file."
AS_SLIDES = "Open it and save it as a PowerPoint (.pptx) or PDF file."
AS_PDF = "Open it and save it as a PDF file."
OTHER_TYPES = {
    suffix: f"It is {kind}, which is not read. {step}"
    for suffixes, kind, step in [
        (".doc .dot", "an old Word file (.doc)", AS_WORD),
        (".xls", "an old Excel file (.xls)", AS_EXCEL),
        (".docm .dotx .dotm", "a Word template or macro file", AS_WORD),
        (".xlsm .xlsb .xltx", "an Excel template, macro or binary file", AS_EXCEL),
        (".ods", "an OpenDocument spreadsheet (.ods)", AS_EXCEL),
        (".pages", "an Apple Pages file", AS_WORD),
        (".numbers", "an Apple Numbers file", AS_EXCEL),
        (".wpd .wps", "a WordPerfect or Works file", AS_WORD),
        (".ppt .pps", "an old PowerPoint file (.ppt)", AS_SLIDES),
        (".ppsx .pptm .potx", "a PowerPoint show, template or macro file", AS_SLIDES),
        (".odp", "an OpenDocument presentation (.odp)", AS_SLIDES),
        (".eml .msg", "an email", AS_PDF),
        (".mht .mhtml .webarchive", "a web archive", AS_PDF),
        (".epub .xps .oxps .one .pub", "an e-book, notebook or print file", AS_PDF),
        (".gdoc .gsheet .gslides", "a shortcut to Google Drive", "Download the document as Word, Excel or PDF."),
        (".zip .7z .rar", "an archive", "Unpack it and add the files inside."),
    ]
    for suffix in suffixes.split()
}
BINARY = (".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".rtf")  # or, at least, not to be read as plain text
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # old Office files, and new ones with a password
PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*")
OPENINGS = {
    ".pdf": re.compile(rb"%PDF-"),
    ".rtf": re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf"),
    ".html": re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE),
}
CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
STREAMS = {"Workbook": ".xls", "PowerPoint Document": ".ppt"}
ZIP_FOLDERS = {"word/": ".docx", "xl/": ".xlsx", "ppt/": ".pptx", "Index/": ".pages"}
MANIFEST = "META-INF/manifest.xml"
ENCRYPTED = "It is encrypted with a password or a sensitivity label. Open it and save a copy without that protection."
CUT_SHORT = "It is damaged or cut short. Download or save it again."

log = logging.getLogger(__name__)


def is_document(name: str) -> bool:
    """Whether a file, named from the documents' folder down, should be either read or reported as unreadable."""
    path = PurePosixPath(name.replace("\\", "/"))
    is_skipped = any(part.startswith(SKIPPED_PREFIXES) and part != ".." for part in path.parts)
    return not is_skipped and (path.suffix.lower() in READERS or path.suffix.lower() in OTHER_TYPES)


def read_document(document: Document) -> Reading:
    """Raises only UnreadableDocument."""
    if document.suffix not in READERS:
        raise UnreadableDocument(OTHER_TYPES.get(document.suffix, UNKNOWN_TYPE))
    with checked(document):
        reading: Reading = resolve_name(f"{__name__}.{READERS[document.suffix][0]}")(document)
        check_text_size(sum(len(block.text) for block in reading.blocks))
        if not reading.unread and not _says_nothing(reading):  # otherwise its reader has said what is missing
            reading = resolve_name(f"{__name__}.completeness:compared_with_file")(reading, document)
    if _says_nothing(reading):
        cause = "It has only headings, with no text under them." if reading.blocks else "It has no text."
        advice = " ".join(reading.warnings) or "Add a copy that has the text in it."
        raise UnreadableDocument(reading.unread or f"{cause} {advice}")
    return reading


def _says_nothing(reading: Reading) -> bool:
    """Headings alone can state rules, but not a bare title, nor headings over text that could not be read."""
    if any(block.kind != "heading" for block in reading.blocks):
        return False
    titles = {block.text for block in reading.blocks}
    is_bare = len(titles) < 2 and not any(map(str.isdecimal, "".join(titles)))
    return is_bare or bool(reading.unread or reading.warnings)


@contextmanager
def checked(document: Document) -> Iterator[None]:
    """Refuse a file that is empty, too large or not of its type, and any whose parser then fails."""
    if not document.content:
        raise UnreadableDocument("It is empty. Add a copy that has the text in it.")
    check_file_size(len(document.content))
    try:
        _check_type(document.suffix, document.content)
        yield
    except UnreadableDocument:
        raise
    except Exception as error:  # parsers fail in many ways, and one bad file must not stop the others
        log.debug("Could not read %s", document.name, exc_info=True)
        cause = f"It seems to be damaged ({type(error).__name__})."
        raise UnreadableDocument(f"{cause} Open it, save a new copy and add that.") from error


def _check_type(suffix: str, content: bytes) -> None:
    """Refuse content that is not what its extension says."""
    if suffix == ".pdf" and b"%PDF-" in content[:1024]:
        return
    real = _real_suffix(content)
    if real == suffix or (real not in BINARY and real not in OTHER_TYPES and suffix not in BINARY):
        return
    named = f"Its name ends in {suffix}, but"
    if real in OTHER_TYPES:
        raise UnreadableDocument(f"{named} that is not its type. {OTHER_TYPES[real]}")
    if real:
        raise UnreadableDocument(f"{named} it is {READERS[real][1]}. Rename it to end in {real}, or download it again.")
    raise UnreadableDocument(f"It is not {READERS[suffix][1]}, or it is damaged. Download or save it again.")


def _real_suffix(content: bytes) -> str:
    if content.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_suffix(content)
    if content.startswith(COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UnreadableDocument(ENCRYPTED)
        return next((real for stream, real in STREAMS.items() if stream.encode("utf-16-le") in content), ".doc")
    if content.startswith(PICTURES):
        raise UnreadableDocument("It is a picture, whatever its name says. Add the original document, or a PDF of it.")
    other = "" if CONTROL_BYTES.search(content[:1024]) else ".txt"
    return next((real for real, opening in OPENINGS.items() if opening.match(content[:1024])), other)


def _zip_suffix(content: bytes) -> str:
    try:
        archive = ZipFile(BytesIO(content))
    except BadZipFile:
        raise UnreadableDocument(CUT_SHORT) from None
    check_office_size(archive)
    names = archive.namelist()
    if "mimetype" in names:
        if "encrypted-package" in names or (MANIFEST in names and b"encryption-data" in archive.read(MANIFEST)):
            raise UnreadableDocument(ENCRYPTED)
        with archive.open("mimetype") as part:
            kind = part.read(100).rpartition(b".")[2]
        return {b"text": ".odt", b"spreadsheet": ".ods", b"presentation": ".odp"}.get(kind, ".epub")
    return next((real for folder, real in ZIP_FOLDERS.items() if any(n.startswith(folder) for n in names)), ".zip")
