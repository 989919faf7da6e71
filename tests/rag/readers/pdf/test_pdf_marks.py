import pytest
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName
from reportlab.pdfbase.pdfmetrics import stringWidth

from rag.documents import UnreadableDocument
from rag.readers.pdf.drawing import with_tick_boxes
from tests.support.pdfs import STYLES, drawn, flowed, read, table, text, texts, write

NOTICE = "Give 14 28 days of notice."


def after(words):
    return 72 + stringWidth(words, "Helvetica", 11)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("Claim THB 750<super>2</super> a day.", "Claim THB 750 ⁽²⁾ a day."),
        ("Claim THB 750<super size=7 rise=4>12</super>.", "Claim THB 750 ⁽¹²⁾."),
        ("Claim THB 750<super size=11 rise=4>2</super> a day.", "Claim THB 750 ⁽²⁾ a day."),
        ("Claim THB 750<super>1,2</super> a day.", "Claim THB 750 ⁽¹,²⁾ a day."),
        ("Claim THB 750<super>b</super> a day.", "Claim THB 750 (b) a day."),
        ("Claim THB 750<super>2</super>/day.", "Claim THB 750 ⁽²⁾/day."),
        ("Claim THB 750² a day.", "Claim THB 750 ⁽²⁾ a day."),
        ("The rate is 1.5.<super>3</super> Ask HR.", "The rate is 1.5. ⁽³⁾ Ask HR."),
        ("<super>2</super>40 hours are a week.", "⁽²⁾ 40 hours are a week."),
        ("Paid on the 21<super>st</super> for 9 m<super>2</super>.", "Paid on the 21st for 9 m²."),
        ("Less CO<sub>2</sub> is our aim.", "Less CO2 is our aim."),
        ("Paid at 2<super>1</super>/<sub>4</sub> times.", "Paid at 2 1/4 times."),
        ("Paid at 2<super size=7 rise=4>3</super>/<font size=7>16</font> times.", "Paid at 2 3/16 times."),
        ("Paid at 2<font size=7>1/4</font> times.", "Paid at 2 1/4 times."),
        ("Paid at 2¼ times, or 1<b>5</b>0%.", "Paid at 2¼ times, or 150%."),
    ],
)
def test_raised_text_never_changes_a_figure(printed, expected):
    assert texts(flowed(text(printed))) == [expected]


@pytest.mark.parametrize("size", [7, 11])
def test_a_stacked_fraction(size):
    def page(canvas):
        write(canvas, ["Overtime is paid at 1"])
        x = after("Overtime is paid at 1") + 1
        canvas.setFont("Helvetica", size)
        canvas.drawString(x, 685, "3")
        canvas.drawString(x, 682 - 0.8 * size, "4")
        canvas.line(x, 683, x + 0.6 * size, 683)
        write(canvas, ["times the rate."], x + 10)

    assert texts(drawn(page)) == ["Overtime is paid at 1 3/4 times the rate."]


def test_an_underlined_figure_above_a_total_is_no_fraction():
    assert "/" not in " ".join(texts(flowed(text("Add these up:<br/><u>200</u><br/>500"))))


def strike_out(canvas, left, right):
    quad = PDFArray([left, 690, right, 690, left, 677, right, 677])
    note = {"Subtype": PDFName("StrikeOut"), "Rect": PDFArray([left, 677, right, 690]), "QuadPoints": quad}
    canvas._addAnnotation(PDFDictionary(note))


@pytest.mark.parametrize(
    "strike",
    [
        lambda canvas, left, right: canvas.line(left, 683, right, 683),
        lambda canvas, left, right: canvas.rect(left, 683, right - left, 0.6, stroke=0, fill=1),
        strike_out,
    ],
)
def test_struck_text_is_left_out_and_reported(strike):
    def page(canvas):
        write(canvas, [NOTICE])
        strike(canvas, after("Give "), after("Give 14"))

    reading = read(drawn(page))
    assert [block.text for block in reading.blocks] == ["Give 28 days of notice."]
    assert (reading.left_out, reading.unread) == (["14"], "")
    assert "struck through" in reading.warnings[0]


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("Claim $<strike>40</strike><u>55</u> a day.", "Claim $55 a day."),
        ("Meals are paid<strike> on weekdays only</strike>.", "Meals are paid."),
        (f"Meals <strike>{'and wine and beer ' * 12}</strike>are paid.", "Meals are paid."),
        ("<u>Meals are paid</u> in full.", "Meals are paid in full."),
    ],
)
def test_what_is_left_reads_as_one_sentence(printed, expected):
    old = text("<strike>Taxis are paid.</strike>", bullet="2.")
    assert texts(flowed(text(printed), old, text("Ask HR."))) == [expected, "Ask HR."]


@pytest.mark.parametrize("style", STYLES)
def test_struck_cells(style):
    rows = [["Item", "Limit", "Per"], ["<strike>Gym</strike>", "<strike>20</strike>", "<strike>week</strike>"]]
    rows += [["Taxi", "<strike>30</strike> 35", "trip"], ["Meal", "12", "day"]]
    content = flowed(table([[text(cell) for cell in row] for row in rows], style, colWidths=90))
    assert texts(content) == ["Item: Taxi; Limit: 35; Per: trip", "Item: Meal; Limit: 12; Per: day"]


@pytest.mark.parametrize("hidden", [False, True])
def test_a_long_rule_through_text_is_a_doubt_unless_it_is_painted_over(hidden):
    def page(canvas):
        canvas.line(20, 683, 570, 683)
        if hidden:
            canvas.setFillColor("white")
            canvas.rect(68, 675, 150, 18, stroke=0, fill=1)
            canvas.setFillColor("black")
        write(canvas, [NOTICE])

    reading = read(drawn(page))
    assert reading.blocks[0].text == NOTICE
    assert ("page 1" in reading.unread) != hidden


OLD = "Notice is 90 days."


def in_white(canvas):
    canvas.setFillColor("white")
    write(canvas, [OLD], top=600)


def invisible(canvas):
    line = canvas.beginText(72, 680)
    line.setTextRenderMode(3)
    line.textLine(OLD)
    canvas.drawText(line)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 10, 10)
    canvas.clipPath(path, stroke=0)
    write(canvas, [OLD], top=600)


def under_a_patch(canvas, top=600, colour="black"):
    write(canvas, [OLD], top=top)
    canvas.setFillColor(colour)
    canvas.rect(68, top - 5, 150, 18, stroke=0, fill=1)


@pytest.mark.parametrize(
    "hide",
    [
        in_white,
        invisible,
        clipped,
        under_a_patch,
        lambda canvas: under_a_patch(canvas, 680, "white"),  # and the new rule is written on it
        lambda canvas: write(canvas, [OLD], left=700),
    ],
)
def test_text_that_does_not_show_is_left_out_and_reported(hide):
    def page(canvas):
        canvas.saveState()
        hide(canvas)
        canvas.restoreState()
        write(canvas, [NOTICE])

    reading = read(drawn(page))
    assert ([block.text for block in reading.blocks], reading.left_out, reading.unread) == ([NOTICE], [OLD], "")
    assert "does not show" in reading.warnings[0]


@pytest.mark.parametrize(
    ("paper", "ink", "alpha"), [("navy", "white", 1), ("white", "silver", 1), ("yellow", "black", 0.4)]
)
def test_pale_and_highlighted_text_is_read(paper, ink, alpha):
    def page(canvas):
        canvas.setFillColor(paper)
        canvas.rect(68, 675, 200, 18, stroke=0, fill=1)
        canvas.setFillColor(ink)
        write(canvas, [NOTICE])
        canvas.setFillColor(paper, alpha=1 - alpha)
        canvas.rect(68, 675, 200, 18, stroke=0, fill=1)

    assert texts(drawn(page)) == [NOTICE]


def test_a_file_that_is_all_struck_out_says_so():
    with pytest.raises(UnreadableDocument, match="struck through"):
        read(flowed(text(f"<strike>{NOTICE}</strike>")))


@pytest.mark.parametrize(
    ("words", "address", "expected"),
    [
        ("this form", "https://hr.example.org/a?b=1", "this form (https://hr.example.org/a?b=1)"),
        ("HR", "mailto:hr@example.org", "HR (mailto:hr@example.org)"),
        ("hr@example.org", "mailto:hr@example.org", "hr@example.org"),
        ("it", "https://example.org/a (b)", "it (https://example.org/a%20%28b%29)"),
        ("it", "javascript:alert(1)", "it"),
        ("it", "file:///forms/claim.docx", "it"),
        ("long " * 30 + "form", "https://example.org", "long " * 30 + "form (https://example.org)"),
    ],
)
def test_a_link_keeps_its_address_if_it_is_safe(words, address, expected):
    assert texts(flowed(text(f'Use <a href="{address}">{words}</a>.'))) == [f"Use {expected}."]


def test_filled_fields_are_read_where_they_stand():
    def page(canvas):
        form, line = canvas.acroForm, {"height": 14, "width": 40, "fontSize": 10}
        write(canvas, ["Staff get _______ days."])
        form.textfield(value="18", x=after("Staff get "), y=677, **line)
        write(canvas, ["Pay comes each"], top=640)
        form.choice(value="m", options=[("week", "w"), ("month", "m")], x=after("Pay comes each "), y=637, **line)
        for top, label, ticked in ((600, "Dental care", True), (585, "Gym", False)):
            form.checkbox(checked=ticked, x=72, y=top - 2, size=11)
            write(canvas, [label], 88, top)
        form.textfield(value="secret", fieldFlags="password", x=72, y=500, **line)
        form.textfield(value="unseen", annotationFlags="hidden", x=72, y=450, **line)

    assert [f"{block.marker} {block.text}".strip() for block in read(drawn(page)).blocks] == [
        "Staff get 18 days.",
        "Pay comes each month",
        "☒ Dental care",
        "☐ Gym",
    ]


@pytest.mark.parametrize(
    "tick",
    [
        lambda canvas, x, y: canvas.lines([(x, y, x + 9, y + 9), (x, y + 9, x + 9, y)]),
        lambda canvas, x, y: canvas.drawString(x + 1, y + 1, "X"),
        lambda canvas, x, y: canvas.rect(x, y, 9, 9, fill=1),
    ],
)
def test_drawn_tick_boxes(tick):
    def page(canvas):
        for index, question in enumerate(["Overtime is paid", "Taxis are paid", "Meals are paid"]):
            y = 680 - 18 * index
            write(canvas, [question], top=y)
            for x, answer in ((200, "Yes"), (260, "No")):
                canvas.rect(x, y - 1, 9, 9)
                write(canvas, [answer], x + 14, y)
            tick(canvas, 200 if index else 260, y - 1)

    assert texts(drawn(page)) == [
        "Overtime is paid; ☐ Yes; ☒ No",
        "Taxis are paid; ☒ Yes; ☐ No",
        "Meals are paid; ☒ Yes; ☐ No",
    ]


@pytest.mark.parametrize(
    ("font", "printed", "expected"),
    [
        (b"ABCDEF+Wingdings-Regular", "\uf0a8\uf0fe", "☐☑"),
        (b"Wingdings 2", "£R", "☐☑"),
        (b"Wingdings2", "‰", "‰"),
        (b"Wingdings3", "R", "R"),
        (b"Arial", "£R", "£R"),
    ],
)
def test_tick_boxes_in_symbol_fonts(font, printed, expected):
    assert with_tick_boxes(printed, font) == expected
