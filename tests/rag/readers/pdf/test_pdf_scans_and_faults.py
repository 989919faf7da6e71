import subprocess

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from rag.documents import Document, UnreadableDocument
from rag.readers import read_document
from rag.readers.limits import MAX_PAGES
from rag.readers.pdf import file as pdf_file
from tests.support.pdfs import drawn, flowed, read, scan, text, texts, write

RULE = "Staff receive twelve days of leave in each calendar year."
SCANNED = ["The company pays for one eye test in every two years and", "gives 150 dollars towards a pair of glasses."]
needs_tesseract = pytest.mark.skipif(not pdf_file.find_tesseract(), reason="Tesseract is not installed")


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setattr(pdf_file, "find_tesseract", lambda: None)


@needs_tesseract
@pytest.mark.parametrize("angle", [0, 1, 180, 270])
def test_a_scanned_page_is_read_and_marked(angle):
    reading = read(drawn([RULE], scan(SCANNED, angle)))
    assert [(block.page, block.ocr, block.text) for block in reading.blocks] == [
        (1, False, RULE),
        (2, True, " ".join(SCANNED)),
    ]
    assert not reading.unread
    assert "page 2" in reading.warnings[0]


def test_without_tesseract_the_scanned_pages_are_named(no_tesseract):
    page = scan(SCANNED)
    reading = read(drawn(page, [RULE], page, page))
    assert [block.text for block in reading.blocks] == [RULE]
    assert "pages 1, 3-4" in reading.unread
    with pytest.raises(UnreadableDocument, match=r"pages 1-2.*Install Tesseract"):
        read(drawn(page, page))


def test_blank_pages_are_not_scans(no_tesseract):
    reading = read(drawn([RULE], [], scan([])))
    assert (reading.unread, reading.warnings) == ("", [])


@pytest.mark.parametrize(("size", "top", "unread"), [(8, 20, True), (30, 400, False)])
def test_a_stamped_scan_is_a_scan_but_a_titled_cover_is_not(no_tesseract, size, top, unread):
    def page(canvas):
        scan(SCANNED)(canvas)
        canvas.setFont("Helvetica", size)
        canvas.drawString(72, top, "Staff handbook")

    assert bool(read(drawn(page, [RULE])).unread) == unread


def photograph(canvas):
    noise = np.random.default_rng(1).integers(0, 255, (90, 90), dtype=np.uint8)
    canvas.drawImage(ImageReader(Image.fromarray(noise).resize((300, 300), Image.NEAREST)), 20, 20, 560, 620)


def test_a_photograph_on_the_cover_is_no_scan(no_tesseract):
    assert read(drawn(photograph, [RULE], ["Ask HR."])).unread == ""
    assert "page 1" in read(drawn(scan(SCANNED), [RULE], ["Ask HR."])).unread


def test_invisible_text_over_its_own_small_picture_is_read():
    with pypdfium2.PdfDocument(drawn(["Holidays"])) as pdf:
        title = pdf[0].render(scale=2, crop=(70, 675, 400, 140)).to_pil()

    def page(canvas):
        write(canvas, [RULE], top=640)
        canvas.drawImage(ImageReader(title), 70, 675, title.width / 2, title.height / 2)
        line = canvas.beginText(72, 680)
        line.setTextRenderMode(3)
        line.textLine("Holidays")
        canvas.drawText(line)

    assert texts(drawn(page)) == ["Holidays", RULE]


@pytest.mark.parametrize("is_print", [True, False])
def test_a_picture_of_print_beside_text_is_named_but_a_photograph_is_not(is_print):
    def page(canvas):
        if is_print:
            scan(["", "", "", "", *SCANNED * 5])(canvas)
        else:
            photograph(canvas)
        write(canvas, [RULE] * 3, top=700)

    reading = read(drawn(page))
    assert RULE in reading.blocks[0].text
    assert ("page 1: much of its text is in a picture" in reading.unread) == is_print


@needs_tesseract
def test_the_figures_of_a_scanned_page_are_not_taken_for_made_up():
    reading = read_document(Document("policy.pdf", drawn([RULE], scan(SCANNED))))
    assert "150" in reading.blocks[1].text and not reading.unread


def test_a_tesseract_that_hangs_is_given_up(monkeypatch):
    calls = []

    def hang(command, timeout, **options):
        calls.append(command)
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(pdf_file, "find_tesseract", lambda: "tesseract")
    monkeypatch.setattr(subprocess, "run", hang)
    assert "pages 2-6" in read(drawn([RULE], *[scan(SCANNED)] * 5)).unread
    assert len(calls) == pdf_file.MOST_FAILURES


def test_tesseract_is_found_in_its_windows_folder(tmp_path, monkeypatch):
    program = tmp_path / "Tesseract-OCR" / "tesseract.exe"
    program.parent.mkdir()
    program.touch()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("ProgramFiles", str(tmp_path))
    assert pdf_file.find_tesseract() == str(program)


def test_an_owner_password_alone_does_not_stop_reading():
    assert texts(flowed(text(RULE), encrypt=StandardEncryption("", "owner"))) == [RULE]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: flowed(text(RULE), encrypt="secret"), "without the password"),
        (lambda: flowed(text(RULE))[:900], "cut short"),
        (lambda: b"", "empty"),
        (lambda: RULE.encode(), "it is plain text"),
        (lambda: drawn([]), "no text"),
        (lambda: drawn(*[[]] * (MAX_PAGES + 1)), "2,001 pages"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        read_document(Document("a.pdf", make()))
