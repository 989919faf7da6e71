import pytest

from agent.answering.people.correction import corrected
from agent.answering.people.letter import asked_in
from agent.answering.people.message import as_understood, read_message
from agent.answering.quotes.shape import parts
from agent.records import Run
from agent.request import Request
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel, decision

OFF = LocalModels("off")
LETTER = "Hi Bo,\n\nSorry to bother you. I work nights. How long is my break?\n\nBest wishes,\nKit\nLeeds depot"
ASKED = "I work nights. How long is my break?"


@pytest.mark.parametrize(
    ("message", "asked"),
    [
        (LETTER, ASKED),
        ("Quick question: can I expense a desk?", "Can I expense a desk?"),
        ("Dear Sam,\nWhen is payday?\n\nRavi\nCustomer Support", "When is payday?"),
        ("Hi,\nWhen is payday?\nThanks,\nJo\nPS: I am paid weekly.", "When is payday? PS: I am paid weekly."),
        ("Hi,\n1. When is payday?\n2. Is lunch paid?\nThanks", "When is payday? Is lunch paid?"),
        ("Hi,\nCan I claim for these:\nTaxi\nAirport Parking", "Can I claim for these: Taxi Airport Parking"),
        (
            "Hi,\nCan I claim for a taxi home when I have to\nstay after ten?",
            "Can I claim for a taxi home when I have to stay after ten?",
        ),
    ],
)
def test_a_letter_is_cut_to_its_question_and_situation(message, asked):
    assert asked_in(message, OFF) == asked


@pytest.mark.parametrize(
    "message", ["pto?", ASKED, "If I resign,\nwhat do I owe?", "Expenses: what is the limit?", "Hi,\nThanks,\nJo"]
)
def test_a_message_with_nothing_to_leave_out_or_nothing_else_stays(message):
    assert asked_in(message, OFF) == message


def test_pleasantries_in_other_words_are_known_by_meaning():
    message = "Hello Ana,\n\nHope the weekend was relaxing! My car broke down. Can I work at home?\n\nWarmly,\nDev"
    assert asked_in(message, real_models(ENGLISH)) == "My car broke down. Can I work at home?"


def test_the_whole_letter_is_kept_beside_its_rewording():
    intent = read_message(LETTER, [], OFF)
    assert (intent.rewording, intent.letter) == (ASKED, LETTER)


def test_later_turns_see_each_question_as_it_was_read():
    runs = [Run(question=LETTER), Run(question="No, I meant lunch break")]
    assert [run.question for run in as_understood(runs, OFF)] == [ASKED, "I work nights. How long is my lunch break?"]
    assert runs[0].question == LETTER


def test_a_situation_told_last_does_not_hide_the_second_question():
    assert parts("When is payday? Is lunch paid? I work nights.") == [
        "When is payday?",
        "Is lunch paid? I work nights.",
    ]
    assert parts("¿Cuándo se paga el sueldo? ¿Puedo trabajar desde casa?")[1:] == ["¿Puedo trabajar desde casa?"]


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("No, I meant sick leave", "How much sick leave do I get?"),
        ("sorry, I mean for interns.", "How much annual leave do I get for interns?"),
        ("I meant unpaid, not annual", "How much unpaid leave do I get?"),
        ("No, I meant when can I take it?", "when can I take it?"),
        ("No, I was asking about overtime", "overtime"),
        ("What do I mean by leave?", "What do I mean by leave?"),
        ("Am I meant to clock in?", "Am I meant to clock in?"),
        ("No, I meant", "No, I meant"),
    ],
)
def test_a_correction_puts_the_last_question_right(message, meant):
    assert corrected(message, "How much annual leave do I get?", OFF) == meant


def test_a_correction_replaces_the_word_nearest_in_meaning():
    meant = corrected("No, I meant Fridays", "Can I wear jeans on Mondays?", real_models(ENGLISH))
    assert meant == "Can I wear jeans on Fridays?"


def test_a_chat_model_is_shown_the_signature_too():
    desk = ScriptableDesk()
    desk.model = ScriptedModel(decision("not_covered", "I found nothing."), decision("not_covered", "I found nothing."))
    at(desk).ask(Request(LETTER))
    assert "Leeds depot" in str(desk.model.requests[0])


def test_a_spanish_question_finds_its_english_clause():
    run = at(ScriptableDesk(real_models(MULTILINGUAL))).ask(Request("¿Puedo trabajar desde casa?"))
    assert "2 days a week" in run.answer
    assert run.steps[0].thought.startswith("Necesito la norma")
