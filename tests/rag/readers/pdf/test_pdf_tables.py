import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import PageBreak

from tests.support.pdfs import STYLES, drawn, flowed, place, read, table, text, texts, write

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
    content = flowed(table(rows, style, [("VALIGN", (0, 0), (-1, -1), "TOP"), *BOLD_HEADER], colWidths=[80, 200]))
    assert texts(content) == [f"Leave: Sick; Rule: {rule}", f"Leave: Study; Rule: {rule}"]


BOLD_HEADER = [("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")]
INTRODUCTION = "Leave grows with tenure and grade, as the table shows, and is booked through the manager of each team."


@any_style
def test_tables_side_by_side(style):
    def page(canvas):
        place(canvas, table([["Grade", "Days"], ["A", "10"], ["B", "12"], ["C", "14"]], style))
        place(canvas, table([["City", "Rate"], ["Hanoi", "70"], ["Lima", "80"]], style), 300)

    assert texts(drawn(page)) == [
        *(f"Grade: {grade}; Days: {days}" for grade, days in (("A", 10), ("B", 12), ("C", 14))),
        "City: Hanoi; Rate: 70",
        "City: Lima; Rate: 80",
    ]


@any_style
def test_tables_side_by_side_keep_their_titles(style):
    def page(canvas):
        for left, office, days in ((72, "Hanoi", 10), (300, "Lima", 20)):
            write(canvas, [office], left + 6, 690)
            place(canvas, table([["Grade", "Days"], ["A", days], ["B", days + 2]], style, BOLD_HEADER), left)

    assert texts(drawn(page)) == [
        *("Hanoi", "Grade: A; Days: 10", "Grade: B; Days: 12"),
        *("Lima", "Grade: A; Days: 20", "Grade: B; Days: 22"),
    ]


def test_a_table_that_may_be_two_is_a_doubt():
    rows = [["Grade", "Days", "City", "Rate"], ["A", "10", "Hanoi", "70"], ["B", "12", "Lima", "80"]]
    assert "page 1" in read(flowed(table(rows, "plain", colWidths=[50, 200, 50, 50]))).unread


@any_style
@pytest.mark.parametrize("angle", [90, 270])
@pytest.mark.parametrize("introduction", ["Leave in days", INTRODUCTION])
def test_a_sideways_table_on_an_upright_page(style, angle, introduction):
    def page(canvas):
        place(canvas, text(introduction))
        canvas.translate(300, 350)
        canvas.rotate(angle)
        place(canvas, table(LEAVE, style), 0, 0)

    reading = read(drawn(page))
    assert ([block.text for block in reading.blocks], reading.unread) == ([introduction, *ROWS], "")


@pytest.mark.parametrize(("angle", "style", "is_read"), [(90, "grid", True), (90, "plain", False), (45, "grid", False)])
def test_turned_column_labels_are_read_or_are_a_doubt(angle, style, is_read):
    def page(canvas):
        rows = [["Tenure", "", ""], *LEAVE[1:], ["Longer", "18", "20"]]
        place(canvas, table(rows, style, colWidths=[90, 50, 50], rowHeights=[60, 18, 18, 18]))
        for x, label in ((180, "Grade A"), (230, "Grade B")):
            canvas.saveState()
            canvas.translate(x, 625)
            canvas.rotate(angle)
            write(canvas, [label], 0, 0)
            canvas.restoreState()

    reading = read(drawn(page))
    assert ([block.text for block in reading.blocks][:2] == ROWS) == is_read
    assert ("page 1" in reading.unread) != is_read


@any_style
@pytest.mark.parametrize("count", [3, 50])
@pytest.mark.parametrize("further", [1, 2])
def test_further_columns_on_later_pages_join_their_rows(style, count, further):
    header = ["Team", "Desks", "Budget", "Cars"][: 2 + further]
    rows = [[f"Team {n}", str(n + 3), str(n * 100), str(n % 4)][: 2 + further] for n in range(count)]
    left, right = ([row[part] for row in [header, *rows]] for part in (slice(2), slice(2, None)))
    options = {"extra": BOLD_HEADER, "repeatRows": 1}
    reading = read(flowed(table(left, style, **options), PageBreak(), table(right, style, **options)))
    assert [block.text for block in reading.blocks] == [
        "; ".join(map(": ".join, zip(header, row, strict=True))) for row in rows
    ]
    assert "further columns" in reading.warnings[0]


def test_further_columns_that_could_stand_alone_are_a_doubt():
    more = [["Approver", "Form"], ["Manager", "L1"], ["Director", "L2"]]
    content = flowed(table(LEAVE, colWidths=150), PageBreak(), table(more, colWidths=150))
    assert "page 2" in read(content).unread


@pytest.mark.parametrize("overflow", [0, 14])
def test_words_that_touch_or_cross_a_border_stay_in_their_cells(overflow):
    rows = [["Item", "Limit", "Days"], ["Taxi to the airport", "1200", "30"], ["Bus", "40", "7"]]
    tight = [(side, (0, 0), (-1, -1), 0.1) for side in ("LEFTPADDING", "RIGHTPADDING")]
    widths = [stringWidth(cell, "Helvetica", 10) + 0.2 for cell in ("Taxi to the airport", "1200", "Days")]
    assert texts(flowed(table(rows, extra=tight, colWidths=[widths[0] - overflow, *widths[1:]]))) == [
        "Item: Taxi to the airport; Limit: 1200; Days: 30",
        "Item: Bus; Limit: 40; Days: 7",
    ]


def broken(first, second, style="grid", extra=(), widths=(110, 260)):
    """A table whose first rows end one page, and whose others start the next."""

    def part(rows, looks, top):
        cells = [[text(cell, 10) if len(cell) > 40 else cell for cell in row] for row in rows]
        drawing = table(cells, style, [("VALIGN", (0, 0), (-1, -1), "TOP"), *looks], colWidths=widths)
        return lambda canvas: place(canvas, drawing, top=top)

    return read(drawn(part(first, BOLD_HEADER, 160), part(second, extra, 770)))


@any_style
@pytest.mark.parametrize("rest", ["repay half of it.", "Finance says otherwise."])
@pytest.mark.parametrize("after", [[], [["Jury", "Paid in full"]]])
def test_a_cell_that_runs_over_a_page_stays_whole(style, rest, after):
    start = "The company pays the fee for a course of up to one year, and you need not"
    reading = broken([["Leave", "Rule"], ["Study", start]], [["", rest], *after], style)
    assert [(block.page, block.text) for block in reading.blocks] == [
        (1, f"Leave: Study; Rule: {start} {rest}"),
        *((2, f"Leave: {name}; Rule: {rule}") for name, rule in after),
    ]


@pytest.mark.parametrize("style", ["grid", "inner", "plain"])
@pytest.mark.parametrize("cut", [1, 2])
def test_the_first_row_of_a_page_is_no_header(style, cut):
    rows = [["Leave", "Limit"], ["Sick", "30 days"], ["Jury", "as needed"], ["Study", "5 days"]]
    reading = broken(rows[:cut], rows[cut:], style)
    assert [block.text for block in reading.blocks] == [f"Leave: {a}; Limit: {b}" for a, b in rows[1:]]
    assert not reading.unread


def test_a_merged_cell_and_a_section_hold_for_their_rows_on_the_next_page():
    first = [["Office", "Grade", "Days"], ["Permanent staff", "", ""], ["Lima", "A", "10"]]
    rest = [["", "B", "12"], ["Interns", "", ""], ["Oslo", "A", "14"]]
    reading = broken(first, rest, widths=(110, 60, 60))
    assert reading.blocks[1].text == "Permanent staff; Office: Lima; Grade: B; Days: 12"


@pytest.mark.parametrize(("width", "last"), [(110, "Leave: Jury; Approver: Director"), (150, "Jury: Director")])
def test_a_table_goes_on_past_a_footnote_but_not_in_other_columns(width, last):
    def first(canvas):
        place(canvas, table([["Leave", "Approver"], ["Sick", "Manager"]], extra=BOLD_HEADER, colWidths=110), top=160)
        place(canvas, text("Managers may name a deputy.", 8), top=100)

    def second(canvas):
        place(canvas, table([["Study", "Tutor"], ["Jury", "Director"]], colWidths=[width, 110]), top=770)

    assert last in texts(drawn(first, second))


def test_a_bold_header_on_a_new_page_starts_a_new_table():
    more = [["City", "Approver"], ["Lima", "Manager"], ["Oslo", "Director"]]
    reading = broken([["Leave", "Days"], ["Sick", "30"]], more, extra=BOLD_HEADER)
    assert reading.blocks[1].text == "City: Lima; Approver: Manager"


@any_style
@pytest.mark.parametrize("mark", ["BACKGROUND", "TEXTFONT", None])
def test_words_label_words_only_if_they_stand_out(style, mark):
    rows = [["Leave", "Approver", "Form"], ["Sick", "Manager", "Blue"], ["Study", "Director", "Green"]]
    looks = {
        "BACKGROUND": [("BACKGROUND", (0, 0), (-1, 0), "silver")],
        "TEXTFONT": [("FONTNAME", (0, 0), (-1, 0), "Times-Italic")],
    }
    found = texts(flowed(table(rows, style, looks.get(mark, []), colWidths=90)))
    is_marked = mark or style == "booktabs"
    assert found[-1] == ("Leave: Study; Approver: Director; Form: Green" if is_marked else "Study; Director; Green")


def test_close_cells_with_no_rules_come_apart_under_centred_labels():
    rows = [["Holiday", "Days"], ["New Year's Day", "1"], ["Easter", "2"], ["Labour Day", "1"]]
    looks = [*BOLD_HEADER, ("ALIGN", (0, 0), (-1, 0), "CENTER")]
    widths = [stringWidth(rows[1][0], "Helvetica", 10) + 5, 120]
    assert texts(flowed(table(rows, "plain", looks, colWidths=widths))) == [
        f"Holiday: {a}; Days: {b}" for a, b in rows[1:]
    ]


def test_a_currency_sign_at_the_edge_of_its_cell_stays_with_its_amount():
    rows = [["Meal", "", "Limit"], ["Lunch", "$", "15"], ["Dinner", "$", "30"]]
    assert texts(flowed(table(rows, "plain", BOLD_HEADER, colWidths=60)))[0] == "Meal: Lunch; Limit: $ 15"


def test_rows_that_share_one_ruled_cell_come_apart():
    rows = [["Tenure", "Grade A", "Grade B"], ["Under 2 years\n2 to 5 years", "10\n14", "12\n16"]]
    assert texts(flowed(table(rows))) == ROWS


def test_cells_of_several_lines_with_no_rules_between_rows():
    rows = [
        ["Leave", "Approver", "Form"],
        ["Sick\nLeave", "Line\nManager", "Blue"],
        ["Study", "Head of\nSite", "Green"],
    ]
    assert texts(
        flowed(table(rows, "plain", [*BOLD_HEADER, ("VALIGN", (0, 0), (-1, -1), "MIDDLE")], colWidths=90))
    ) == [
        "Leave: Sick Leave; Approver: Line Manager; Form: Blue",
        "Leave: Study; Approver: Head of Site; Form: Green",
    ]


def test_a_widest_cell_with_no_padding_stays_in_its_column():
    rows = [["Team", "Days"], ["Sales", "10"], ["Customer service", "12"], ["Legal", "14"]]

    def page(canvas):
        for index, (team, days) in enumerate(rows):
            write(canvas, [team], 72, 680 - 16 * index)
            write(canvas, [days], 75 + stringWidth("Customer service", "Helvetica", 11), 680 - 16 * index)

    assert texts(drawn(page)) == [f"Team: {team}; Days: {days}" for team, days in rows[1:]]


def test_lists_side_by_side_keep_their_titles():
    def page(canvas):
        for x, title, items in ((72, "Full-time", ["25 days", "Carry 5"]), (300, "Part-time", ["Pro rata", "Carry 2"])):
            place(canvas, text(title, bold=True), x, 705)
            for index, item in enumerate(items):
                place(canvas, text(item, bullet="•"), x, 689 - 16 * index)

    assert texts(drawn(page))[-1] == "Full-time: • Carry 5; Part-time: • Carry 2"


@pytest.mark.parametrize(
    ("printed", "typed"),
    [("pay@north.exa\nmple", "pay@north.example"), ("pay@north.example\nonly", "pay@north.example only")],
)
def test_an_address_that_a_narrow_cell_breaks_is_mended(printed, typed):
    content = flowed(table([["Team", "Email"], ["Payroll", printed]], extra=BOLD_HEADER))
    assert texts(content) == [f"Team: Payroll; Email: {typed}"]


def test_a_large_bullet_does_not_end_a_table():
    cells = [[text(item, bullet="•") for item in row] for row in (["Lateness", "Theft"], ["Untidy dress", "Fraud"])]
    for cell in (*cells[0], *cells[1]):
        cell.style.bulletFontSize = 13
    found = texts(flowed(table([["Minor", "Gross"], *cells], "plain", BOLD_HEADER, colWidths=150)))
    assert found == ["Minor: • Lateness; Gross: • Theft", "Minor: • Untidy dress; Gross: • Fraud"]
