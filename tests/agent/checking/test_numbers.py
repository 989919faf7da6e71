import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.checking.numbers import numerals, rounded, unknown_numbers, with_each_blanked, without_numerals

THAI_DIGITS = str.maketrans("0123456789", "๐๑๒๓๔๕๖๗๘๙")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("€0.17 per km", "0,17€/km"),
        ("1,500.50 euros", "1.500,50 €"),
        ("1500 euros", "1 500 €"),
        ("CHF 12,000", "CHF 12'000"),
        ("until 5:30 pm", "08:30–17:30"),
        ("from 8.30", "08:30–17:30"),
        ("by 5 pm", "by 17:00"),
        ("à 9h30", "at 09:30"),
        ("15 days", "fifteen days"),
        ("5 days", "Tienes cinco días de permiso cada año."),
        ("1,000,000 baht", "1 million baht"),
        ("$2k", "$2,000"),
        ("15 days", "ลาได้ ๑๕ วัน"),
        ("ลาได้ ๑๕ วัน", "15 days"),
        ("ปี 2570", "in 2027"),
        ("by 31.03.2027", "by 31 March 2027"),
        ("See https://example.com/forms/77", "Forms are online."),
    ],
)
def test_a_value_is_known_however_it_is_written(claim, source):
    assert unknown_numbers(claim, [source]) == []


@pytest.mark.parametrize(
    ("claim", "source", "unknown"),
    [
        ("09:00-17:30", "08:30–17:30", "09:00"),
        ("30 days", "from 08:30", "30"),
        ("5 days", "15 days", "5"),
        ("5 days", "7.5 days", "5"),
        ("500 baht", "1,500 baht", "500"),
        ("€17 per km", "0,17€/km", "17"),
        ("ลาได้ ๒๕ วัน", "15 days", "25"),
        ("77 days", "https://example.com/forms/77", "77"),
    ],
)
def test_part_of_another_number_does_not_vouch(claim, source, unknown):
    assert unknown_numbers(claim, [source]) == [unknown]


def spellings(cents):
    english = f"{cents // 100:,}.{cents % 100:02}"
    german = english.translate(str.maketrans(",.", ".,"))
    return [english, german, english.replace(",", ""), german.replace(".", "\u202f"), english.translate(THAI_DIGITS)]


@given(st.integers(10_000, 10**10), st.integers(0, 4), st.integers(0, 4))
def test_an_amount_matches_itself_in_any_locale_and_not_its_neighbour(cents, one, other):
    source = [f"It costs {spellings(cents)[one]} in all."]
    assert not unknown_numbers(spellings(cents)[other], source)
    assert unknown_numbers(spellings(cents + 1)[other], source)


@given(st.text(st.sampled_from([*"0123456789.,:h' ๕", "\u00a0"]), max_size=30))
def test_any_text_vouches_for_its_own_numbers(text):
    assert unknown_numbers(text, [text]) == []


def test_numerals_are_listed_blanked_and_removed_whole():
    text = "1,500 by 17:30"
    assert numerals(f"{text} or 1,500") == ["1,500", "17:30"]
    assert with_each_blanked(text, "_") == [("1,500", "_ by 17:30"), ("17:30", "1,500 by _")]
    assert without_numerals(text) == " by "


def test_a_sum_s_result_may_be_rounded_but_not_changed():
    assert unknown_numbers("about 12.5 days, or 12, but not 13 or 12.4", [rounded("12.498")]) == ["13", "12.4"]
