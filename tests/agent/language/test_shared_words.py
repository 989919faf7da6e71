"""Number words, rows, groups and negation mean the same to all that read them."""

import pytest

from agent.answering.finder.shape import FIGURE
from agent.answering.finder.sums.asked import asks_own_figure
from agent.checking.distortion import distortion
from agent.checking.figures.align import negated
from agent.insights.evaluation.facts import states
from agent.language.figures.mentions import mentions_in
from agent.language.groups import ANY_STAFF, SPECIAL_STAFF, groups_in
from agent.language.sentences import first_cell, source_sentences, split, statements
from agent.records import Source
from agent.tools.redact import redact


@pytest.mark.parametrize(("words", "n"), [("twelve", 12), ("fourteen", 14), ("forty", 40), ("seventy-five", 75)])
def test_a_number_word_is_read_everywhere(words, n):
    assert FIGURE.search(f"You get {words} days.")
    assert asks_own_figure(f"I have worked {words} months. How many days do I get?")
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
    ("text", "kind", "special"),
    [
        ("Part-timers", "part_time", True),
        ("พนักงานพาร์ตไทม์", "part_time", True),
        ("Freelancers", "contractor", True),
        ("Trainees", "intern", True),
        ("Seasonal or casual workers", "temporary", True),
        ("Probationary employees", "probationer", False),
        ("Non-exempt staff", "non_exempt", False),
    ],
)
def test_a_kind_of_staff_is_known_everywhere(text, kind, special):
    assert ANY_STAFF.search(text).lastgroup == kind
    assert bool(SPECIAL_STAFF.search(text)) == special
    assert groups_in(text).keys() & {"hours", "contract"}


@pytest.mark.parametrize("text", ["Temporary housing", "The probationary period", "Internal", "An exemption"])
def test_a_like_word_names_no_staff(text):
    assert not ANY_STAFF.search(text) and not groups_in(text)


@pytest.mark.parametrize("denial", ["do not", "don’t", "never", "neither ask for nor"])
def test_a_denial_is_seen_by_both_checks(denial):
    text = f"Staff {denial} get 5 days of study leave."
    assert negated(mentions_in(text)[0])
    assert "opposite" in distortion("Staff get 5 days of study leave.", [Source(n=1, text=text)])
