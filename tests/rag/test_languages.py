import unicodedata

import pytest
from rank_bm25 import BM25Plus

from rag.language import is_english, language_of
from rag.tokens import sentences, terms, words

THAI = ["พนักงานมีสิทธิลาพักร้อนได้ปีละ 10 วัน", "พนักงานมีสิทธิลาป่วยได้ปีละ 30 วัน", "บริษัทจ่ายเงินเดือนทุกสิ้นเดือน"]
CHINESE = ["员工每年享有三十天病假", "员工每年享有十天年假", "工资在每月最后一天发放"]
KOREAN = [
    "급여는 매월 25일에 지급됩니다",
    "직원은 매년 15일의 연차를 사용합니다",
    "병가를 신청하려면 진단서가 필요합니다",
]
VIETNAMESE = ["Nhân viên được nghỉ phép 12 ngày", "Công ty bán cổ phần", "Mỗi người có một bàn riêng"]


@pytest.mark.parametrize(
    ("texts", "query", "first"),
    [
        (THAI, "ลาป่วยได้กี่วัน", 1),
        (CHINESE, "年假有几天", 1),
        (CHINESE, "病假有几天", 0),
        (KOREAN, "연차는 며칠인가요?", 1),
        (KOREAN, "병가 신청은 어떻게 하나요?", 2),
        (VIETNAMESE[::-1], "duoc nghi phep bao nhieu ngay", 2),
        (VIETNAMESE, "bàn ở đâu", 2),
        (VIETNAMESE[::-1], "có được bán không", 1),
    ],
)
def test_words_alone_rank_the_clause_first(texts, query, first):
    scores = BM25Plus([terms(text) for text in texts], delta=0).get_scores(terms(query))
    assert all(scores[first] > score for i, score in enumerate(scores) if i != first)


@pytest.mark.parametrize("text", ["ค่าน้ำมันสำหรับการทำงาน", "연차를 사용합니다", "nghỉ phép được trả lương"])
@pytest.mark.parametrize("form", ["NFD", "NFKC", "NFKD"])
def test_every_unicode_form_gives_the_same_terms(text, form):
    assert terms(unicodedata.normalize(form, text)) == terms(text) != []


def test_scripts_and_numbers_come_apart():
    assert words("ทำOTได้2วัน") == ["ทำ", "OT", "ได้", "2", "วัน"]
    assert terms("๓๐ วัน") == terms("30 วัน")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Can Zoë claim a café lunch?", "en"),
        ("Does Nguyễn approve my leave?", "en"),
        ("123 * 456", "en"),
        ("How many days off do we get for สงกรานต์ this year?", "en"),
        ("work from home ได้กี่วัน", "th"),
        ("年假有几天", "zh"),
        ("연차는 며칠인가요?", "ko"),
        ("Nghỉ phép", "vi"),
        ("toi duoc nghi bao nhieu ngay", "vi"),
        ("pto?", "en"),
        ("core hours", "en"),
        ("per diem rates", "en"),
        ("pension contribution percent", "en"),
        ("matrnity leav", "en"),
        ("Can José García take leave?", "en"),
        ("cuantos dias de vacaciones tengo", "es"),
        ("¿Hay seguro para mascotas?", "es"),
        ("Puis-je télétravailler ?", "fr"),
        ("Was ist mit Überstunden am Sonntag?", "de"),
        ("posso trabalhar de casa", "pt"),
        ("有給休暇は何日ですか", "other"),
        ("Сколько дней отпуска?", "other"),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language
    assert is_english(text) == (language == "en")


def test_a_thai_sentence_keeps_its_numbers_latin_words_and_conditions():
    first = "พนักงานมีสิทธิลาป่วยได้ปีละ 30 วันทำงาน โดยต้องแจ้ง HR ก่อนเวลา 9.00 น. ของวันนั้น ๆ ทุกครั้ง"
    second = "บริษัทจ่ายเงินเดือนทุกวันทำการสุดท้ายของเดือน"
    assert sentences(f"{first} {second}") == [first, second]
