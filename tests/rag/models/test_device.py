"""With stand-ins, as no test machine has a graphics card."""

from pathlib import Path

import pytest

from rag.models import runtime


@pytest.mark.parametrize(("cards", "works", "chosen"), [(0, True, "cpu"), (1, True, "cuda"), (1, False, "cpu")])
def test_a_graphics_card_is_used_only_if_it_works(monkeypatch, cards, works, chosen):
    def try_out(model):
        if not works:
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    monkeypatch.setattr(runtime.ctranslate2, "get_cuda_device_count", lambda: cards)
    assert runtime._on_best_device(lambda folder, device, **options: device, Path("model"), try_out) == chosen
