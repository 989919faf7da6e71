import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.answering.chat import Exchange, Prompt, fit
from agent.errors import BrokenCall
from tests.support.reasoning import QUESTION, reason
from tests.support.scripted import ScriptedModel, decision

passage = st.builds(str.__mul__, st.sampled_from(["Leave is 150 days. ", "ลาป่วยได้", "年假"]), st.integers(1, 300))
observation = st.lists(passage, min_size=1, max_size=4).map(lambda found: "\n\n[2] ".join(found))


@given(st.lists(observation, min_size=1, max_size=6), st.integers(200, 3000))
def test_any_observations_fit_and_the_rules_and_question_stay(observations, room):
    whole = Prompt("Rules", [("Before?", "Yes")], QUESTION, [Exchange("step", text) for text in observations])
    sent = fit(whole, room)
    assert sent.tokens <= room
    assert (sent.rules, sent.question) == ("Rules", QUESTION)
    assert sent.steps[-1].observation[:2] == observations[-1][:2]
    assert (sent == whole) == (whole.tokens <= room)


def test_the_earlier_conversation_goes_before_any_passage():
    whole = Prompt("Rules", [("Before?", "Yes. " * 200)], QUESTION, [Exchange("step", "Leave. " * 100)])
    sent = fit(whole, whole.tokens - 1)
    assert (sent.earlier, sent.steps) == ([], whole.steps)


def test_a_question_larger_than_the_window_is_refused_unsent():
    model = ScriptedModel(decision("not_covered"), window=2048)
    with pytest.raises(BrokenCall, match="context window"):
        reason(model, "leave " * 2000)
    assert model.requests == []
