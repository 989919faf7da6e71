import numpy as np
import pytest
from safetensors.numpy import save_file

from fitting.ranker.companies import FILES, company_in
from fitting.ranker.examples import load, save
from fitting.ranker.mining import Searched, of_company
from fitting.ranker.pack import packed
from rag.models import LocalModels
from rag.models.catalogue import ADAPTERS, MODELS
from rag.models.convert import Arrays

COMPANY = """
unanswered = ["is there a gym"]

[[page]]
file = "site.md"
text = '''
# Parking

Park behind the shop. Parking is free. Lock the gate after you.

# Lunch

Lunch is 45 minutes.
'''
plain = [["how long is lunch", "is 45 minutes"], ["what does parking cost", "Parking is free"]]
absent = ["is the parking covered"]
"""


def test_each_question_is_set_against_the_passages_that_search_finds(tmp_path):
    (path := tmp_path / "shop.toml").write_text(COMPANY, "utf-8")
    company = company_in(path)
    examples = list(of_company(company, Searched("shop", company.passages, LocalModels("off"))))
    labels = {(e.conversation, e.of_sentences): dict(zip(e.texts, e.labels, strict=True)) for e in examples}
    parking = "Parking\nPark behind the shop. Parking is free. Lock the gate after you."
    assert labels["is the parking covered", False] == {parking: 0}
    assert [text for text, label in labels["what does parking cost", False].items() if label] == [parking]
    sentences = labels["what does parking cost", True]
    assert len(sentences) == 3 and [text for text in sentences if sentences[text]] == ["Parking: Parking is free."]
    save(examples, tmp_path / "examples.json.gz")
    assert load(tmp_path / "examples.json.gz") == examples


def test_a_misspelt_kind_is_refused(tmp_path):
    (path := tmp_path / "shop.toml").write_text(COMPANY.replace("absent", "absnet"), "utf-8")
    with pytest.raises(ValueError, match=r"shop\.toml: site\.md .* 'absnet'"):
        company_in(path)


def test_each_label_quotes_its_handbook():
    for company in map(company_in, FILES):
        text = "\n".join(passage.text for passage in company.passages)
        assert [each for each in company.questions if each.quotes and not each.is_answered_in(text)] == []


@pytest.mark.parametrize("rank", [None, 2])
def test_a_packed_adapter_changes_the_weights_as_the_trained_one_does(tmp_path, rank):
    chance = np.random.default_rng(0)
    stock, down, bias = (chance.standard_normal(shape, np.float32) for shape in [(20, 30), (4, 30), (20,)])
    up = chance.standard_normal((20, 4), np.float32) * np.float32([1, 1, 1e-3, 1e-3])
    save_file({"roberta.a.weight": stock, "roberta.a.bias": 0 * bias, "b.weight": stock}, tmp_path / "model")
    trained = {"roberta.a.weight.up": up, "roberta.a.weight.down": down, "roberta.a.bias": bias}
    save_file(adapter := packed(trained, rank), tmp_path / "adapter")
    merged = Arrays(tmp_path / "model", tmp_path / "adapter")
    assert adapter["roberta.a.weight.up"].shape == (20, rank or 4)
    np.testing.assert_allclose(merged["a.weight"], stock + up @ down, atol=0.1)
    assert (merged["a.bias"] == bias).all() and (merged["b.weight"] == stock).all()


def test_the_adapters_are_those_of_the_models_and_stay_small():
    assert set(ADAPTERS.iterdir()) == {model.adapter for model in MODELS} - {None}
    assert sum(path.stat().st_size for path in ADAPTERS.iterdir()) < 40e6
