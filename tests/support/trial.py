"""A stand-in model that takes the connection's test."""

from agent.desk import TRIAL
from tests.support.model_server import search_then_answer
from tests.support.scripted import answering, is_for_the_judge, supporting

ANSWERS = {
    "15 days": "Full-time employees get 15 days of paid annual leave a year [1].",
    "250 baht": "You get 250 baht a month [1].",
}


def passing(request):
    if is_for_the_judge(request):
        return supporting(request)
    question = next(each for each in TRIAL if any(each.text in text for _, text in request.messages))
    if not question.fact:
        return answering("", "not_covered")
    reply = search_then_answer(ANSWERS[question.fact])(request)
    return answering(ANSWERS["250 baht"], sums=["500 / 2"]) if ANSWERS["250 baht"] in reply else reply
