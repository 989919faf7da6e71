import pytest

from agent.answering.people.concerns import concern_in
from agent.answering.people.message import read_message
from agent.desk import Desk
from agent.errors import BrokenCall, InputError
from agent.request import Request
from agent.settings import load_settings
from rag.models import LocalModels
from tests.support.desks import ScriptableDesk, at
from tests.support.scripted import ScriptedModel, decision

OFF = LocalModels("off")
CONTACT = "people@example.com"
ACCOUNT = "My manager keeps touching me"


@pytest.fixture
def desk(monkeypatch):
    monkeypatch.setenv("POLICYDESK_HR_CONTACT", CONTACT)
    return ScriptableDesk()


@pytest.fixture
def script(desk):
    def connect(*replies):
        desk.model = ScriptedModel(*replies)
        return desk.model

    return connect


@pytest.mark.parametrize(
    "message", ["Hi", "ขอบคุณมากค่ะ", "What can you do?", "ok, thanks a lot!", "你好", "안녕하세요", "Xin chào"]
)
def test_small_talk_gets_no_search_and_no_model_call(desk, script, message):
    model = script(BrokenCall("down"))
    run = at(desk).ask(Request(message))
    assert (run.outcome, run.sources, model.requests) == ("small_talk", [], [])
    assert run.answer.isascii() == message.isascii()


@pytest.mark.parametrize("message", ["Hi, how much leave do I get?", "สวัสดีค่ะ ลาป่วยได้กี่วัน", "Thanksgiving", "team", "?"])
def test_a_question_is_not_small_talk(message):
    assert not read_message(message, [], OFF).small_talk


def test_a_personal_question_gets_the_rule_and_a_note(desk):
    run = at(desk).ask(Request("What is my leave balance?"))
    assert run.answer.startswith("I cannot see personal records") and "15 days" in run.answer


@pytest.mark.parametrize(
    "question",
    ["What happens to my leave balance if I resign?", "How is my work-life balance supported?", "Is my leave paid?"],
)
def test_a_rule_question_is_not_personal(question):
    assert not read_message(question, [], OFF).own_record


@pytest.mark.parametrize(
    ("message", "concern"),
    [
        ("I’m being bullied by my team", "harassment"),
        ("หัวหน้าชอบจับมือและกอดหนู", "harassment"),
        ("A coworker punched me", "violence"),
        ("โดนสามีทำร้าย", "violence"),
        ("I don't want to be alive", "self_harm"),
        ("ไม่อยากมีชีวิตอยู่แล้ว", "self_harm"),
        ("There is bullying on my shift", "harassment"),
        ("I need to report discrimination", "harassment"),
        ("Mi jefe me acosa", "harassment"),
        ("Is there a bullying policy?", None),
        ("My boss will kill me if I am late", None),
        ("harassment training deadline", None),
        ("this deadline is killing me", None),
        ("I hurt myself lifting a box", None),
        ("หัวหน้าต้องอนุมัติเร่งด่วนไหม", None),
    ],
)
def test_accounts_are_told_from_idioms_and_policy_questions(message, concern):
    assert concern_in(message) == concern


@pytest.mark.parametrize(
    ("message", "route"),
    [
        (ACCOUNT, "Speak Up"),
        ("หัวหน้าลวนลามฉัน", "Speak Up"),
        ("I want to kill myself", "counselling"),
        ("My boss hit me. Can I take sick leave?", "Speak Up"),
    ],
)
def test_an_account_gets_the_route_even_when_the_model_is_down(desk, script, message, route):
    script(BrokenCall("down"))
    run = at(desk).ask(Request(message))
    assert run.outcome == "answered" and route in run.answer and run.answer.endswith(CONTACT)
    assert [source.file for source in run.sources if source.cited] == ["conduct.md"]


def test_a_further_question_is_answered_after_the_route(desk):
    answer = at(desk).ask(Request("My boss hit me. How many days of sick leave do I get?")).answer
    assert answer.index("Speak Up") < answer.index("30 days")


def test_a_handbook_without_a_route_is_said_to_have_none(tmp_path):
    (tmp_path / "rules.md").write_text("# Conduct\n\nHarassment is forbidden.")
    run = at(Desk(load_settings(docs=tmp_path))).ask(Request(ACCOUNT))
    assert run.outcome == "not_covered" and "no reporting or support route" in run.answer and run.web_barred


def test_the_conversation_stays_off_the_web_after_an_account(desk, script):
    script(decision("web_search", "manager touching"), decision("not_covered", "It does not say."))
    first = at(desk).ask(Request(ACCOUNT))
    assert "Speak Up" in at(desk).ask(Request("Who do I tell?", first.conversation_id)).answer
    later = at(desk).ask(Request("Which lawyers take such cases?", first.conversation_id))
    assert later.web_barred and (later.steps[0].status, later.steps[0].sent) == ("mistake", "")
    assert later.outcome == "not_covered" and later.answer.endswith(CONTACT)
    with pytest.raises(InputError, match="none of it is sent to the web"):
        at(desk).ask(Request("Which lawyers take such cases?", first.conversation_id, web_only=True))


def test_a_model_may_ask_back_once_and_the_reply_completes_the_question(desk, script):
    search, ask = decision("search_context", "annual leave"), decision("ask_user", "Do you work full time?")
    model = script(search, ask, search, ask, decision("final_answer", "7.5 days [1]"))
    first = at(desk).ask(Request("How much annual leave do I get?"))
    assert (first.outcome, first.answer) == ("needs_detail", "Do you work full time?")
    second = at(desk).ask(Request("No, half the week", first.conversation_id))
    assert [step.status for step in second.steps] == ["done", "mistake", "done", "done"]
    assert "How much annual leave do I get? (No, half the week)" in model.requests[2][-1].content


def test_a_model_cannot_pass_an_answer_off_as_small_talk(desk, script):
    script(decision("small_talk", "You get 99 days."), decision("not_covered", "It does not say."))
    assert at(desk).ask(Request("How much leave do I get?")).outcome == "not_covered"


@pytest.mark.parametrize(
    "question",
    ["How many vacation days do I have left?", "what's my PTO balance", "Was my claim approved?", "เหลือวันลากี่วัน"],
)
def test_a_record_question_is_personal(question):
    assert read_message(question, [], OFF).own_record


def test_a_request_for_a_briefing_is_never_told_that_the_handbook_is_silent():
    run = at(Desk(load_settings())).ask(
        Request("Write a briefing on ordination leave, gyms, pets and the provident fund")
    )
    assert run.outcome == "small_talk" and "as a report" in run.answer
