import pytest
from reportlab.platypus import PageBreak

from tests.support.pdfs import STYLES, flowed, read, table, text, texts

LEAVE = [["Tenure", "Grade A", "Grade B"], ["Under 2 years", "10", "12"], ["2 to 5 years", "14", "16"]]
ROWS = ["Tenure: Under 2 years; Grade A: 10; Grade B: 12", "Tenure: 2 to 5 years; Grade A: 14; Grade B: 16"]
any_style = pytest.mark.parametrize("style", STYLES)


@any_style
def test_a_table_on_each_of_two_pages_keeps_its_own_labels(style):
    travel = [["City", "Hotel", "Meals"], ["Bangkok", "90", "30"], ["Hanoi", "70", "25"]]
    blocks = read(flowed(table(LEAVE, style, colWidths=90), PageBreak(), table(travel, style, colWidths=90))).blocks
    assert [(block.page, block.text) for block in blocks] == [
        *((1, row) for row in ROWS),
        (2, "City: Bangkok; Hotel: 90; Meals: 30"),
        (2, "City: Hanoi; Hotel: 70; Meals: 25"),
    ]


@any_style
def test_a_table_stays_between_its_paragraphs(style):
    assert texts(flowed(text("Days a year:"), table(LEAVE, style), text("Ask HR."))) == [
        "Days a year:",
        *ROWS,
        "Ask HR.",
    ]


@any_style
@pytest.mark.parametrize("repeated", [0, 1])
def test_labels_carry_over_page_breaks(style, repeated):
    rows = [[f"Step {step}", str(step + 10), str(step * 7)] for step in range(100)]
    blocks = read(flowed(table([["Step", "Days", "Bonus"], *rows], style, repeatRows=repeated))).blocks
    assert [block.text for block in blocks] == [f"Step: {a}; Days: {b}; Bonus: {c}" for a, b, c in rows]
    assert (blocks[0].page, blocks[-1].page) == (1, 3)


def test_a_shaded_header_and_a_row_without_inner_lines():
    lines = [("BACKGROUND", (0, 0), (-1, 0), "silver"), ("GRID", (0, 1), (-1, 1), 0.5, "black")]
    assert texts(flowed(table(LEAVE, "plain", [*lines, ("BOX", (0, 1), (-1, -1), 0.5, "black")]))) == ROWS


def test_merged_cells():
    rows = [["Office", "Days", ""], ["", "Junior", "Senior"], ["Bangkok", "10", "15"], ["Hanoi", "12", ""]]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (2, 2), (2, 3))]
    assert texts(flowed(table(rows, extra=spans))) == [
        "Office: Bangkok; Days, Junior: 10; Days, Senior: 15",
        "Office: Hanoi; Days, Junior: 12; Days, Senior: 15",
    ]


@any_style
def test_wrapped_cells(style):
    rule = "Paid in full for thirty days a year, with a note from a doctor after the third day"
    rows = [["Leave", "Rule"], ["Sick", text(rule, 10)], ["Study", text(rule, 10)]]
    content = flowed(table(rows, style, [("VALIGN", (0, 0), (-1, -1), "TOP")], colWidths=[80, 200]))
    assert texts(content) == [f"Leave: Sick; Rule: {rule}", f"Leave: Study; Rule: {rule}"]
