"""Number words, rows and groups mean the same to all that read them."""

import pytest

from agent.checking.numbers import unknown_numbers
from agent.insights.evaluation import states
from agent.language.groups import ANY_STAFF, groups_in
from agent.language.sentences import first_cell, source_sentences, split, statements
from agent.tools.web import redact


@pytest.mark.parametrize(("words", "n"), [("twelve", 12), ("fourteen", 14), ("forty", 40), ("seventy-five", 75)])
def test_a_number_word_is_read_everywhere(words, n):
    assert not unknown_numbers(f"{n} days", [f"You get {words} days."])
    assert states(f"You get {words} days.", f"{n} days")
    assert redact(f"tax on {words} thousand") == "tax on"


@pytest.mark.parametrize(
    ("line", "pieces", "cell"),
    [
        ("Grade: A; Rule: Ask first. Then book.", 1, "Grade: A"),
        ("No. of years: 2; Rule: Ask first. Then book.", 1, "No. of years: 2"),
        ("| A | Ask first. Then book. |", 1, ""),
        ("3. Book: ask first. Bring a form; and also: a pen.", 2, ""),
        ("Ask first. Bring these: a form; and also: a pen.", 2, ""),
    ],
)
def test_a_row_stays_whole(line, pieces, cell):
    assert [sentence.text for sentence in split(line)] == source_sentences(line) == statements(line)
    assert (len(split(line)), first_cell(line)) == (pieces, cell)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Part-timers", "part_time"),
        ("พนักงานพาร์ตไทม์", "part_time"),
        ("Freelancers", "contractor"),
        ("Trainees", "intern"),
        ("Seasonal or casual workers", "temporary"),
        ("Probationary employees", "probationer"),
        ("Non-exempt staff", "non_exempt"),
    ],
)
def test_a_kind_of_staff_is_known_everywhere(text, kind):
    assert ANY_STAFF.search(text).lastgroup == kind
    assert groups_in(text).keys() & {"hours", "contract"}


@pytest.mark.parametrize("text", ["Temporary housing", "The probationary period", "Internal", "An exemption"])
def test_a_like_word_names_no_staff(text):
    assert not ANY_STAFF.search(text) and not groups_in(text)
