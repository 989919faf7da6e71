from io import BytesIO

import docx
import pytest
from docx.shared import Cm
from PIL import Image, ImageDraw
from pptx import Presentation

from tests.rag.readers.test_open_document import odt, p
from tests.support.office import saved
from tests.support.reading import reading

RULE = "Leave is 20 days."


def picture(background):
    image = Image.new("RGB", (400, 400), background)
    ImageDraw.Draw(image).text((10, 10), "Meals are paid up to 500 baht a day.\n" * 15, "black", font_size=20)
    image.save(file := BytesIO(), "PNG")
    return file.getvalue()


def in_word(image, cm):
    document = docx.Document()
    document.add_paragraph(RULE)
    document.add_picture(BytesIO(image), Cm(cm))
    return saved(document)


def on_a_slide(image, cm):
    deck = Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[1]).shapes
    shapes.placeholders[1].text = RULE
    shapes.add_picture(BytesIO(image), 0, 0, Cm(cm))
    return saved(deck)


def in_open_document(image, cm):
    frame = f'<draw:frame width="{cm}cm" height="{cm}0mm"><draw:image xlink:href="Pictures/a.png"/></draw:frame>'
    return odt(p(RULE + frame), {"Pictures/a.png": image})


def in_rich_text(image, cm):
    size = rf"\picscalex50\picscaley50\picwgoal{cm * 1134}\pichgoal{cm * 1134}"
    return rf"{{\rtf1 {RULE}{{\*\shppict{{\pict{{\*\picprop{{\sp{{\sn a}}}}}}{size}\pngblip {image.hex()}}}}}}}"


MAKERS = {"a.docx": in_word, "a.pptx": on_a_slide, "a.odt": in_open_document, "a.rtf": in_rich_text}


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize(
    ("background", "cm", "is_partial"), [("white", 16, True), ("white", 5, False), ("teal", 16, False)]
)
def test_a_scan_makes_a_file_partly_read_and_a_logo_or_photograph_does_not(name, background, cm, is_partial):
    found = reading(name, MAKERS[name](picture(background), cm))
    assert found.blocks[-1].text == RULE and ("large picture" in found.unread) == is_partial == bool(found.unread)
