import pytest

from rag.spelling import Speller

SPELLER = Speller(["Bereavement leave, vacation pay and life insurance.", "Rental cars. Retirement. Want PTOS? Wits."])


@pytest.mark.parametrize(
    ("typed", "right"),
    [("vacaton", "vacation"), ("Berevment", "bereavement"), ("laeve", "leave"), ("insurence", "insurance")],
)
def test_a_slip_becomes_the_handbooks_word(typed, right):
    correction = SPELLER.correct(f"What about {typed}?")
    assert (correction.text, correction.changes) == (f"What about {right}?", {typed: right})


@pytest.mark.parametrize(
    "query",
    ["pet", "dental", "wife", "vocation", "requirment", "whats", "my PTOX", "vacaton@example.com", "ลาป่วย", ""],
)
def test_real_words_codes_and_addresses_stay(query):
    correction = SPELLER.correct(query)
    assert (correction.text, correction.changes) == (query, {})
