from concurrent.futures import ThreadPoolExecutor

import pytest
from reportlab.lib.enums import TA_JUSTIFY
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import PageBreak, Spacer

from rag.passages import split_passages
from rag.readers.pdf.blocks import Hyphens
from rag.readers.pdf.drawing import with_sara_aa
from rag.readers.pdf.file import plain_pages
from rag.readers.pdf.layout import clean, join_lines
from tests.support.pdfs import drawn, flowed, place, read, table, text, texts, write

RULE = "Staff who work on a public holiday receive a day off in its place within the month."


def clause(number):
    return (
        f"Clause {number} says that staff who travel for work keep each receipt, " + "and hand it in, " * 14 + "soon."
    )


def headings(content):
    return [passage.heading for passage in split_passages("policy.pdf", read(content).blocks)]


def test_headings_by_size_and_weight():
    parts = [text("Handbook", 20), text("Leave", 15), text("Sick leave", bold=True), text(RULE), text("Pay", 15)]
    assert headings(flowed(*parts, text(RULE))) == ["Handbook > Leave > Sick leave", "Handbook > Pay"]


def test_headings_by_number_alone():
    parts = [text("1. Leave"), text("1.1 Sick leave"), text(RULE), text("2. Pay"), text(RULE)]
    assert headings(flowed(*parts)) == ["1. Leave > 1.1 Sick leave", "2. Pay"]


def test_headings_by_bookmark_alone():
    def page(canvas):
        write(canvas, ["Leave", "Holidays", RULE])
        for level, title in enumerate(["Leave", "Holidays"]):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)

    assert headings(drawn(page)) == ["Leave > Holidays"]


def test_a_bold_line_over_nothing_is_not_lost():
    content = flowed(text(RULE), text("No smoking anywhere", bold=True), text("Pay", 15), text(RULE))
    assert "No smoking anywhere" in split_passages("policy.pdf", read(content).blocks)[0].text


def test_lists_keep_markers_and_depth():
    items = [text("Laptop", bullet="1."), text(clause(1), bullet="•", indent=20), text("Badge", bullet="2.")]
    blocks = read(flowed(text("Return these:"), *items, text(RULE))).blocks
    assert [(block.kind, block.level, block.marker, block.text) for block in blocks[1:]] == [
        ("item", 1, "1.", "Laptop"),
        ("item", 2, "•", clause(1)),
        ("item", 1, "2.", "Badge"),
        ("paragraph", 0, "", RULE),
    ]


@pytest.mark.parametrize("shape", ["disc", "ring", "square"])
def test_bullets_that_are_drawn_as_shapes_part_a_list(shape):
    items = ["Claims for travel by train", "Claims for hotels and meals", "Claims for books"]

    def page(canvas):
        write(canvas, items)
        for y in (683, 669, 655):
            if shape == "square":
                canvas.rect(60, y - 1.5, 3, 3, stroke=0, fill=1)
            else:
                canvas.circle(62, y, 1.5, stroke=shape == "ring", fill=shape == "disc")

    assert [(block.marker, block.text) for block in read(drawn(page)).blocks] == [("•", item) for item in items]


def test_the_gutter_that_parts_most_rows_parts_the_columns():
    left = [f"and staff of grade {grade} may take leave after" for grade in "ABCDEFGH"]
    left += [f"and grade {grade} also" for grade in "IJKLMNOP"]
    right = [f"and sick pay is due to grade {grade} from day one" for grade in "ABCDEFGHIJKLMNOP"]

    def page(canvas):
        write(canvas, left[:1])
        write(canvas, ["too"], 290)  # as a justified line's last word
        write(canvas, left[1:3], top=666)
        write(canvas, [f"{left[3]} that week"], top=638)
        write(canvas, left[4:], top=624)
        write(canvas, right, 340)

    read_as = " ".join(texts(drawn(page)))
    assert read_as.index("grade P also") < read_as.index("sick pay")


def test_a_box_beside_a_paragraph_does_not_cut_it_in_two():
    box = ["Call the helpline at any hour", "of the day or of the night."]
    rule = ["Staff who have passed probation may join", "any of the schemes on this page, and may"]
    rule += ["change their choices once in each year or", "within thirty days of a birth."]

    def page(canvas):
        write(canvas, box, 340)
        write(canvas, rule)
        write(canvas, ["Pensions are paid monthly."], top=600)

    assert texts(drawn(page)) == [" ".join(rule), " ".join(box), "Pensions are paid monthly."]


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_paragraphs_run_on_over_columns_pages_and_their_headers(columns):
    def furniture(canvas, document):
        canvas.drawString(72, 800, "Staff handbook")
        canvas.drawString(72, 40, f"Confidential. Page {document.page} of 9")

    clauses = [clause(number) for number in range(40)]
    assert texts(flowed(*map(text, clauses), columns=columns, on_page=furniture)) == clauses


def test_a_paragraph_over_a_page_break_is_on_the_page_where_it_starts():
    blocks = read(flowed(Spacer(1, 650), text(clause(1)), text(RULE))).blocks
    assert [(block.page, block.text) for block in blocks] == [(1, clause(1)), (2, RULE)]


def test_narrow_justified_columns_are_no_table():
    rules = [f"Rule {n}. " + "Employees requesting reimbursement submit documentation promptly. " * 3 for n in range(9)]
    parts = [text(rule, 14) for rule in rules]
    for part in parts:
        part.style.alignment = TA_JUSTIFY
    assert " ".join(texts(flowed(*parts, columns=2))) == "".join(rules).strip()


def test_columns_drawn_across_the_page():
    left = [
        "Annual leave is earned by the month",
        "and may be taken once probation has",
        "ended, with the approval of the head",
    ]
    left += ["of the team in which one works now."]
    right = [
        "Sick leave is paid from the first day",
        "and needs a note from a doctor when",
        "it lasts for longer than three days in",
    ]
    right += ["a row, or follows a public holiday."]

    def page(canvas):
        for index, pair in enumerate(zip(left, right, strict=True)):
            for x, line in zip((72, 310), pair, strict=True):
                write(canvas, [line], x, 680 - 14 * index)

    assert texts(drawn(page)) == [" ".join(left), " ".join(right)]


def test_like_sentences_that_open_each_page_are_no_header():
    rules = [f"Grade {grade} staff receive {10 + 2 * grade} days of leave." for grade in range(6)]
    assert texts(flowed(*(part for rule in rules for part in (text(rule), PageBreak())))) == rules


def test_a_sentence_alone_on_each_page_is_no_header():
    assert texts(drawn(*[lambda canvas: write(canvas, [RULE], top=800)] * 3)) == [RULE] * 3


def test_contents_are_left_out_but_a_price_list_is_not():
    contents = ["Contents", "Leave ........ 2", "Pay ........ 2", "Travel ........ 3"]
    prices = ["Breakfast ........ 10", "Lunch ........ 15", "Dinner ........ 30"]
    found = " ".join(texts(drawn(contents, [RULE], prices)))
    assert found == " ".join([RULE, *prices])


def test_split_words_are_mended_and_real_hyphens_kept():
    lines = ["The company gives each of its employ-", "ees, and that includes all who are part-", "time, a free lunch."]
    assert texts(drawn(lines)) == [
        "The company gives each of its employees, and that includes all who are part-time, a free lunch."
    ]


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("turn_page", [False, True])
def test_rotated_pages(angle, turn_page):
    def page(canvas):
        canvas.setPageRotation(angle if turn_page else 0)
        canvas.translate(300, 300)
        canvas.rotate(angle)
        write(canvas, ["Staff receive twelve days of", "leave in each calendar year."], -100, 0)

    assert texts(drawn(page)) == ["Staff receive twelve days of leave in each calendar year."]


def test_a_watermark_is_left_out():
    def page(canvas):
        write(canvas, [RULE])
        canvas.rotate(45)
        canvas.drawString(400, 100, "DRAFT")

    assert texts(drawn(page)) == [RULE]


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        ("beneﬁts", "benefits"),
        ("ทำงาน", "ทำงาน"),
        ("ท\u0e4dางาน", "ทำงาน"),
        ("ท างาน", "ทำงาน"),
        ("น้ า", "น้ำ"),
        ("น\u0e4d้า", "น้ำ"),
        ("ทำางาน", "ทำงาน"),
        ("ป\uf705วย", "ป่วย"),
        ("เป\uf712น", "เป็น"),
        ("m²", "m²"),
    ],
)
def test_glyphs_become_the_letters_that_were_typed(printed, typed):
    assert clean(printed) == typed


@pytest.mark.parametrize("printed", ["กำรท ำงำน", "การท างาน", "การทำงาน"])
def test_thai_vowels_as_word_names_them(printed):
    assert clean(with_sara_aa(printed, lambda index: b"Sarabun", lambda index: True)) == "การทำงาน"


def test_a_soft_hyphen_goes_only_from_inside_a_word():
    printed = " ".join(map(clean, ["part\xadtime", "employ\xadees", "for", "1\xad12", "months"]))
    assert Hyphens([]).resolve(printed) == "part-time employees for 1-12 months"


def test_thai_lines_join_without_a_space_unless_one_was_typed():
    assert join_lines([("ลา", False), ("ป่วย", True), ("ได้", False), ("30", False)]) == "ลาป่วย ได้ 30"


def test_several_threads_read_at_once():
    files = [flowed(text(clause(number))) for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, files)) == [[clause(number)] for number in range(12)]


def bookmarked(*parts):
    def page(canvas):
        for index, (part, is_marked) in enumerate(parts):
            place(canvas, part, top=700 - 40 * index)
            if is_marked:
                canvas.bookmarkPage(str(index))
                canvas.addOutlineEntry(part.text, str(index))

    return drawn(page)


def test_a_bookmarked_sentence_stays_text():
    sentence = "Claims lapse after ninety days."
    content = bookmarked((text("Claims", 16), True), (text(sentence), True), (text(RULE), False))
    assert [block.kind for block in read(content).blocks] == ["heading", "paragraph", "paragraph"]


def test_flat_bookmarks_keep_a_section_above_its_headings():
    content = bookmarked((text("Interns", 15), True), (text("Holidays", bold=True), True), (text(RULE), False))
    assert headings(content) == ["Interns > Holidays"]


def titled(title, number, top=790):
    def page(canvas):
        place(canvas, text(title, bold=True), top=top)
        write(canvas, [f"Rule {number * 7} is this one.", RULE], top=640)

    return page


@pytest.mark.parametrize("top", [810, 760])
@pytest.mark.parametrize(
    "titles", [["Interns"] * 3 + ["Managers"] * 4, ["Interns"] * 6 + ["Managers"], ["Grade 1", "Grade 2", "Grade 3"]]
)
def test_section_titles_at_the_top_of_each_page_are_kept(titles, top):
    assert headings(drawn(*(titled(title, number, top) for number, title in enumerate(titles)))) == titles


def test_what_is_left_out_on_purpose_is_listed():
    def page(canvas):
        write(canvas, ["Staff handbook"], top=800)
        write(canvas, ["Contents", "Leave ........ 2", "Pay ........ 2"] if canvas.getPageNumber() == 1 else [RULE])
        write(canvas, [f"Page {canvas.getPageNumber()}"], top=30)
        canvas.rotate(45)
        canvas.drawString(400, 100, "DRAFT")

    reading = read(drawn(page, page))
    assert [block.text for block in reading.blocks] == [RULE]
    assert sorted(reading.left_out) == sorted(
        ["Contents", "Leave ........ 2", "Pay ........ 2", "Page 1", "Page 2", *["Staff handbook", "DRAFT"] * 2]
    )


@pytest.mark.parametrize("title", ["Contents", "What is inside"])
@pytest.mark.parametrize("leader", [" ", " ........ "])
def test_contents_that_run_over_a_page_are_left_out(title, leader):
    names = ["Leave", "Pay", "Travel", "Notice"]
    entries = [f"{name}{leader}{number}" for number, name in enumerate(names, 1)]
    found = texts(drawn([title, *entries[:3]], entries[3:], *([name, RULE] for name in names)))
    assert [line for line in found if line != title] == [line for name in names for line in (name, RULE)]


def test_rising_figures_beside_the_names_of_sections_are_no_contents():
    summary = ["Leave 2", "Pay 5", "Travel 9"]
    assert texts(drawn(summary, *([line.split()[0], RULE] for line in summary)))[0] == " ".join(summary)


def test_a_footer_close_under_the_text_is_left_out():
    def page(canvas):
        write(
            canvas, [f"Rule {'ABC'[canvas.getPageNumber() - 1]} holds.", f"Page {canvas.getPageNumber()} of 3"], top=100
        )

    assert texts(drawn(page, page, page)) == ["Rule A holds.", "Rule B holds.", "Rule C holds."]


@pytest.mark.parametrize("height", [2, 3])
def test_short_columns_are_read_in_turn_between_the_lines_around_them(height):
    left = ["Permanent staff may take leave from", "their first day, and carry five days", "over to the next year."]
    left = left if height == 3 else [left[0], "their first day, if a manager agrees."]
    right = ["Seasonal staff are paid for their leave", "when the season ends."]

    def page(canvas):
        write(canvas, left)
        write(canvas, right, 310)
        place(canvas, text("Pay", 15), top=635)
        write(canvas, ["It is monthly."], top=600)
        write(canvas, ["Intranet"], top=710)  # as a browser draws its header

    assert texts(drawn(page)) == ["Intranet", " ".join(left), " ".join(right), "Pay", "It is monthly."]


@pytest.mark.parametrize("has_spaces", [True, False])
def test_squeezed_spaces_are_kept(has_spaces):
    def page(canvas):
        x = 72
        canvas.setFont("Helvetica", 11)
        for word in RULE.split():
            canvas.drawString(x, 680, word)
            x += canvas.stringWidth(word) + 1.1
            if has_spaces:
                canvas.drawString(x - 1.1, 680, " ")

    assert texts(drawn(page)) == [RULE]


def test_a_bold_face_is_known_whatever_its_name():
    face = TTFont("F2", "VeraBd.ttf")
    face.face.name = b"F2"
    registerFont(face)

    def page(canvas):
        canvas.setFont("F2", 11)
        canvas.drawString(72, 700, "Holidays")
        write(canvas, [RULE])

    assert b"Bold" not in drawn(page) and headings(drawn(page)) == ["Holidays"]


@pytest.mark.parametrize("is_boxed", [True, False])
def test_a_header_that_touches_the_text_is_left_out(is_boxed):
    def header(canvas, document):
        rows = [["Acme", "Staff handbook"], ["Version 2", "Approved"]]
        place(canvas, table(rows) if is_boxed else text("Staff handbook"), top=802 if is_boxed else 777)

    clauses = [clause(number) for number in range(60)]
    assert texts(flowed(*map(text, clauses), on_page=header)) == clauses


def test_a_border_that_joins_a_boxed_header_is_no_table():
    def border(canvas, document):
        rows = [["Acme", "Staff handbook", "Version 2"], ["Owner", "People team", "Approved"], [""] * 3]
        frame = table(rows, extra=[("SPAN", (0, 2), (2, 2))], colWidths=170, rowHeights=[18, 18, 730])
        place(canvas, frame, left=40, top=816)

    clauses = [clause(number) for number in range(40)]
    assert texts(flowed(*map(text, clauses), on_page=border)) == clauses


def test_lines_with_leaders_stay_apart():
    prices = [f"{meal} {'.' * 120} {price}" for meal, price in (("Lunch", "$15"), ("Dinner", "$30"))]
    assert texts(drawn(prices)) == prices


def test_plain_pages():
    assert plain_pages(drawn([RULE], [], ["Ask HR."])) == [RULE, "", "Ask HR."]
