import pytest

from rag.spelling import Speller

SPELLER = Speller(["Bereavement leave, vacation pay and life insurance.", "Rental cars. Retirement. Want PTOS? Wits."])
CLOSE = Speller(["About the wiki: about sick pay, and its amount."])


@pytest.mark.parametrize(
    ("typed", "right"),
    [("vacaton", "vacation"), ("Berevment", "bereavement"), ("laeve", "leave"), ("insurence", "insurance")],
)
def test_a_slip_becomes_the_handbooks_word(typed, right):
    correction = SPELLER.correct(f"What about {typed}?")
    assert (correction.text, correction.changes) == (f"What about {right}?", {typed: right})


@pytest.mark.parametrize(
    "query",
    ["pet", "dental", "wife", "vocation", "hsa", "whats", "my PTOX", "vacaton@example.com", "ลาป่วย", ""],
)
def test_real_words_codes_and_addresses_stay(query):
    correction = SPELLER.correct(query)
    assert (correction.text, correction.changes) == (query, {})


@pytest.mark.parametrize(("typed", "right"), [("amout", "amount"), ("sik", "sick"), ("wifi", "wifi"), ("wiky", "wiki")])
def test_a_short_word_is_changed_only_by_a_likely_slip(typed, right):
    assert CLOSE.correct(typed).text == right


@pytest.mark.parametrize(("typed", "right"), [("requirment", "requirement"), ("paternty", "paternity")])
def test_a_long_word_that_the_handbook_lacks_becomes_the_english_word(typed, right):
    assert SPELLER.correct(typed).text == right
