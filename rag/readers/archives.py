"""Take documents out of a ZIP."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from rag.decoding import decode
from rag.documents import Document, UnreadableDocument
from rag.readers import SKIPPED_PREFIXES, is_document
from rag.readers.limits import MAX_FILES, check_file_size, check_unpacked_size

HAS_PASSWORD, UTF8_NAME = 0x1, 0x800  # bits of a member's flags
NAME_CODE_PAGES = ("cp850", "cp874")  # Windows names the files in a ZIP as DOS did
DAMAGED_ZIP = "It is damaged, cut short or not a ZIP. Make the ZIP again, or add its files one by one."


class Member(NamedTuple):
    name: str  # a relative path with no ".."
    content: bytes = b""
    problem: str = ""  # why it has no content, and the next step


def unpack(document: Document) -> Iterator[Member]:
    """Yield every file of a ZIP but those that a system adds unasked. A bad one does not stop the rest."""
    check_file_size(len(document.content))
    try:
        archive = ZipFile(BytesIO(document.content))
    except Exception as error:  # zipfile fails in many ways
        raise UnreadableDocument(DAMAGED_ZIP) from error
    files = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    members = [(name, member) for member in files if not _is_clutter(name := _member_name(member))]
    if not members:
        raise UnreadableDocument("It holds no documents. Add a ZIP of PDF, Word, Excel, PowerPoint or text files.")
    if len(members) > MAX_FILES:
        raise UnreadableDocument(f"It holds more than the limit of {MAX_FILES:,} files. Keep only the policies in it.")
    check_unpacked_size(archive)
    for name, member in members:
        try:
            yield Member(name, _content(archive, name, member))
        except UnreadableDocument as error:
            yield Member(name, problem=str(error))


def _is_clutter(name: str) -> bool:
    parts = name.split("/")
    return parts[-1].lower() in ("thumbs.db", "desktop.ini") or any(part.startswith(SKIPPED_PREFIXES) for part in parts)


def _content(archive: ZipFile, name: str, member: ZipInfo) -> bytes:
    if not is_document(name):
        raise UnreadableDocument("This type of file is not read. If it holds policy, save it as PDF or Word (.docx).")
    if member.flag_bits & HAS_PASSWORD:
        raise UnreadableDocument("It is protected by a password. Unpack the ZIP and add the file itself.")
    # zipfile bounds the memory that unpacking takes only for these two methods.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UnreadableDocument("It uses an unusual kind of compression. Unpack the ZIP and add the file itself.")
    check_file_size(member.file_size)
    try:
        with archive.open(member) as stream:
            # In pieces, as one whole read would unpack all that there is, whatever size is declared.
            return b"".join(iter(lambda: stream.read(1 << 20), b""))
    except Exception as error:  # a wrong checksum, or any of zlib's faults
        raise UnreadableDocument("Its copy in the ZIP is damaged. Add the file itself, or zip it again.") from error


def _member_name(member: ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and Windows its own code page; zipfile takes both for code page 437."""
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        # zipfile's name stands if it came from a Unicode extra field, or if no other can be made out.
        with suppress(UnicodeEncodeError, UnreadableDocument):
            name = decode(name.encode("cp437"), NAME_CODE_PAGES)
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..") and not part.endswith(":"))
