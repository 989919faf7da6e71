import pytest

from rag.documents import UnreadableDocument
from tests.support.office import zip_file
from tests.support.reading import lines, passages, reading

SPACES = {"office": "office", "text": "text", "table": "table", "style": "style", "draw": "drawing", "form": "form"}
NAMES = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in SPACES.items())
NAMES += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
LOOKS = {
    "Struck": 'text-line-through-style="solid"',
    "Up": 'text-position="super 58%"',
    "Under": 'text-underline-style="solid"',
}
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text"><style:text-properties style:{look}/></style:style>'
    for name, look in LOOKS.items()
)
STYLES += """<style:style style:name="Old" style:family="text" style:parent-style-name="Struck"/>
<text:list-style style:name="Clauses">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>"""


def odt(body, others=None):
    return zip_file(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "styles.xml": f"<office:document-styles {NAMES}><office:styles>{STYLES}</office:styles>"
            "</office:document-styles>",
            "content.xml": f"<office:document-content {NAMES}><office:body><office:text>{body}</office:text>"
            "</office:body></office:document-content>",
            **(others or {}),
        }
    )


def p(text):
    return f"<text:p>{text}</text:p>"


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def test_headings_lists_and_tables():
    inner = f"<text:list><text:list-item>{p('By email.')}</text:list-item></text:list>"
    rows = [["Band", "Days"], ["A", "10"], [span("Struck", "B"), span("Struck", "12")]]
    cells = ["".join(f"<table:table-cell>{p(cell)}</table:table-cell>" for cell in row) for row in rows]
    body = (
        '<text:h text:outline-level="1">Leave</text:h>'
        f'<text:list text:style-name="Clauses"><text:list-item>{p("Ask first.")}{inner}</text:list-item></text:list>'
        f"<table:table>{''.join(f'<table:table-row>{row}</table:table-row>' for row in cells)}</table:table>"
        '<text:list text:style-name="Clauses" text:continue-numbering="true">'
        f"<text:list-item>{p('Book it.')}</text:list-item></text:list>"
    )
    assert passages("a.odt", odt(body)) == [("Leave", "1. Ask first.\n1.a By email.\nBand: A; Days: 10\n2. Book it.")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"THB<text:s/>{span('Old', '200')}{span('Under', '300')}{span('Up', '1')}.", ["THB 300 (note 1)."]),
        (
            "THB 300<text:note><text:note-citation>1</text:note-citation>"
            f"<text:note-body>{p('A day.')}</text:note-body></text:note>.",
            ["THB 300.", "Note: A day."],
        ),
        ('Use <text:a xlink:href="https://hr.example">this form</text:a>.', ["Use this form (https://hr.example)."]),
        ('Use <text:a xlink:href="file:///form">this form</text:a>.', ["Use this form."]),
        (f"Yes.<draw:frame><draw:text-box>{p('Boxed.')}</draw:text-box></draw:frame>", ["Yes.", "Boxed."]),
        (f"Yes.<office:annotation>{p('Really?')}</office:annotation>", ["Yes."]),
    ],
)
def test_a_paragraph_keeps_the_meaning_of_its_marks(text, expected):
    assert lines("a.odt", odt(p(text))) == expected


def test_a_tracked_deletion_is_left_out():
    change = f'<text:changed-region text:id="c"><text:deletion>{p("15")}</text:deletion></text:changed-region>'
    body = f"<text:tracked-changes>{change}</text:tracked-changes>" + p(
        'Take <text:change text:change-id="c"/>20 days.'
    )
    found = reading("a.odt", odt(body))
    assert [block.text for block in found.blocks] == ["Take 20 days."]
    assert found.left_out == ["15"] and "tracked changes" in found.warnings[0]


def test_a_tick_box_and_an_equation_are_read_and_a_chart_is_reported():
    form = '<office:forms><form:form><form:checkbox form:id="c" form:label="Paid" form:current-state="checked"/>'
    frame = '<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>'
    body = f"{form}</form:form></office:forms>" + p(f'<draw:control draw:control="c"/>at 1{frame}times pay.')
    math = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mn>1</mn><mn>2</mn></mfrac></math>'
    assert lines("a.odt", odt(body, {"Object 1/content.xml": math})) == ["☑ Paid at 1 1/2 times pay."]
    assert "chart" in reading("a.odt", odt(body, {"Object 1/content.xml": "<chart/>"})).unread


REPEATED = '<table:table-row><table:table-cell table:number-columns-repeated="999999999"/><table:table-cell/>'
BAD_FILES = {
    "password": odt("", {"META-INF/manifest.xml": "<encryption-data/>"}),
    "cut short": odt(p("Yes."))[:200],
    "damaged": odt("<"),
    "cells": odt(f"<table:table>{REPEATED}</table:table-row></table:table>"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(UnreadableDocument, match=cause):
        reading("a.odt", BAD_FILES[cause])


@pytest.mark.parametrize(
    "wrap",
    [
        '<text:section text:display="condition" {}><text:p>{}</text:p></text:section>',
        "<text:p><text:hidden-paragraph {}/>{}</text:p>",
        "<text:p><text:hidden-text {}>{}</text:hidden-text></text:p>",
    ],
)
@pytest.mark.parametrize(
    ("state", "is_shown"),
    [
        ('text:condition="ooow:Draft" text:is-hidden="true"', False),
        ('text:condition="ooow:1"', False),
        ('text:condition="ooow:Draft"', True),
        ('text:condition="ooow:0"', True),
    ],
)
def test_text_that_a_condition_hides_is_left_out(wrap, state, is_shown):
    found = reading("a.odt", odt(p("Leave is 20 days.") + wrap.format(state, "It may become 25 days.")))
    assert len(found.blocks) == 1 + is_shown and found.unread == ""


def test_a_figure_typed_in_two_goes_is_one_figure():
    found = reading("a.odt", odt(p(f"Leave is 2{span('Under', '5')} work{span('Under', 'ing')} days.")))
    assert (found.blocks[0].text, found.unread) == ("Leave is 25 working days.", "")


def test_typed_spaces_part_columns_and_those_that_lay_out_the_source_do_not():
    typed = odt(p('Lunch <text:s text:c="5"/>$15') + p('Dinner <text:s text:c="4"/>$30'))
    assert lines("a.odt", typed) == ["Lunch: $15", "Dinner: $30"]
    assert lines("a.odt", odt(p("Ask\n      first") + p("Book\n      later"))) == ["Ask first", "Book later"]
