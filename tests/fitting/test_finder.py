import json
import random

import pytest

from agent.answering.finder.scorer import weights_for
from fitting.finder import OF_CONVERSATION, fit, left_out, scores
from fitting.finder_examples import OWN_HANDBOOKS, Example, examples_of
from rag.models import LocalModels
from rag.models.catalogue import JUDGE, MULTILINGUAL, RERANKER, SEARCH
from tests.support.models import real_models


def handbook(seed, sign=1):
    """Search's gap tells which passage answers, if any does; with `sign` -1 it says the opposite."""
    chance, examples = random.Random(seed), []
    for number in range(60):
        place, follows = chance.randrange(4), number % 3 == 0
        holds = [each == place for each in range(3)]
        talk = {name: chance.random() for name in OF_CONVERSATION[1:] if follows}
        signals = [{"gap": sign * held + chance.gauss(0, 0.1), "noise": chance.random(), **talk} for held in holds]
        examples.append(Example(any(holds), signals, holds))
    return examples


def left_out_scores(handbooks):
    return scores(handbooks, left_out(handbooks))


def test_the_telling_signal_gets_the_weight():
    weights = fit(handbook(1)).passage
    assert weights.of["gap"] > 5 * abs(weights.of["noise"])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # no answer is given, so trust is a mean of nothing
def test_each_handbook_is_scored_by_weights_that_never_saw_it():
    alike = left_out_scores({"a": handbook(1), "b": handbook(2)})
    assert alike == pytest.approx({"right": 1, "declined": 1, "trust": 1}, abs=0.05)
    assert left_out_scores({"a": handbook(1), "b": handbook(2, sign=-1)})["right"] == 0


@pytest.mark.parametrize(
    ("question", "needed", "name"),
    [
        ("How long is lunch?", (), "words"),
        ("How long is lunch?", (SEARCH, RERANKER, JUDGE), "english"),
        ("¿Cuánto dura el almuerzo?", (MULTILINGUAL,), "multilingual"),
    ],
)
def test_a_labelled_handbook_gives_the_signals_that_the_shipped_weights_name(tmp_path, question, needed, name):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "policy.md").write_text("# Lunch\n\nLunch is 45 minutes.\n\n# Pay\n\nPay is monthly.", "utf-8")
    row = {"question": question, "evidence": [{"quote": "Lunch is 45 minutes."}]}
    (tmp_path / "questions.jsonl").write_text(json.dumps(row), "utf-8")
    (example,) = examples_of(tmp_path, real_models(*needed) if needed else LocalModels("off"), name)
    assert (example.holds[0], any(example.holds[1:])) == (True, False)
    assert set(example.features[0]) == set(weights_for(name).passage.of)


@pytest.mark.parametrize("folder", OWN_HANDBOOKS, ids=lambda folder: folder.name)
def test_each_label_quotes_its_handbook(folder):
    text = " ".join(path.read_text("utf-8") for path in (folder / "docs").iterdir())
    rows = map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines())
    quotes = [each["quote"] for row in rows for each in row["evidence"]]
    assert quotes and all(quote in text for quote in quotes)
