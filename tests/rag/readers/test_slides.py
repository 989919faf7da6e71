import pytest
from lxml import etree
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from rag.documents import UnreadableDocument
from rag.readers import limits
from tests.support.office import saved
from tests.support.reading import lines, passages, reading

BOX = (0, 6_200_000, 900_000, 900_000)
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def add_slide(deck, title, text=""):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, text
    return slide


def test_a_slide_is_read_under_its_title_with_its_groups_and_notes():
    deck = Presentation()
    slide = add_slide(deck, "Leave", "Ask first\nThen book")
    for paragraph in slide.placeholders[1].text_frame.paragraphs:
        etree.SubElement(paragraph._p.get_or_add_pPr(), f"{{{DRAWING}/main}}buAutoNum", type="arabicPeriod")
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX).text = "You get 20 days."
    slide.notes_slide.notes_text_frame.text = "Five carry over."
    add_slide(deck, "", "Bring a badge.")
    assert passages("a.pptx", saved(deck)) == [
        ("Leave", "1. Ask first\n2. Then book\nYou get 20 days.\nSpeaker notes: Five carry over."),
        ("Untitled slide", "• Bring a badge."),
    ]


def test_marks_links_and_hidden_slides():
    deck = Presentation()
    paragraph = add_slide(deck, "Taxis").placeholders[1].text_frame.paragraphs[0]
    for text, look in [
        ("200", {"strike": "sngStrike"}),
        ("300", {"u": "sng"}),
        ("1", {"baseline": "30000"}),
        (" by form", {}),
    ]:
        run = paragraph.add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(look)
    run.hyperlink.address = "https://hr.example/taxi"
    add_slide(deck, "Draft", "Maybe 900").element.set("show", "0")
    assert lines("a.pptx", saved(deck)) == ["Taxis", "• 300 by form (https://hr.example/taxi) (note 1)"]
    found = reading("a.pptx", saved(deck))
    assert found.left_out == ["200", "Draft", "Maybe 900"] and "Hidden slides were left out (2)" in found.warnings[0]


def test_a_table_keeps_its_labels_and_merged_cells():
    deck = Presentation()
    table = add_slide(deck, "Pay").shapes.add_table(3, 3, *BOX).table
    for cell, text in zip(table.iter_cells(), ["Team", "Band", "Days", "Sales", "A", "10", "", "B", "12"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert lines("a.pptx", saved(deck))[1:] == ["Team: Sales; Band: A; Days: 10", "Team: Sales; Band: B; Days: 12"]


def test_smartart_and_equations_are_read():
    deck = Presentation()
    slide = add_slide(deck, "Steps", "Pay is 1")
    math = '<m><f xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math"><num><r><t>1</t></r></num>'
    slide.placeholders[1].text_frame.paragraphs[0]._p.append(
        etree.fromstring(f"{math}<den><r><t>2</t></r></den></f></m>")
    )
    data = f'<dataModel xmlns="{DRAWING}/diagram"><pt modelId="1"><t><p><r><t>Tell HR</t></r></p></t></pt></dataModel>'
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", slide.part.package, data.encode())
    link = slide.part.relate_to(part, f"{RELATIONS}/diagramData")
    table = slide.shapes.add_table(1, 1, *BOX).table._tbl
    table.getparent().replace(table, etree.Element(f"{{{DRAWING}/diagram}}relIds", {f"{{{RELATIONS}}}dm": link}))
    assert lines("a.pptx", saved(deck)) == ["Steps", "• Pay is 1 1/2", "• Tell HR"]


def test_a_link_in_smartart_has_its_own_address_and_not_the_slides():
    deck = Presentation()
    slide = add_slide(deck, "Steps")
    slide.shapes.title.text_frame.paragraphs[0].runs[0].hyperlink.address = "https://hr.example/steps"
    run = f'<r><rPr><hlinkClick xmlns:r="{RELATIONS}" r:id="rId2"/></rPr><t>Claim</t></r>'
    data = f'<dataModel xmlns="{DRAWING}/diagram"><pt modelId="1"><t><p>{run}</p></t></pt></dataModel>'
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", slide.part.package, data.encode())
    for page in ("other", "claim"):  # rId1 and rId2
        part.relate_to(f"https://hr.example/{page}", f"{RELATIONS}/hyperlink", is_external=True)
    link = slide.part.relate_to(part, f"{RELATIONS}/diagramData")
    table = slide.shapes.add_table(1, 1, *BOX).table._tbl
    table.getparent().replace(table, etree.Element(f"{{{DRAWING}/diagram}}relIds", {f"{{{RELATIONS}}}dm": link}))
    assert lines("a.pptx", saved(deck))[1:] == ["• Claim (https://hr.example/claim)"]


def test_a_chart_makes_the_reading_partial():
    deck, data = Presentation(), CategoryChartData()
    data.categories = ["A"]
    data.add_series("Days", [10])
    add_slide(deck, "Leave", "By band").shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data)
    assert "chart or embedded file on slide 1" in reading("a.pptx", saved(deck)).unread


def test_a_bad_deck_is_refused_with_its_cause(monkeypatch):
    deck = saved(Presentation())
    for name, content, cause in [
        ("a.pptx", deck, "no text"),
        ("a.pptx", deck[:900], "cut short"),
        ("a.pdf", deck, "PowerPoint"),
    ]:
        with pytest.raises(UnreadableDocument, match=cause):
            reading(name, content)
    monkeypatch.setattr(limits, "MAX_XML_MB", 0)
    with pytest.raises(UnreadableDocument, match="limit of 0"):
        reading("a.pptx", deck)


def test_a_figure_that_is_only_in_the_speaker_notes_is_read_in_full():
    deck = Presentation()
    add_slide(deck, "Bicycles", "We help you to buy one.").notes_slide.notes_text_frame.text = "The loan is 740 euros."
    read = reading("a.pptx", saved(deck))
    assert not read.unread and "740 euros" in read.blocks[-1].text


def with_boxes(*boxes):
    """Each is a text, its column and its row. A text that starts with a star is bold."""
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Leave"
    for text, column, row in boxes:
        box = slide.shapes.add_textbox(column * 4_000_000, (row + 2) * 900_000, 3_000_000, 800_000)
        box.text = text.lstrip("*")
        box.text_frame.paragraphs[0].runs[0].font.bold = text.startswith("*")
    return deck


def test_each_column_stands_under_its_own_subheading():
    boxes = [("Ask HR.", 0, 2), ("*Staff", 0, 0), ("*Interns", 1, 0), ("5 days", 1, 1), ("20 days", 0, 1)]
    assert passages("a.pptx", saved(with_boxes(*boxes))) == [
        ("Leave > Staff", "20 days"),
        ("Leave > Interns", "5 days"),
        ("Leave", "Ask HR."),
    ]


@pytest.mark.parametrize("star", ["*", ""])
def test_a_label_stays_before_the_value_to_its_right(star):
    boxes = [(f"{star}Staff", 0, 0), (f"{star}Interns", 0, 1), ("20 days", 1, 0), ("5 days", 1, 1)]
    assert lines("a.pptx", saved(with_boxes(*boxes)))[1:] == ["Staff", "20 days", "Interns", "5 days"]


def test_text_off_the_slide_is_left_out_even_in_a_group_that_was_moved():
    deck = with_boxes(("Take 20 days.", 0, 0), ("Old rule: 15 days.", 3, 0), ("Draft: 30 days.", -1, 0))
    group = deck.slides[0].shapes.add_group_shape()
    for text, left in [("Moved off.", 0), ("Moved on.", 20_000_000)]:
        group.shapes.add_textbox(left, 5_000_000, 900_000, 900_000).text = text
    group.left = -19_000_000
    found = reading("a.pptx", saved(deck))
    assert [block.text for block in found.blocks] == ["Leave", "Take 20 days.", "Moved on."]
    assert found.unread == "" and "off the edge" in found.warnings[0]
