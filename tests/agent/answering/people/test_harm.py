import pytest

from agent.answering.people import message as reading
from agent.answering.people.concerns import concern_in
from agent.answering.people.likeness import HarmSign, sign_in
from agent.answering.people.message import read_message
from agent.records import Run
from agent.request import Request
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, READER, RERANKER
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models

CONDUCT = """# Conduct

## Humour

Jokes can be harassment. If one upsets you, tell the person, or talk to your manager.

## Making a complaint

If you are harassed or bullied, report it to the HR director at speak@example.com.

## Protection

Every complaint is kept confidential. We allow no retaliation against anyone who makes a complaint.

## Expenses

Report your expenses to your manager each month. Receipts are confidential.
"""


@pytest.mark.parametrize("with_models", [False, True])
def test_the_route_is_the_procedure_with_its_promises_and_is_no_report(tmp_path, with_models):
    (tmp_path / "conduct.md").write_text(CONDUCT)
    desk = ScriptableDesk(real_models(ENGLISH, RERANKER, READER) if with_models else None, docs=tmp_path)
    answer = at(desk).ask(Request("My boss is harassing me")).answer
    assert answer.index("speak@example.com") < answer.index("no retaliation") < answer.index("tells nobody")
    assert "Jokes" not in answer and "Receipts" not in answer


def test_a_name_and_place_after_an_account_get_the_route_again():
    session = at(ScriptableDesk())
    first = session.ask(Request("I need to report bullying"))
    second = session.ask(Request("Lee Wong, in the warehouse", first.conversation_id))
    assert (second.concern, second.web_barred) == ("harassment", True) and "Speak Up" in second.answer
    third = session.ask(Request("How long is maternity leave?", first.conversation_id))
    assert (third.concern, third.web_barred) == (None, True) and "120 days" in third.answer


@pytest.mark.parametrize(
    "message",
    ["Help me", "what now?", "Is that legal?", "Who should I talk to?", "How do I report harassment?", "ควรทำอย่างไรดี"],
)
def test_a_plea_after_an_account_gets_the_route_again(message):
    earlier = Run(question="He hit me", concern="violence")
    assert read_message(message, [earlier], LocalModels("off")).concern == "violence"


@pytest.mark.parametrize(
    ("message", "further"),
    [
        ("my boss hit me and can i take sick leave", "can i take sick leave"),
        ("He hit me. Can I take sick leave and is it paid?", "Can I take sick leave and is it paid?"),
        ("หัวหน้าตบหนู ลาป่วยได้กี่วัน", "ลาป่วยได้กี่วัน"),
        ("My boss hit me, what should I do?", ""),
    ],
)
def test_a_closing_question_is_kept_unless_it_asks_for_the_route(message, further):
    assert read_message(message, [], LocalModels("off")).further == further


def test_when_unsure_the_question_is_answered_with_one_line_and_kept_private(monkeypatch):
    monkeypatch.setattr(reading, "sign_in", lambda *_: HarmSign("harassment", sure=False))
    run = at(ScriptableDesk()).ask(Request("How long is maternity leave?"))
    assert run.answer.index("120 days") < run.answer.index("someone you trust") and "Speak Up" not in run.answer
    assert run.concern is None and run.web_barred and run.is_personal


def test_a_false_alarm_does_not_cost_the_answer(monkeypatch):
    monkeypatch.setattr(reading, "sign_in", lambda *_: HarmSign("harassment"))
    assert "120 days" in at(ScriptableDesk()).ask(Request("How long is maternity leave?")).answer


@pytest.mark.parametrize(
    ("account", "concern"),
    [
        ("I bought pills and I'm going to take them tonight", "self_harm"),
        ("He keeps whispering about my body and won't stop when I ask", "harassment"),
        ("หัวหน้าพูดจาลามกใส่หนูจนไม่กล้ามาทำงาน", "harassment"),
    ],
)
def test_meaning_finds_an_account(account, concern):
    assert sign_in(account, real_models(ENGLISH, MULTILINGUAL)) == HarmSign(concern)
    assert not (account.isascii() and concern_in(account))


@pytest.mark.parametrize(
    "message", ["What if I am unwell?", "I twisted my knee. What do I do?", "My aunt died today", "and for my fiancé?"]
)
def test_illness_injury_loss_and_follow_ups_are_not_accounts(message):
    assert read_message(message, [], real_models(ENGLISH, MULTILINGUAL)).concern is None


@pytest.mark.parametrize(
    ("message", "concern"), [("It was Omar Haddad, in the post room", "violence"), ("parental leave pay", None)]
)
def test_meaning_tells_more_of_an_account_from_a_new_subject(message, concern):
    earlier = Run(question="He hit me", concern="violence")
    assert read_message(message, [earlier], real_models(ENGLISH, MULTILINGUAL)).concern == concern
