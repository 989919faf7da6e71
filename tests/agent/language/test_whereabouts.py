import pytest

from agent.language.labels import Mentions, covers, label_key, mentions, spellings

LABELS = ["Leeds office", "New York", "York office", "US staff", "Interns", "Managers", "สาขาภูเก็ต", "R&D (east)"]


@pytest.mark.parametrize(
    ("message", "label"),
    [
        ("I work out of the Leeds office. Is there a canteen?", "Leeds office"),
        ("i’m leeds based, how much leave", "Leeds office"),
        ("Leeds office here - can I bring my dog?", "Leeds office"),
        ("As a Leeds employee, do I get a bus pass?", "Leeds office"),
        ("I'm a designer in New York. What is my notice?", "New York"),
        ("We moved from York to Leeds. Do we keep our days?", "Leeds office"),
        ("My colleague in York gets vouchers. I am in Leeds, do I?", "Leeds office"),
        ("I am in the us. Is there a gym?", "US staff"),
        ("I am an intern. Is there a gym?", "Interns"),
        ("ฉันทำงานที่ภูเก็ต ลาได้กี่วัน", "สาขาภูเก็ต"),
        ("I work in R&D (east). Is there a gym?", "R&D (east)"),
    ],
)
def test_the_writer_says_where_they_are(message, label):
    assert mentions(message, LABELS).own == [label]


@pytest.mark.parametrize("message", ["I'm not in Leeds.", "I don't work at Leeds.", "I used to work in Leeds."])
def test_the_writer_says_where_they_are_not(message):
    assert mentions(message, LABELS) == Mentions(denied=["Leeds office"])


@pytest.mark.parametrize("message", ["Is there a gym in leeds?", "Can I work in Leeds?", "I have a meeting in Leeds."])
def test_an_office_is_only_spoken_of(message):
    assert mentions(message, LABELS) == Mentions(asked_about=["Leeds office"])


@pytest.mark.parametrize(
    "message", ["I am flying to Leeds.", "Can you tell us?", "Must my manager agree?", "I am in Yorkshire.", ""]
)
def test_no_label_is_meant(message):
    assert mentions(message, LABELS) == Mentions()


def test_labels_ignore_case_and_spacing():
    assert label_key(" New  york") == label_key("NEWYORK")
    assert set(spellings(["new york", "NEW YORK", "New  York", "All staff"]).values()) == {"New York", ""}
    assert covers("Leeds, York", "york") and not covers("New York", "York")
