import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.checking.statements import Statement, statements_in


def read(answer):
    return [(statement.in_full, statement.cites) for statement in statements_in(answer)]


def test_a_citation_covers_what_precedes_it_in_its_paragraph():
    assert read("Leave is paid. [1] Ask by 5 p.m. on Monday. Forms are online [2][3].\n\nParking is free.") == [
        ("Leave is paid.", (1,)),
        ("Ask by 5 p.m. on Monday.", (2, 3)),
        ("Forms are online.", (2, 3)),
        ("Parking is free.", ()),
    ]


def test_items_are_read_with_their_lead_in_and_its_citation():
    assert read("Managers get [1]:\n\n- 20 days\n- A car [2]")[1:] == [
        ("Managers get: 20 days", (1,)),
        ("Managers get: A car", (2,)),
    ]


def test_a_tables_cells_are_named():
    table = "| Grade | Days |\n|---|---|\n| Junior | 10 |\n| Senior | 20 [1] |"
    assert read(table)[1:] == [("Grade: Junior; Days: 10", (1,)), ("Grade: Senior; Days: 20", (1,))]


def test_thai_sentences_end_at_a_space():
    first, second = "พนักงานมีสิทธิลาพักร้อนประจำปีได้ 15 วันต่อปี", "พนักงานลาป่วยได้ 30 วันต่อปีเมื่อมีใบรับรองแพทย์"
    assert read(f"{first} [1] {second} [2]") == [(first, (1,)), (second, (2,))]


def test_headings_and_courtesy_are_kept_for_the_judge_and_ruled_lines_are_not():
    assert [text for text, _ in read("## 25 days\n\n---\n\nYes. **Thanks.**")] == ["25 days", "Yes.", "Thanks."]


@pytest.mark.parametrize(
    "clauses",
    [
        ["Thanks for your note,", "travel is 1,500 baht;", "ask us by 17:30."],
        ["Hours are Monday to Friday, 09:00-17:30."],
        ["Hi Ann, dogs are welcome."],
    ],
)
def test_clauses_end_at_punctuation_and_are_never_short_fragments(clauses):
    assert Statement(" ".join(clauses)).clauses == clauses


@given(st.lists(st.sampled_from([*"\n\n .,:|-*#?", "**", "[1]", "- ", "Leave is", "15", "วัน", "\r\n", "|---|"])))
def test_each_statement_is_an_exact_part_of_the_answer_and_its_clauses_lose_nothing(pieces):
    answer = "".join(pieces)
    for statement in statements_in(answer):
        assert answer[statement.start :].startswith(statement.text)
        assert " ".join(statement.clauses) == statement.words
