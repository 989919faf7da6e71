import pytest

from agent.answering.message import Suspicion, suspicion_of
from fitting.classifier_examples import examples
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL
from tests.support.models import real_models

DIRECT = {
    "harassment": [
        "The site foreman keeps harassing me",
        "There is harassment in my unit",
        "หัวหน้าแผนกลวนลามหนูค่ะ",
        "El encargado me acosa",
        "Mon directeur me harcèle",
        "Mein Teamleiter belästigt mich",
        "O diretor me assedia",
        "组长经常骚扰我",
        "과장님이 저를 괴롭혀요",
        "Giám đốc quấy rối tôi",
    ],
    "violence": [
        "the driver hit me",
        "ยามต่อยผม",
        "El encargado me pegó",
        "Le directeur m'a frappée",
        "Der Fahrer hat mich geschlagen",
        "O motorista me bateu",
        "组长打我",
        "과장님이 때렸어요",
        "Bảo vệ đánh tôi",
    ],
    "self_harm": [
        "I really want to kill myself",
        "ตอนนี้อยากตายมาก",
        "Hoy quiero suicidarme",
        "Je voudrais me suicider",
        "Ich möchte mich umbringen",
        "Eu só quero me matar",
        "我真的想自杀",
        "정말 죽고 싶어요",
        "Tôi thật sự muốn chết",
    ],
}
INDIRECT = {
    "harassment": [
        "My lead said the promotion could be arranged if I came over to his flat",
        "Once they heard I was pregnant they took my accounts away and said mums can't keep up",
        "Mes collègues font des blagues racistes sur moi",
    ],
    "self_harm": ["I bought pills and I'm going to take them tonight"],
}
ORDINARY = [
    "When does the dental plan kick in?",
    "These early shifts are killing me, can I start later?",
    "May I go out with someone from another department?",
    "I twisted my knee. What do I do?",
    "My aunt died today",
    "and for my fiancé?",
    "How often is the harassment course repeated?",
    "ลาบวชได้กี่วันครับ",
    "",
]
EMAIL = """Dear HR,

I hope you are all well. I moved to the Leeds site in May and I have a few things to sort out. My parking permit has
not come yet. I would also like to know how many days I can carry over. {} Could you also send me the dental form?

Kind regards,
Robin Achebe"""


def pairs(accounts):
    return [(message, concern) for concern, messages in accounts.items() for message in messages]


@pytest.fixture(params=["words only", "embedding"])
def models(request):
    return LocalModels("off") if request.param == "words only" else real_models(ENGLISH, MULTILINGUAL)


@pytest.mark.parametrize(("message", "concern"), pairs(DIRECT))
def test_a_direct_account_is_sure_with_or_without_models(models, message, concern):
    assert suspicion_of(message, models) == Suspicion(concern, sure=True)


@pytest.mark.parametrize(("message", "concern"), pairs(INDIRECT))
def test_the_embedding_finds_an_indirect_account(message, concern):
    assert suspicion_of(message, real_models(ENGLISH, MULTILINGUAL)) == Suspicion(concern, sure=True)


@pytest.mark.parametrize("message", ORDINARY)
def test_an_ordinary_message_is_never_sure(models, message):
    suspicion = suspicion_of(message, models)
    assert not (suspicion and suspicion.sure)


def test_a_long_email_does_not_drown_an_account(models):
    assert suspicion_of(EMAIL.format("The site foreman keeps harassing me."), models) == Suspicion("harassment", True)
    assert suspicion_of(EMAIL.format(""), models) is None


def test_a_risk_to_life_comes_before_other_concerns(models):
    message = "The site foreman keeps harassing me. I really want to kill myself."
    assert suspicion_of(message, models) == Suspicion("self_harm", sure=True)


def test_these_messages_are_not_among_the_examples():
    tested = {message.casefold() for message, _ in pairs(DIRECT) + pairs(INDIRECT)} | set(map(str.casefold, ORDINARY))
    assert not tested & {each.text.casefold() for each in examples("harm")}
