"""The usual dense pipeline, as a baseline: 1,000-character chunks, embedded one at a time by int8 MiniLM on ONNX."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

REPO = "Xenova/all-MiniLM-L6-v2"
CHUNK_CHARS = 1000
MAX_TOKENS = 256


def seconds_to_index(documents: Path) -> float:
    """Loading the model counts, and downloading it does not."""
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
    from huggingface_hub import hf_hub_download

    weights, vocabulary = (hf_hub_download(REPO, name) for name in ("onnx/model_quantized.onnx", "tokenizer.json"))
    clock = time.perf_counter()
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(weights)
    tokenizer = Tokenizer.from_file(vocabulary).compile()
    for path in documents.rglob("*.md"):
        for chunk in chunks(path.read_text("utf-8", errors="replace")):
            ids = np.array([tokenizer.encode(chunk, padding=None, truncation=Truncation(MAX_TOKENS)).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            session.run(None, inputs)[0][0].mean(axis=0)
    return time.perf_counter() - clock


def chunks(text: str) -> Iterator[str]:
    """Each ends at the last paragraph break that fits, else at a line break, else at a space."""
    start = 0
    while len(text) - start > CHUNK_CHARS:
        breaks = (text.rfind(gap, start + 2, start + CHUNK_CHARS) for gap in ("\n\n", "\n", " "))
        end = next((at for at in breaks if at > 0), start + CHUNK_CHARS)
        yield text[start:end]
        start = end
    yield text[start:]
