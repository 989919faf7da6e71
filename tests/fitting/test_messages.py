import numpy as np
import pytest

from agent.answering.people.labeller import WEIGHTS
from fitting.examples import digest, harm_examples, kind_examples, route_examples
from rag.models.catalogue import ENGLISH, MULTILINGUAL


@pytest.mark.parametrize(
    ("files", "count", "examples"),
    [
        ("kinds*", 3, kind_examples),
        ("*-subjects", 2, kind_examples),
        ("route*", 3, route_examples),
        (f"harm-{ENGLISH.name}", 1, lambda: harm_examples(english_only=True)),
        (f"harm-{MULTILINGUAL.name}", 1, harm_examples),
    ],
)
def test_the_weights_were_fitted_on_the_examples_as_they_stand(files, count, examples):
    digests = []
    for path in WEIGHTS.glob(f"{files}.npz"):
        with np.load(path) as saved:
            digests.append(str(saved["examples"]))
    assert digests == [digest(examples())] * count


def test_a_slot_is_filled_and_its_subject_marked():
    filled = [each for each in kind_examples() if each.source == "What is my {item} balance?"]
    assert len({each.text for each in filled}) > 1
    for each in filled:
        [(start, end)] = each.subjects
        assert each.text[:start].endswith("What is my ") and each.text[end:].startswith(" balance?")
