import pytest

from agent.desk import Desk
from agent.llm import is_trusted
from agent.settings import load_settings
from agent.tools.base import tool_from
from rag.models.catalogue import ENGLISH, READER, RERANKER
from tests.support.desks import ScriptableDesk
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel, answering, decision, supporting, verdicts

QUESTION = "How long is maternity leave?"
HOSTED, NEARBY = "https://models.example.com/v1", "http://localhost:11434/v1"


@pytest.fixture(scope="module")
def models():
    return real_models(ENGLISH, RERANKER, READER)


@pytest.fixture
def desk(models):
    return ScriptableDesk(models, trust_model=False)


@pytest.mark.parametrize(
    ("model", "url", "setting", "trusted"),
    [
        ("gemini", "", "", True),
        ("openai:big", HOSTED, "", True),
        ("openai:tiny", NEARBY, "", False),
        ("openai:tiny", "http://192.168.1.20:8000/v1", "", False),
        ("openai:big", NEARBY, "on", True),
        ("gemini", "", "off", False),
    ],
)
def test_which_models_are_trusted(model, url, setting, trusted):
    environ = {"POLICYDESK_MODEL": model, "POLICYDESK_BASE_URL": url, "POLICYDESK_TRUST_MODEL": setting}
    assert is_trusted(load_settings({**environ, "GEMINI_API_KEY": "stand-in"})) == trusted


def test_no_call_is_spent_when_the_finder_declines(chat, desk):
    run = chat("Does the company pay for dog grooming?", answering("It does [1]."), desk=desk)
    assert (run.outcome, chat.model.requests) == ("not_covered", [])


def test_it_rewords_the_marked_sentences_and_the_local_reader_judges(chat, desk):
    run = chat(QUESTION, answering("Maternity leave lasts 120 days [1]."), desk=desk)
    assert (run.outcome, run.answer, run.model_calls) == ("answered", "Maternity leave lasts 120 days [1].", 1)
    assert "120 days" in chat.model.requests[0][-1].content and "ordination" not in str(chat.model.requests[0])


@pytest.mark.parametrize("max_steps", [1, 5])
@pytest.mark.parametrize(
    "reply",
    [
        answering("Maternity leave lasts 98 days [1]."),
        answering("Maternity leave lasts 30 days [1]."),
        answering(""),
        decision("not_covered"),
        "Sure thing!",
    ],
    ids=["invented figure", "misplaced figure", "blank", "gives up", "unreadable"],
)
def test_the_quote_stands_in_for_a_failed_draft(chat, models, reply, max_steps):
    run = chat(QUESTION, reply, desk=ScriptableDesk(models, trust_model=False, max_steps=max_steps))
    assert (run.outcome, run.model_calls, run.is_quoted) == ("answered", 1, True)
    assert run.answer.startswith("Maternity leave is 120 days") and "quoted from the handbook" in run.answer


def test_a_programs_own_tool_still_works(chat, models):
    def free_desks(floor: int) -> str:
        """Count the free desks on a floor."""
        return f"Floor {floor} has 14 free desks."

    judged = verdicts(("supported", "has 14 free desks"))
    model = ScriptedModel(decision("free_desks", "3"), answering("There are 14 desks free on that floor."), judged)
    settings = load_settings(trust_model=False)
    desk = Desk(settings, tools=[tool_from(free_desks)], models=models, chat_model=lambda _: model)
    run = chat("How many desks are free on floor 3?", desk=desk)
    assert (run.outcome, run.answer) == ("answered", "There are 14 desks free on that floor.")


def test_with_the_local_models_off_the_chat_model_judges(chat):
    replies = decision("search_context", "maternity leave"), answering("It lasts 120 days [1]."), supporting
    run = chat(QUESTION, *replies, desk=ScriptableDesk(trust_model=False))
    assert (run.outcome, run.model_calls) == ("answered", 3)
