"""What was read from each file, kept by content so that a restart need not read it again."""

import hashlib
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

import rag.readers
from rag.documents import Document, Reading

PROJECT = Path(__file__).resolve().parents[2]
WORTH_KEEPING_SECONDS = 0.002  # about what it takes to keep one
_AS_JSON = TypeAdapter(Reading)


def content_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Readings:
    """It only saves time, so no fault of its folder is an error."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, document: Document, document_id: str) -> Reading:
        """Raises UnreadableDocument."""
        path = self._folder / f"{document_id}-{code_version('rag')}{document.suffix}.json"
        with suppress(OSError, ValueError):
            return _AS_JSON.validate_json(path.read_bytes())
        started = time.perf_counter()
        reading = rag.readers.read_document(document)
        # A partial reading is tried again, as Tesseract may have been installed since.
        if not reading.unread and time.perf_counter() - started > WORTH_KEEPING_SECONDS:
            with suppress(OSError, ValueError):
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                with tempfile.NamedTemporaryFile(dir=self._folder, prefix=f"{document_id}-", delete=False) as file:
                    file.write(_AS_JSON.dump_json(reading))
                Path(file.name).replace(path)
        return reading

    def forget(self, document_ids: Collection[str]) -> None:
        """A removed document leaves no text behind."""
        for document_id in filter(None, document_ids):
            for path in self._folder.glob(f"{document_id}-*"):
                with suppress(OSError):
                    path.unlink()


@cache
def code_version(*packages: str) -> str:
    """Changes with their code, so that what an earlier version worked out is not used."""
    sources = sorted(path for package in packages for path in (PROJECT / package).rglob("*.py"))
    return content_id(b"".join(path.read_bytes() for path in sources))[:8]
