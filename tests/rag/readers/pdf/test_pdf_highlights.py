"""A cited page, with the cited words highlighted."""

import io

import pypdfium2
import pytest

from rag.documents import UnreadableDocument
from rag.readers.pdf.highlight import YELLOW, marked_pages
from tests.support.pdfs import drawn

RULE = "Ask your manager first."
FILLER = ["Nothing to see on this line of the page."] * 6


def yellow_rows(picture):
    rows = [
        y for y in range(picture.height) if YELLOW in (picture.getpixel((x, y)) for x in range(0, picture.width, 4))
    ]
    return [y / picture.height for y in rows]


def test_only_the_cited_sections_own_sentence_is_highlighted_across_its_line_end():
    content = drawn(["Pets", RULE, *FILLER, "Bicycles may be kept here. Ask your", "manager first."])
    [(number, picture, first_mark)] = marked_pages(content, 1, f"Bicycles may be kept here. {RULE}", [RULE])
    rows = yellow_rows(picture)
    assert number == 1 and 0.65 < rows[0] < 0.78 and rows[-1] > 0.88
    assert first_mark == pytest.approx(rows[0], abs=0.01)


def test_the_page_that_holds_the_words_is_shown_though_the_section_began_earlier():
    pages = marked_pages(drawn(FILLER, FILLER, [RULE]), 2, f"{FILLER[0]} {RULE}", [RULE])
    assert [number for number, _, _ in pages] == [3] and yellow_rows(pages[0][1])


@pytest.mark.parametrize("printed", ["Use the form today.", "Use the form (https://hr.example/forms/claim) today."])
def test_a_sentence_with_a_link_is_highlighted_whether_or_not_its_address_is_printed(printed):
    read = "Use the form (https://hr.example/forms/claim) today."
    [(_, picture, _)] = marked_pages(drawn([*FILLER, printed]), 1, read, [read])
    assert yellow_rows(picture)[0] > 0.7


def test_a_turned_page_is_highlighted_where_its_words_are():
    with pypdfium2.PdfDocument(drawn([RULE, *FILLER])) as pdf:
        pdf[0].set_rotation(180)
        pdf.save(file := io.BytesIO())
    [(_, picture, _)] = marked_pages(file.getvalue(), 1, RULE, [RULE])
    assert yellow_rows(picture)[0] > 0.7


def test_words_that_are_not_on_the_page_highlight_nothing():
    [(number, picture, _)] = marked_pages(drawn(FILLER), 1, "", ["Overtime on this day is paid twice over."])
    assert number == 1 and not yellow_rows(picture)


def test_a_page_that_is_not_there_is_refused():
    with pytest.raises(UnreadableDocument):
        marked_pages(drawn(FILLER), 5, RULE, [RULE])
