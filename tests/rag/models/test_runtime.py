from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, JUDGE, LARGE, LARGE_READER, LARGE_SEARCH, READER, RERANKER
from tests.support.models import real_models

PASSAGES = ["Bereavement leave lasts five days.", "The office kitchen is cleaned every Friday afternoon by a firm."]


def test_vectors_have_unit_length_and_do_not_depend_on_their_batch():
    embedder = real_models(ENGLISH).embedder()
    together = embedder.passages([*PASSAGES, "very long " * 2000])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-4)
    with ThreadPoolExecutor(2) as pool:
        alone = list(pool.map(lambda text: embedder.passages([text])[0], PASSAGES))
    assert (together[:2] * alone).sum(axis=1) == pytest.approx(1, abs=0.01)
    assert LocalModels("on").embedder() is embedder


@pytest.mark.parametrize("model", [RERANKER, JUDGE], ids=lambda model: model.hub_name)
def test_an_answer_scores_above_zero_and_other_text_below(model):
    answer, other = real_models(model).get(model).scores("How long is bereavement leave?", PASSAGES)
    assert answer > 0 > other


@pytest.mark.parametrize("model", [READER, LARGE_READER], ids=lambda model: model.name)
def test_the_reader_answers_or_says_that_it_cannot(model):
    reader = real_models(model).get(model)
    prompts = [f"{text}\nAnswer, or say unanswerable: how long is bereavement leave?" for text in PASSAGES]
    assert (reader.first_token(prompts, ["five", "unanswerable"]) > 0.5).tolist() == [[True, False], [False, True]]


def test_the_larger_search_model_knows_meaning_and_word_order():
    embedder = real_models(LARGE_SEARCH).get(LARGE_SEARCH)
    answer, other = embedder.passages(PASSAGES) @ embedder.queries(["My grandmother died. Can I have time off?"])[0]
    assert answer > other + 0.2
    one, swapped = embedder.passages(["staff pay the firm", "firm the pay staff"])
    assert one @ swapped < 0.98


def test_small_and_a_folder_that_lacks_them_do_without_the_large_models(tmp_path):
    for setting in ("small", str(tmp_path)):
        assert not any(map(LocalModels(setting).get, LARGE))
        assert not any(map(LocalModels(setting).uses, LARGE))
    assert all(map(LocalModels("on").uses, LARGE))
