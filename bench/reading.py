"""Reading PDF: pages a second, how the time grows with the pages, and memory."""

import io
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import pypdfium2
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from bench.documents import write_handbook
from bench.report import Figure
from rag.documents import Document
from rag.readers import read_document

FEW, MANY = 50, 500


def measure(documents: Path) -> Iterator[Figure]:
    manual = _manual()
    few, many = _first_pages(manual, FEW), _first_pages(manual, MANY)
    _seconds_to_read([_first_pages(manual, 5)])  # imports are not reading
    few_seconds = min(_seconds_to_read([few]) for _ in range(2))
    before = psutil.Process().memory_info().rss / 1e6
    many_seconds, peak = _watched([many])
    yield _speed(f"Read a generated PDF of {MANY} pages", [many], many_seconds)
    yield Figure(
        f"Time for {MANY} PDF pages over that for {FEW}",
        many_seconds / few_seconds,
        "x",
        want="about 10",
        baseline=f"{_bare([many])[1] / _bare([few])[1]:.1f} for bare pypdfium2 text",
    )
    yield Figure(
        f"Peak memory reading {MANY} PDF pages", peak, "MB", want="1,500 MB or less", baseline=f"{before:.0f} MB before"
    )
    if own := [path.read_bytes() for path in sorted(documents.rglob("*")) if path.suffix.lower() == ".pdf"]:
        yield pdf_speed(f"Read your {len(own)} PDF files", own)


def pdf_speed(name: str, files: list[bytes]) -> Figure:
    return _speed(name, files, _seconds_to_read(files))


def _speed(name: str, files: list[bytes], seconds: float) -> Figure:
    pages, bare_seconds = _bare(files)
    baseline = f"{pages / bare_seconds:.0f} for bare pypdfium2 text"
    return Figure(name, pages / seconds, "pages/s", want="20 or more", baseline=baseline)


def _seconds_to_read(files: list[bytes]) -> float:
    clock = time.perf_counter()
    for content in files:
        read_document(Document("manual.pdf", content))
    return time.perf_counter() - clock


def _watched(files: list[bytes]) -> tuple[float, float]:
    """Seconds to read, and the most megabytes held meanwhile."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds = _seconds_to_read(files)
    done.set()
    return seconds, max(sizes) / 1e6


def _bare(files: list[bytes]) -> tuple[int, float]:
    """Pages, and seconds to take their text with no layout."""
    pages, clock = 0, time.perf_counter()
    for content in files:
        with pypdfium2.PdfDocument(content) as pdf:
            for page in pdf:
                page.get_textpage().get_text_range()
                page.close()
                pages += 1
    return pages, time.perf_counter() - clock


def _manual() -> bytes:
    """The generated handbook as one PDF, with ruled tables and a running footer."""
    styles, parts = getSampleStyleSheet(), []
    with tempfile.TemporaryDirectory() as folder:
        texts = [path.read_text(encoding="utf-8") for path in sorted(write_handbook(Path(folder), MANY).iterdir())]
    for block in "\n".join(texts).strip().split("\n\n"):
        lines = block.splitlines()
        if block.startswith("#"):
            marks, _, title = block.partition(" ")
            parts.append(Paragraph(title, styles[f"Heading{len(marks)}"]))
        elif block.startswith("|"):
            rows = [line.strip("| ").split(" | ") for line in lines if "---" not in line]
            parts.append(Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")], repeatRows=1))
        elif block.startswith("- "):
            parts += [Paragraph(line[2:], styles["BodyText"], bulletText="•") for line in lines]
        else:
            parts.append(Paragraph(block, styles["BodyText"]))

    def footer(canvas: Canvas, _: object) -> None:
        canvas.drawString(72, 40, f"Staff handbook, page {canvas.getPageNumber()}")

    file = io.BytesIO()
    SimpleDocTemplate(file).build(parts, onFirstPage=footer, onLaterPages=footer)
    return file.getvalue()


def _first_pages(content: bytes, count: int) -> bytes:
    """A manual that is too short starts over."""
    file = io.BytesIO()
    with pypdfium2.PdfDocument(content) as manual, pypdfium2.PdfDocument.new() as part:
        while len(part) < count:
            part.import_pages(manual, list(range(min(len(manual), count - len(part)))))
        part.save(file)
    return file.getvalue()
