"""Read a document of any supported format into blocks. Each format's reader is imported when first needed."""

from importlib import import_module
from pathlib import PurePosixPath

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers.file_types import OTHER_TYPES, checked
from rag.readers.limits import check_text_size

# Each extension's module, and the function in it that gives a Reading.
READERS = {
    ".pdf": ("pdf", "read_pdf"),
    ".docx": ("word", "read_word"),
    ".xlsx": ("excel", "read_excel"),
    ".pptx": ("slides", "read_slides"),
    ".odt": ("open_document", "read_open_document"),
    ".rtf": ("rich_text", "read_rich_text"),
    ".csv": ("delimited", "read_delimited"),
    ".tsv": ("delimited", "read_delimited"),
    ".html": ("html", "read_html"),
    ".htm": ("html", "read_html"),
    ".md": ("markdown", "read_markdown"),
    ".markdown": ("markdown", "read_markdown"),
    ".txt": ("plain", "read_plain"),
}
# Hidden files, LibreOffice's locks (".~lock"), Office's locks and recovery files, and what macOS adds to a ZIP.
SKIPPED_PREFIXES = (".", "~$", "~WRL", "__MACOSX", "$RECYCLE.BIN")
UNKNOWN_TYPE = "This type of file is not read. Save it as PDF, Word (.docx) or Excel (.xlsx)."


def is_document(name: str) -> bool:
    """Whether a file, named from the documents' folder down, should be either read or reported as unreadable."""
    path = PurePosixPath(name.replace("\\", "/"))
    if any(part.startswith(SKIPPED_PREFIXES) and part != ".." for part in path.parts):
        return False
    return path.suffix.lower() in READERS or path.suffix.lower() in OTHER_TYPES


def read_document(document: Document) -> Reading:
    """Raises only UnreadableDocument."""
    if document.suffix not in READERS:
        raise UnreadableDocument(OTHER_TYPES.get(document.suffix, UNKNOWN_TYPE))
    with checked(document):
        module, function = READERS[document.suffix]
        reading: Reading = getattr(import_module(f"{__name__}.{module}"), function)(document)
        check_text_size(sum(len(block.text) for block in reading.blocks))
        if not reading.unread and not _says_nothing(reading):  # otherwise its reader has said what is missing
            reading = import_module(f"{__name__}.completeness").compared_with_file(reading, document)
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
