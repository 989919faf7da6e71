from dataclasses import replace
from html import escape

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.handbook.files import read_file
from agent.handbook.sources import Entry
from rag.documents import Block, Document, Reading
from rag.readers import plain
from rag.readers.completeness import compared_with_file
from tests.support import pdfs
from tests.support.office import excel_file, saved, word_file
from tests.support.reading import reading

WHO = ["Staff", "Managers", "Interns", "Drivers", "Nurses", "Tutors"]
WHAT = ["days of leave", "baht for meals", "hours of training", "weeks of notice", "euros for travel"]
WHEN = ["each year", "after probation", "on request", "during winter", "with approval"]
RULES = st.lists(
    st.tuples(st.sampled_from(WHO), st.integers(11, 899), st.sampled_from(WHAT), st.sampled_from(WHEN)),
    min_size=2,
    max_size=5,
    unique_by=(lambda rule: rule[0], lambda rule: rule[1]),
).map(lambda rules: [f"{who} get {number} {what} {when}." for who, number, what, when in rules])
MAKERS = {
    "a.md": lambda rules: "\n\n".join(["# Rules", *rules]).encode(),
    "a.txt": lambda rules: "\n\n".join(rules).encode(),
    "a.html": lambda rules: ("<h1>Rules</h1>" + "".join(f"<p>{escape(rule)}</p>" for rule in rules)).encode(),
    "a.rtf": lambda rules: (r"{\rtf1\ansi " + "".join(rf"{rule}\par " for rule in rules) + "}").encode(),
    "a.docx": lambda rules: word_file("Rules", *rules),
    "a.xlsx": lambda rules: excel_file(Rules=[[rule] for rule in rules]),
    "a.pdf": lambda rules: pdfs.flowed(*map(pdfs.text, rules)),
}


@pytest.mark.parametrize("name", MAKERS)
@settings(max_examples=15)
@given(rules=RULES, data=st.data())
def test_a_whole_reading_is_quiet_and_a_lost_rule_or_joined_figure_is_named(name, rules, data):
    document, rule = Document(name, MAKERS[name](rules)), data.draw(st.sampled_from(rules))
    whole = reading(name, document.content)
    assert whole.unread == "" and all(any(each in block.text for block in whole.blocks) for each in rules)

    def told(instead, left_out=()):
        blocks = [replace(block, text=block.text.replace(rule, instead)) for block in whole.blocks]
        return compared_with_file(replace(whole, blocks=blocks, left_out=list(left_out)), document).unread

    assert rule[:25] in told("") and ("page 1" in told("")) == (name == "a.pdf")
    assert told("", left_out=[rule]) == ""
    number = rule.split()[2]
    assert name == "a.xlsx" or f"may be misread: “{number}17" in told(rule.replace(number, f"{number}17"))
    assert rule[:25] in told(rule.replace(f" {number} ", " "))


def test_a_footnote_mark_that_a_reader_joins_to_a_figure_is_caught():
    document = docx.Document()
    paragraph = document.add_paragraph("The meal allowance is THB 500")
    paragraph.add_run("1").font.superscript = True
    file = Document("meals.docx", saved(document))
    right = reading(file.name, file.content)
    joined = replace(right, blocks=[Block("paragraph", "The meal allowance is THB 5001")])
    assert right.unread == "" and "5001" in compared_with_file(joined, file).unread


def test_a_file_that_loses_text_is_partly_read(monkeypatch):
    read = plain.read_plain
    monkeypatch.setattr(plain, "read_plain", lambda file: replace(read(file), blocks=read(file).blocks[:1]))
    file = read_file(Entry("a.txt", (), lambda: b"Leave is 12 days.\n\nUnused leave expires in March."))
    assert file.status == "partial" and "Unused leave expires in March." in file.message and file.passages


SENTENCE = "Staff who work on a public holiday receive twelve hours of extra leave within the month."


def told_of(name, content, *texts):
    blocks = [Block("paragraph", text) for text in texts]
    return compared_with_file(Reading(blocks), Document(name, content)).unread


@pytest.mark.parametrize("name", MAKERS)
def test_joined_words_and_a_changed_order_are_named(name):
    content = MAKERS[name]([SENTENCE])
    assert told_of(name, content, "Rules", SENTENCE) == ""
    assert "spaces: “publicholidayreceive”" in told_of(name, content, "Rules", SENTENCE.replace(" holiday ", "holiday"))
    assert name == "a.pdf" or "out of order" in told_of(name, content, "Rules", SENTENCE[35:], SENTENCE[:35])


@pytest.mark.parametrize(
    ("word", "is_joined"),
    [
        ("Managersmayextendtheprobationperiod", True),
        ("Arbeitsunfaehigkeitsbescheinigung", False),
        ("hexachlorocyclohexane", False),
        ("https://example.org/managersmayextendtheprobationperiod", False),
    ],
)
def test_a_pdf_that_itself_lacks_spaces_is_named_but_a_long_word_is_not(word, is_joined):
    assert ("lost their spaces" in reading("a.pdf", pdfs.drawn([SENTENCE, word])).unread) == is_joined


def test_columns_that_are_read_across_are_named():
    left = ["Annual leave is earned by the month", "and may be taken once probation has", "come to its end at last."]
    right = [
        "Sick leave is paid from the first day",
        "but needs a note from a doctor when",
        "it lasts more than three days.",
    ]
    content = pdfs.drawn(lambda canvas: (pdfs.write(canvas, left), pdfs.write(canvas, right, 310)))
    assert told_of("a.pdf", content, *left, *right) == ""
    assert "out of order" in told_of("a.pdf", content, *map(" ".join, zip(left, right, strict=True)))


def test_a_form_with_empty_columns_is_quiet():
    rows = [["Day", "Name of the deputy", "Signed by the manager"], ["1", "", ""], ["2", "", ""]]
    form = pdfs.table(rows, extra=[("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")])
    assert reading("a.pdf", pdfs.flowed(form)).unread == ""


def test_a_filled_field_and_columns_that_are_drawn_across_are_quiet():
    def page(canvas):
        for index in range(4):
            pdfs.write(canvas, [f"sick leave is paid from day {WHO[index]} on"], 310, 680 - 14 * index)
            pdfs.write(canvas, [f"annual leave is earned by {WHO[index]} in"], 72, 680 - 14 * index)
        canvas.acroForm.textfield(value="18", x=72, y=500, height=14, width=40)

    read = reading("a.pdf", pdfs.drawn(page))
    assert read.blocks[0].text.count("annual") == 4 and read.unread == ""


def test_a_footnotes_mark_is_not_taken_for_the_number_of_a_clause():
    text = "1. Leave is booked by the whole team.[^2] Ask two weeks ahead. Cover is for the whole team.\n"
    assert reading("a.md", f"{text}1. Sick days are paid.\n\n[^2]: Or its deputy.\n".encode()).unread == ""
