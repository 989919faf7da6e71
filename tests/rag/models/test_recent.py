import numpy as np

from rag.models import runtime


def test_a_result_is_kept_for_its_model_until_newer_ones_push_it_out(monkeypatch):
    monkeypatch.setattr(runtime, "KEPT", 2)
    calls = []

    class Model:
        @runtime.remembered
        def lengths(self, texts):
            calls.append(texts[0])
            return np.array([len(text) for text in texts])

    model = Model()
    model.lengths(["a"])[0] = 99
    assert [model.lengths([text])[0] for text in ("bb", "a", "ccc", "a", "bb")] == [2, 1, 3, 1, 2]
    Model().lengths(["bb"])
    assert calls == ["a", "bb", "ccc", "bb", "bb"]
