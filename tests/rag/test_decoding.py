import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rag.decoding import WINDOWS, decode
from rag.documents import UnreadableDocument
from rag.readers.text import file_text

SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")) | st.text("|-=#'![+ \n£€✓→é่中1a")
SENTENCES = {
    "cp1252": ["Zoë’s café pays £5 a day.", "Les congés payés sont de 25 jours.", "Ask first – it’s the rule."],
    "cp874": ["พนักงานมีสิทธิลาป่วยได้ปีละ 30 วัน", "ต้องแจ้งหัวหน้างานล่วงหน้าอย่างน้อยสามวัน"],
    "gb18030": ["员工每年享有十天年假。", "请提前三天向经理提出申请。"],
    "cp949": ["직원은 매년 15일의 연차 휴가를 받습니다.", "휴가는 사흘 전에 신청해야 합니다."],
}


@SEEDED
@given(TEXTS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
@example("", "utf-8")
@example("£", "utf-8")
@example("KEY=5!['t+E\n", "utf-8")
def test_any_unicode_text_is_read_as_written(text, encoding):
    assert decode(text.encode(encoding)) == text


@SEEDED
@given(st.data(), st.sampled_from(WINDOWS))
def test_a_document_reads_the_same_however_it_was_saved(data, code_page):
    text = "\n".join(data.draw(st.lists(st.sampled_from(SENTENCES[code_page]), min_size=3, max_size=30)))
    for encoding in (code_page, "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        assert file_text(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["Pay goes to your Acme® card each month.", "Café pages say charset=windows-1252."])
def test_neither_a_symbol_nor_a_mention_of_an_encoding_hides_utf8(text):
    assert file_text(text.encode()) == text


def test_padding_at_the_end_is_dropped():
    assert file_text(b"Leave\n\x1a\0\0") == "Leave\n"


def test_a_null_character_is_refused_by_its_line():
    with pytest.raises(UnreadableDocument, match="Line 2 holds a character"):
        file_text(b"You get 25 days of leave.\nUnused leave\0 is not paid out.\n")


@pytest.mark.parametrize("read", [decode, file_text])
def test_other_bytes_are_refused_with_the_fix(read):
    with pytest.raises(UnreadableDocument, match="Save it again as UTF-8"):
        read(bytes(range(256)))
