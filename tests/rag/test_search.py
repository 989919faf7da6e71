import threading

import pytest

from agent.handbook.corpus import Corpus
from agent.tools.handbook import HandbookTools
from rag.documents import Passage
from rag.models import LocalModels
from rag.models.catalogue import JUDGE, MULTILINGUAL, RERANKER, SEARCH
from rag.progress import Progress, Task
from tests.support.handbooks import handbook_in, handbook_of
from tests.support.models import LetterEmbedder, real_models

RULES = {
    "en": ["Staff may take 30 sick days a year.", "Salaries are paid on the 25th.", "Smoking is banned in the office."],
    "th": ["พนักงานมีสิทธิลาป่วยได้ปีละ 30 วัน", "บริษัทจ่ายเงินเดือนทุกวันที่ 25", "ห้ามสูบบุหรี่ในสำนักงาน"],
    "zh": ["员工每年可以请三十天病假。", "公司每月25日发工资。", "办公室内禁止吸烟。"],
    "ko": [
        "직원은 매년 30일의 병가를 쓸 수 있습니다.",
        "급여는 매월 25일에 지급됩니다.",
        "사무실에서는 흡연이 금지됩니다.",
    ],
    "vi": ["Nhân viên được nghỉ ốm 30 ngày mỗi năm.", "Lương được trả vào ngày 25.", "Cấm hút thuốc trong văn phòng."],
}
QUESTIONS = {
    "en": ["How long can I be off when ill?", "When do I get my wages?", "Can I have a cigarette at work?"],
    "th": ["ลาป่วยได้กี่วัน", "เงินเดือนออกวันไหน", "สูบบุหรี่ที่ทำงานได้ไหม"],
    "zh": ["病假有几天？", "什么时候发工资？", "可以在办公室抽烟吗？"],
    "ko": ["아프면 며칠 쉴 수 있나요?", "월급은 언제 받나요?", "사무실에서 담배를 피워도 되나요?"],
    "vi": ["Tôi được nghỉ ốm bao nhiêu ngày?", "Khi nào tôi nhận lương?", "Tôi có được hút thuốc không?"],
}
OTHERS = ["th", "zh", "ko", "vi"]


def searching(texts, models):
    return Corpus([Passage("rules.md", "", text) for text in texts], models)


class HeldModels(LocalModels):
    """Embedders that are half downloaded until `arrive` is set. There is no reranker."""

    def __init__(self, wait):
        super().__init__("small", wait)
        self.arrive, self.started, self.tasks = threading.Event(), threading.Event(), {}

    def task(self, model):
        return self.tasks.setdefault(model, Task(self._download))

    def loaded(self, model):
        return self.get(model)  # none is on disk

    def reranker(self):
        return None

    def _download(self, report):
        report(Progress("Downloading: 67 of 134 MB.", 0.5))
        self.started.set()
        assert self.arrive.wait(30)
        return LetterEmbedder()


@pytest.mark.parametrize(
    ("asked", "written"), [("en", "en"), *(("en", x) for x in OTHERS), *((x, "en") for x in OTHERS)]
)
def test_a_question_finds_its_clause_in_other_words_or_another_language(asked, written):
    search = searching(RULES[written], real_models(SEARCH, RERANKER, MULTILINGUAL))
    assert [search.find(question).hits[0].passage.text for question in QUESTIONS[asked]] == RULES[written]


@pytest.mark.parametrize("asked", ["en", "th"])
def test_a_mixed_folder_is_searched_as_one(asked):
    rules = [RULES["en"][0], RULES["th"][1], RULES["zh"][2]]
    rest = ["Laptops are replaced every three years.", "Visitors sign in at reception.", "ที่จอดรถอยู่ชั้นใต้ดิน"]
    search = searching(rules + rest, real_models(SEARCH, RERANKER, MULTILINGUAL))
    assert [search.find(question).hits[0].passage.text for question in QUESTIONS[asked]] == rules


def test_the_signals_add_up_to_the_score():
    handbook = handbook_in(models=real_models())
    hits = handbook.search("My wife is expecting. What time off is there?", top=30)
    assert set(hits[0].signals) == {"words", "heading", "phrases", "meaning", "reranker"}
    assert [hit.score for hit in hits] == pytest.approx([sum(hit.signals.values()) for hit in hits], abs=1e-5)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert 0 < hits[0].cosine < 1 and hits[0].relevance is not None
    assert handbook.search("time off", rerank=False)[0].relevance is None


@pytest.mark.parametrize(
    ("texts", "question", "fetched"),
    [
        (RULES["en"], "sick", {SEARCH}),
        (RULES["en"] * 10 + RULES["th"][:1], "sick", {SEARCH}),
        (RULES["en"] + RULES["th"], "sick", {SEARCH, MULTILINGUAL}),
        (RULES["th"], "sick", {MULTILINGUAL}),
        (RULES["en"], "ลาป่วย", {MULTILINGUAL}),
    ],
)
def test_a_model_is_fetched_only_when_needed(texts, question, fetched):
    models = HeldModels(wait=True)
    models.arrive.set()
    assert searching(texts, models).find(question).by_meaning
    assert set(models.tasks) == fetched


@pytest.mark.parametrize(("language", "is_fetched"), [("en", True), ("th", False)])
def test_the_judge_is_fetched_ahead_only_for_a_handbook_that_it_can_read(language, is_fetched):
    models = HeldModels(wait=True)
    models.arrive.set()
    handbook_of([Passage("rules.md", "", text) for text in RULES[language]], models).warm_up()
    assert (JUDGE in models.tasks) == is_fetched


def test_without_waiting_search_works_on_words_and_says_so_until_the_model_arrives():
    models = HeldModels(wait=False)
    handbook = handbook_in(models=models)
    assert HandbookTools(handbook, []).search("sick leave").summary.endswith("Sick leave (searched by words only)")
    assert models.started.wait(30)
    status = handbook.corpus.status()
    assert (status.ready, status.by_meaning, status.fraction) == (False, False, 0.5)
    assert status.message == "Downloading: 67 of 134 MB. Until then, search matches words only."
    models.arrive.set()
    models.wait = True
    assert "words only" not in HandbookTools(handbook, []).search("sick leave").summary
    status = handbook.corpus.status()
    assert (status.ready, status.by_meaning, status.message) == (True, True, "")


def test_without_its_model_search_stays_on_words_and_says_why(tmp_path):
    handbook = handbook_in(models=LocalModels(str(tmp_path)))
    assert handbook.search("sick leave")[0].passage.heading == "Leave > Sick leave"
    status = handbook.corpus.status()
    assert status.ready and not status.by_meaning
    assert "words only" in status.message and f"{tmp_path / SEARCH.hub_name} is missing" in status.message


def test_the_summary_says_what_was_corrected():
    assert "read “matrenity” as “maternity”" in HandbookTools(handbook_in(), []).search("matrenity leave").summary


def test_only_allowed_passages_are_returned():
    found = handbook_in().corpus.find("days", top=50, allow=lambda passage: passage.file != "leave.md")
    assert found.hits and all(hit.passage.file != "leave.md" for hit in found.hits)
