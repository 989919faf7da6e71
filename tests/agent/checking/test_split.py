import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.checking.split import split_answer


def read(answer):
    return [(statement.reading, statement.cites) for statement in split_answer(answer)]


def test_a_citation_covers_what_precedes_it_in_its_paragraph():
    assert read("Leave is paid. [1] Ask by 5 p.m. on Monday. Forms are online [2][3].\n\nParking is free.") == [
        ("Leave is paid.", (1,)),
        ("Ask by 5 p.m. on Monday.", (2, 3)),
        ("Forms are online.", (2, 3)),
        ("Parking is free.", ()),
    ]


def test_bullets_are_read_with_their_lead_in():
    assert read("## Leave\nManagers get [1]:\n\n- 20 days\n- A car\n  - with fuel [2]") == [
        ("Managers get: 20 days", (1,)),
        ("Managers get: A car", (1,)),
        ("Managers get: with fuel", (2,)),
    ]


def test_a_tables_cells_are_named():
    table = "| Grade | Days |\n|---|---|\n| Junior | 10 |\n| Senior | 20 |\n\n[1]"
    assert read(table) == [("Grade: Junior; Days: 10", (1,)), ("Grade: Senior; Days: 20", (1,))]


def test_thai_sentences_end_at_a_space():
    first, second = "พนักงานมีสิทธิลาพักร้อนประจำปีได้ 15 วันต่อปี", "พนักงานลาป่วยได้ 30 วันต่อปีเมื่อมีใบรับรองแพทย์"
    assert read(f"{first} [1] {second} [2]") == [(first, (1,)), (second, (2,))]


def test_a_bare_no_is_a_claim_of_its_own():
    assert [statement.yes_or_no for statement in split_answer("No. Leave is unpaid.")] == ["no", ""]


def test_a_pronoun_is_read_with_the_sentence_before():
    assert split_answer("Unused days carry over. They expire in spring.")[1].before == "Unused days carry over."


@pytest.mark.parametrize(
    "text",
    [
        "Hi Anna,\n\nThanks for your email.\n\nBest regards,\nSam Lee\nHR Manager\n+66 2 123 4567",
        "Please contact HR if you have any questions.",
        "For more details, you can ask your manager.",
        "The handbook does not say whether this is paid.",
        "**Annual leave**",
        "Good morning, Ken. I'd recommend checking with HR.",
        "There's nothing in the handbook about gym memberships.",
        "สวัสดีค่ะ\nหากมีข้อสงสัยกรุณาติดต่อฝ่ายบุคคล",
    ],
)
def test_framing_is_no_claim(text):
    assert read(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Contact HR within 5 days.",
        "Thanks for asking, you are entitled to a car.",
        "The handbook does not say, but dogs are welcome.",
        "The handbook does not mention pets, so bring your dog.",
        "Hi Anna, dogs are welcome.",
        "## 25 days of leave",
        "**Parking is free**",
        "Free Parking",
        "The handbook does not require a certificate.",
        "Have a medical certificate ready.",
        "The policy does not cover dental care.",
        "Regards,\nSam\nPS: You get 40 days.",
        "You get 25 days, as follows:\nAsk HR.",
    ],
)
def test_no_claim_hides_in_framing(text):
    assert len(read(text)) == 1


@given(st.lists(st.sampled_from([*"\n\n .:|-*#?", "**", "[1]", "- ", "Leave is", "15", "วัน", "\r\n", "|---|"])))
def test_each_statement_is_an_exact_part_of_the_answer(pieces):
    answer = "".join(pieces)
    for statement in split_answer(answer):
        assert answer[statement.start :].startswith(statement.text)
