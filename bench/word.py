"""The memory for reading a Word file just under the size limit."""

import io
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx

from bench.apart import apart, peak_mb
from bench.documents import write_handbook
from bench.report import Figure
from rag.documents import Document
from rag.readers import read_document
from rag.readers.limits import MAX_XML_MB, MB

BODY = "word/document.xml"
WORDS_A_RUN = 4  # Word splits a paragraph that has been edited, and repeats the font for each piece
FONT = '<w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="22"/></w:rPr>'
RUN = f'<w:r>{FONT}<w:t xml:space="preserve">{{}} </w:t></w:r>'


def measure(documents: Path) -> Iterator[Figure]:
    apart(_write, path := Path("manual.docx").absolute())
    (seconds, peak), whole = apart(_read, path), apart(_as_one_tree, path)
    name = f"Peak memory reading a Word file of {MAX_XML_MB - 1} MB unpacked"
    yield Figure(name, peak, "MB", "700 MB or less", f"{whole:,.0f} MB for python-docx to open it")
    yield Figure("  time", seconds, "s")


def _write(path: Path) -> None:
    texts = (file.read_text("utf-8") for file in write_handbook(Path("word-text"), 200).iterdir())
    lines = cycle([line.split() for text in texts for line in text.splitlines() if line[:1].isalpha()])
    docx.Document().save(empty := io.BytesIO())
    with ZipFile(empty) as blank, ZipFile(path, "w", ZIP_DEFLATED) as file:
        for part in set(blank.namelist()) - {BODY}:
            file.writestr(part, blank.read(part))
        head, opening, tail = blank.read(BODY).partition(b"<w:body>")
        room = (MAX_XML_MB - 1) * MB - sum(part.file_size for part in blank.infolist())
        with file.open(BODY, "w") as body:
            body.write(head + opening)
            while room > 0:
                words = next(lines)
                runs = (RUN.format(" ".join(words[i : i + WORDS_A_RUN])) for i in range(0, len(words), WORDS_A_RUN))
                room -= body.write(f"<w:p>{''.join(runs)}</w:p>".encode())
            body.write(tail)


def _read(path: Path) -> tuple[float, float]:
    clock = time.perf_counter()
    read_document(Document(path.name, path.read_bytes()))
    return time.perf_counter() - clock, peak_mb()


def _as_one_tree(path: Path) -> float:
    docx.Document(str(path))
    return peak_mb()
