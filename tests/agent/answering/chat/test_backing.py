"""The chat model and the local judge, through a session on the sample handbook."""

import pytest

from agent.request import Request
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel, answering

LEAVE = "How many days of annual leave do I get?"
RIGHT = "Full-time employees get 15 days of paid annual leave a year."
CARRIED = "You may carry over up to 9 unused days to the next year."
GIVES_UP = answering("The handbook does not say.", "not_covered")


@pytest.fixture(params=["no models", "small models"])
def ask(request):
    models = real_models() if request.param == "small models" else None
    desk = ScriptableDesk(models, search_first=True)

    def ask(question, *replies):
        desk.model = ask.model = ScriptedModel(*replies)
        return at(desk).ask(Request(question))

    return ask


def prompt(model):
    return model.requests[0][-1].content


def test_the_model_is_shown_the_best_three_passages_and_told_of_the_rest(ask):
    run = ask(LEAVE, answering(RIGHT))
    shown = [source for source in run.sources if source.text in prompt(ask.model)]
    assert len(shown) == 3 < len(run.sources) and shown[0].heading.endswith("Annual leave")
    assert all(source.heading.rpartition(" > ")[2] in prompt(ask.model) for source in run.sources)


def test_a_search_of_its_own_is_shown_whole(ask):
    run = ask(LEAVE, answering("", "search_context", "days of leave"), answering(RIGHT))
    last = ask.model.requests[-1][-1].content
    assert len(run.steps[1].matches) == 5
    assert all(run.source(match.n).text in last for match in run.steps[1].matches)


def test_each_question_of_a_message_is_searched_for_before_the_one_call(ask):
    run = ask("When is the bonus paid, and how long is maternity leave?", answering("Any bonus is paid in December."))
    assert [step.action for step in run.steps[:3]] == ["search_context", "search_context", "final_answer"]
    assert "December" in prompt(ask.model) and "120 days" in prompt(ask.model)


def test_the_model_is_warned_only_where_the_judge_found_nothing(ask):
    ask("Do we offer pet insurance?", GIVES_UP)
    assert "something else" in prompt(ask.model)
    ask(LEAVE, answering(RIGHT))
    assert "something else" not in prompt(ask.model)


def test_an_uncited_claim_gets_the_citation_that_supports_it(ask):
    run = ask(LEAVE, answering(RIGHT))
    (source,) = run.cited_sources
    assert run.answer == f"{RIGHT[:-1]} [{source.n}]." and RIGHT in source.text
    assert not run.is_quoted


def test_a_model_that_gives_up_is_overruled_by_a_sure_judge(ask):
    run = ask(LEAVE, GIVES_UP)
    assert (run.outcome, run.model_calls, run.is_quoted, run.forced) == ("answered", 1, True, "")
    assert RIGHT in run.answer and "found no answer" in run.answer
    assert [(step.by, step.status) for step in run.steps[1:3]] == [("model", "overruled"), ("rules", "done")]


def test_but_not_by_one_that_found_nothing(ask):
    run = ask("Do we offer pet insurance?", GIVES_UP)
    assert (run.outcome, run.model_calls) == ("not_covered", 1)
    assert "Health insurance" in " ".join(source.heading for source in run.sources if source.suggested)


@pytest.mark.parametrize("then", [GIVES_UP, answering(RIGHT.replace("15", "25")), answering(RIGHT.replace("15", "35"))])
def test_a_draft_that_fails_is_replaced_by_the_sure_passage(ask, then):
    run = ask(LEAVE, answering(RIGHT.replace("15", "25")), then)
    assert (run.outcome, run.model_calls, run.is_quoted) == ("answered", 2, True)
    assert RIGHT in run.answer and "failed its check" in run.answer and "25" not in run.answer


def test_a_failed_check_never_becomes_not_covered(ask):
    run = ask("Do we offer pet insurance?", answering("Pet insurance pays 9,000 baht a year."), GIVES_UP)
    assert (run.outcome, run.draft) == ("unverified", "Pet insurance pays 9,000 baht a year.")
    assert "9,000" not in run.answer


@pytest.mark.parametrize("then", [[], [GIVES_UP]])
def test_the_rest_is_kept_where_it_answers_the_question(ask, then):
    run = ask(LEAVE, answering(f"{RIGHT} {CARRIED}"), *then)
    assert (run.outcome, run.is_quoted) == ("answered", False)
    assert run.parts[0].text == f"{RIGHT[:-1]} [1]." and "left it out" in run.parts[1].text
    assert [claim.verdict for claim in run.claims] == ["supported"]


def test_but_not_where_it_was_the_answer_that_failed(ask):
    run = ask(LEAVE, answering(f"{RIGHT.replace('15', '25')} Any other unused days are paid out in January."))
    assert run.is_quoted and RIGHT in run.answer
