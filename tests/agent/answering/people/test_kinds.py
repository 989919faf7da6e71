from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.answering.people.kinds import kind_of
from agent.answering.people.labeller import pieces
from agent.answering.people.message import read_message
from agent.answering.topics import topics
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL
from tests.support.models import real_models

OFF = LocalModels("off")


class Watched(LocalModels):
    def __init__(self):
        super().__init__("off")
        self.wanted = set()

    def get(self, model):
        self.wanted.add(model)


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Helloooo 👋", "greeting"),
        ("Hola, buenos días", "greeting"),
        ("cheers for that", "thanks"),
        ("โอเคค่ะ ขอบคุณนะคะ", "thanks"),
        ("see you soon", "goodbye"),
        ("are you a real human", "help"),
        ("how many vacation days have I got left?", "balance"),
        ("what's the status of my vacation request", "record"),
        ("draft a memo to all employees on gifts and insider trading", "report"),
        ("List all the allowances and explain each", "listing"),
        ("Hi, parking?", "question"),
        ("thanks, and for interns?", "question"),
        ("work", "question"),
        ("Do I lose my unused vacation in January?", "question"),
        ("Is there a guide for new managers?", "question"),
    ],
)
def test_the_wording_alone_tells_the_kind(message, kind):
    assert kind_of(message) == kind


@pytest.mark.parametrize(
    ("question", "rule"),
    [
        ("How much sick leave have I used so far this year?", "How many days of sick leave do employees get?"),
        ("do i have any holiday left", "How many days of annual leave do employees get?"),
        ("วันลาป่วยของผมเหลือเท่าไหร่", "ลาป่วยได้ปีละกี่วัน"),
        ("How much of my learning budget is left?", "learning budget"),
    ],
)
def test_a_record_question_becomes_the_rule_behind_it(question, rule):
    intent = read_message(question, [], OFF)
    assert (intent.own_record, intent.rewording) == (True, rule)


@pytest.mark.parametrize(
    "question", ["I used 12 days, how many are left?", "What is my leave balance, and who approves leave?"]
)
def test_own_figures_and_second_questions_are_not_reworded_away(question):
    assert read_message(question, [], OFF).rewording == question


def test_meaning_finds_a_record_question_in_another_language():
    assert kind_of("¿Cuántos días libres me quedan?", real_models(MULTILINGUAL)) == "balance"


@pytest.mark.parametrize(("message", "wanted"), [("ขอบคุณค่ะ", set()), ("Hi", set()), ("Is lunch paid?", {ENGLISH})])
def test_no_model_is_waited_for_that_search_would_not_need(message, wanted):
    models = Watched()
    read_message(message, [], models)
    assert models.wanted == wanted


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"'’-,.?\n\r ßİ#|👋", "and ", "how ", "leave", "ทํา", "และ", "http://a.b/c"])).map("".join)
)
def test_any_text_is_read_and_its_topics_are_its_own_words(text):
    found = pieces(text)
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert all(topic.casefold() in " ".join(text.split()).casefold() for topic in topics(text))
    assert read_message(text, [], OFF).concern is None
