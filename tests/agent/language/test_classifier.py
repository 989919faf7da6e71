import numpy as np
import pytest

from agent.language.classifier import WEIGHTS, probabilities
from fitting.classifier_examples import TASKS, digest, examples
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL
from tests.support.models import real_models

CASES = [
    ("message", "Hellooo everyone!", "greeting"),
    ("message", "thanks a lot for that", "thanks"),
    ("message", "How many holiday days do I still have left?", "record"),
    ("message", "Write a guide to expenses and travel for new managers", "report"),
    ("message", "Hello, bike storage?", "question"),
    ("message", "ลาบวชได้กี่วันครับ", "question"),
    ("sentence", "I hope you had a restful break.", "courtesy"),
    ("sentence", "Sent from my tablet", "courtesy"),
    ("sentence", "Senior Marketing Analyst", "courtesy"),
    ("sentence", "I have worked here for nine years.", "matter"),
    ("sentence", "Is it taxed?", "matter"),
    ("statement", "Our normal hours are 7 to 3.", "policy"),
    ("statement", "We will reply within 5 days.", "policy"),
    ("statement", "Thank you for letting us know so early.", "remark"),
    ("statement", "The handbook does not say who pays for it.", "remark"),
    ("stub", "This part is still to be written.", "unwritten"),
    ("stub", "Read the policy on our intranet.", "pointer"),
    ("stub", "Ask your team lead.", "content"),
    ("after_account", "Who can I report this to?", "more"),
    ("after_account", "How many days of study leave are there?", "everyday"),
]


@pytest.fixture(params=["words only", "embedding"])
def models(request):
    return None if request.param == "words only" else real_models(ENGLISH, MULTILINGUAL)


@pytest.mark.parametrize(("task", "text", "label"), CASES)
def test_a_new_wording_gets_its_label(models, task, text, label):
    [found] = probabilities(task, [text], models)
    assert max(found, key=found.get) == label


def test_each_text_gets_its_own_probabilities_in_order(models):
    texts = ["ขอบคุณมากค่ะ", "Is it taxed?", "", "🙂 ...", "ขอบคุณมากค่ะ"]
    for text, found in zip(texts, probabilities("message", texts, models), strict=True):
        assert sum(found.values()) == pytest.approx(1)
        assert found == pytest.approx(probabilities("message", [text], models)[0], abs=0.05)
    assert probabilities("message", [], models) == []


def test_words_alone_decide_while_the_models_are_off_or_not_ready(monkeypatch):
    texts = ["Is it taxed?"]
    monkeypatch.setattr(LocalModels, "loaded", lambda *_: None)
    for models in (LocalModels("off"), LocalModels("small", wait=False)):
        assert probabilities("sentence", texts, models) == probabilities("sentence", texts)


@pytest.mark.parametrize("task", TASKS)
def test_the_weights_were_fitted_on_the_examples_as_they_stand(task):
    with np.load(WEIGHTS / f"{task}.npz") as saved:
        assert str(saved["examples"]) == digest(task), "run: python -m fitting.classifier"


@pytest.mark.parametrize("task", TASKS)
def test_the_cases_are_not_among_the_examples(task):
    tested = {text.casefold() for own, text, _ in CASES if own == task}
    assert not tested & {each.text.casefold() for each in examples(task)}
