from datetime import date

import pytest

from agent.errors import InputError
from agent.insights.evaluation import SAMPLE_QUESTIONS, ListedQuestion, read_cases, states
from tests.support.office import saved, workbook

THAI = [ListedQuestion("ลาป่วยได้กี่วัน", [["30 วัน", "30 days"]]), ListedQuestion("Is parking free?", [])]
CLEAN = "question,expected\nลาป่วยได้กี่วัน,30 วัน | 30 days\nIs parking free?,\n"


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp874")),
        *(CLEAN.replace(",", delimiter).encode() for delimiter in (";", "\t", ", ")),
        f"```csv\n{CLEAN}```".replace(" ", "\xa0").encode(),
        f"Our list, 2026\n\n{CLEAN},\n\n".replace("\n", "\r\n").encode(),
        CLEAN.replace("question,expected", "คำถาม,คำตอบที่คาดหวัง").encode("cp874"),
        "No.;Expected answer; Question \n1;30 วัน|30 days;ลาป่วยได้กี่วัน\n2;N/A;Is parking free?".encode(),
        '{"question": "ลาป่วยได้กี่วัน", "answer_any": [["30 วัน", "30 days"]]}\n\n'
        '{"question": "Is parking free?", "expected": null}'.encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(content):
    assert read_cases("list", content) == THAI


def test_western_windows_text_is_not_taken_for_thai():
    content = "question,expected\nWhat’s Zoë’s café budget?,€5 && a day".encode("cp1252")
    assert read_cases("list", content) == [ListedQuestion("What’s Zoë’s café budget?", [["€5"], ["a day"]])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No header"),
        (b"question,expected\n", "no questions"),
        (b"question,expected\nBudget?,20,000 baht", "Row 2: It has more cells"),
        (b'question,expected\n"Budget?,5\nLeave?,6', "Row 2: It has a stray quotation mark"),
        (b"question,expected\nLeave?,5\n,6", "Row 3: The question is empty"),
        (b'{"question": "Leave?"}', 'Line 1: It needs a "question" and an "expected"'),
        (b'{"question": "Leave?", "expected": true}', "must be a text"),
        (b"PK\x03\x04", "damaged"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_cases("list", content)


@pytest.mark.parametrize(
    ("answer", "fact", "stated"),
    [
        ("You get 15 days.", "5 days", False),
        ("You get 7.5 days.", "5 days", False),
        ("Twenty-five days.", "5 days", False),
        ("It is 1,500 baht.", "500 baht", False),
        ("It is unpaid.", "paid", False),
        ("See the rule [5].", "5", False),
        ("ลาได้15วัน", "5 วัน", False),
        ("ลาได้๑๕วันต่อปี", "15 วัน", True),
        ("Fifteen (15) days [1].", "15 Days", True),
        ("Ten per cent of $40.00", "10% of $40", True),
        ("It is 40 days.", "$40", False),
        ("See 4.2.1", "4.2", False),
        ("A **5-day** break", "five days", True),
        ("20,000 baht from 08:30", "20000 baht from 8:30", True),
    ],
)
def test_a_fact_matches_whole_words_and_numbers(answer, fact, stated):
    assert states(answer, fact) == stated


def test_the_sample_list_has_both_kinds_of_question():
    assert {bool(case.facts) for case in read_cases("sample", SAMPLE_QUESTIONS.read_bytes())} == {True, False}


def test_a_row_may_give_its_office_and_day():
    [case] = read_cases("list", b"question,expected,Applies to,as_of\nLeave?,5,Lyon,2024-02-29")
    assert (case.label, str(case.as_of)) == ("Lyon", "2024-02-29")
    with pytest.raises(InputError, match=r"Line 1: .* year in full"):
        read_cases("list", b'{"question": "Leave?", "expected": "5", "as_of": "3/4/24"}')


@pytest.mark.parametrize("day", ["1 March 2026", "Mar 1, 2026", "2026/03/01 00:00:00", "March 2026", "1 มี.ค. 2569"])
def test_a_day_is_written_as_for_an_import_of_approved_answers(day):
    for text in (
        f'question,expected,as of\nLeave?,5,"{day}"',
        f'{{"question": "A?", "expected": "5", "as_of": "{day}"}}',
    ):
        assert [case.as_of for case in read_cases("list", text.encode())] == [date(2026, 3, 1)]


@pytest.mark.parametrize(
    ("day", "cause"),
    [("03/04/2026", "ambiguous"), ("1 May 2026 - 3 May 2026", "a period"), ("soon", "not a full date")],
)
def test_an_unclear_day_is_refused_by_its_line(day, cause):
    with pytest.raises(InputError, match=f"Row 2: .*{cause}"):
        read_cases("list", f"question,expected,as_of\nLeave?,5,{day}".encode())


def test_a_workbook_gives_a_day_by_its_value_and_leaves_out_hidden_rows():
    rows = [["Our list"], ["Question", "Expected", "As of"], ["Leave?", 5, date(2026, 3, 4)], ["A draft?", "#REF!"]]
    book = workbook(Tests=rows)
    book["Tests"]["C3"].number_format = "dd/mm/yyyy"
    with pytest.raises(InputError, match=r"Row 4 of “Tests”: .*#REF!"):
        read_cases("list", saved(book))
    book["Tests"].row_dimensions[4].hidden = True
    assert read_cases("list", saved(book)) == [ListedQuestion("Leave?", [["5"]], as_of=date(2026, 3, 4))]


def test_one_plain_day_shows_the_order_of_the_others():
    cases = read_cases("list", b"question,expected,as_of\nLeave?,5,03/04/2026\nPay?,6,25/12/2026")
    assert [case.as_of for case in cases] == [date(2026, 4, 3), date(2026, 12, 25)]
