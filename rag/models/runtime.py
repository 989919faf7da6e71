"""Run the converted models. Each class is safe to share between threads."""

import hashlib
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import ctranslate2
import numpy as np
from tokenizers import Encoding, Tokenizer, Truncation

from rag.models.catalogue import LARGE_ENGLISH, RERANKER_HEAD, Model
from rag.models.turns import AT_ONCE, THREADS, TURNS

KEPT = 2000  # calls of each kind
Method = TypeVar("Method", bound=Callable[..., Any])

log = logging.getLogger(__name__)
MAX_TOKENS = 512
BATCH_TOKENS = 512  # larger batches are no faster on a processor, and take more memory


def remembered(method: Method) -> Method:
    """Keep the array that a method gave for some texts, as many people ask the same. Only their digest is kept, and
    it is of the whole call: a text's result varies a little with those that are read beside it."""
    kept: dict[tuple[object, bytes], Any] = {}
    lock = threading.Lock()

    @wraps(method)
    def call(model: object, *texts: object) -> Any:
        key = model, hashlib.sha256(ascii(texts).encode()).digest()
        if (result := kept.get(key)) is None:
            result = method(model, *texts)
        with lock:
            kept.pop(key, None)
            kept[key] = result
            if len(kept) > KEPT:
                del kept[next(iter(kept))]
        return result.copy()

    return cast(Method, call)


class _Encoder:
    def __init__(self, folder: Path, model: Model) -> None:
        self.name = model.name
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._encoder = _on_best_device(ctranslate2.Encoder, folder, _try_encoder)
        self._by_position = model.repo == LARGE_ENGLISH.repo

    def _states(self, texts: Sequence[str | tuple[str, str]]) -> Iterator[tuple[int, np.ndarray]]:
        """Each text's position and token vectors. Texts of like length go together, so that little is padding."""
        encodings = _encode(self._tokenizer, texts)
        order = sorted(range(len(encodings)), key=lambda i: -len(encodings[i]))
        while order:
            size = max(1, BATCH_TOKENS // len(encodings[order[0]]))
            batch, order = {i: encodings[i] for i in order[:size]}, order[size:]
            types = [list(range(2, len(each) + 2)) if self._by_position else each.type_ids for each in batch.values()]
            with TURNS.take():
                output = self._encoder.forward_batch([each.ids for each in batch.values()], token_type_ids=types)
            for i, states in zip(batch, _array(output.last_hidden_state), strict=True):
                yield i, states[: len(batch[i])]


class Embedder(_Encoder):
    """Texts to unit vectors, one row each."""

    @remembered
    def queries(self, texts: Sequence[str]) -> np.ndarray:
        """The models in use read a query as they do a passage."""
        return self.passages(texts)

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        if not texts:
            return np.zeros((0, 0), np.float32)
        means = {i: states.mean(axis=0) for i, states in self._states(texts)}
        vectors = np.stack([means[i] for i in range(len(texts))])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Reranker(_Encoder):
    def __init__(self, folder: Path, model: Model) -> None:
        super().__init__(folder, model)
        with np.load(folder / RERANKER_HEAD) as head:
            self._head = dict(head)

    @remembered
    def scores(self, query: str, texts: Sequence[str]) -> np.ndarray:
        """The log odds that each text answers the query. English only."""
        scores, head = np.zeros(len(texts), np.float32), self._head
        for i, states in self._states([(query, text) for text in texts]):
            # einsum, as the threads of NumPy's matrix product would fight CTranslate2's for the cores
            pooled = np.tanh(np.einsum("ij,j->i", head["pooler"], states[0]) + head["pooler_bias"])
            scores[i] = (pooled * head["classifier"]).sum() + head["classifier_bias"]
        return scores


class Reader:
    """Follows short instructions in English. A prompt past 512 tokens loses its end."""

    def __init__(self, folder: Path, model: Model) -> None:
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._translator = _on_best_device(ctranslate2.Translator, folder, _try_translator)

    @remembered
    def first_token(self, prompts: Sequence[str], words: Sequence[str]) -> np.ndarray:
        """For each prompt (row) and word (column), the probability that the reply starts with its first token."""
        wanted = [encoding.ids[0] for encoding in _encode(self._tokenizer, words)]
        chances = np.zeros((len(prompts), len(words)), np.float32)
        tokens = [self._tokenizer.decode_tokens(encoding) for encoding in _encode(self._tokenizer, prompts)]
        with TURNS.take():
            replies = self._translator.translate_batch(
                tokens,
                max_batch_size=BATCH_TOKENS,
                batch_type="tokens",
                beam_size=1,
                max_decoding_length=1,
                return_logits_vocab=True,
            )
        for i, reply in enumerate(replies):
            logits = _array(reply.logits[0][0]).ravel()
            odds = np.exp(logits - logits.max())
            chances[i] = odds[wanted] / odds.sum()
        return chances


def _encode(tokenizer: Any, texts: Sequence[str | tuple[str, str]]) -> list[Encoding]:
    # encode_special_tokens: a "[SEP]" or "</s>" in a document is text like any other.
    limit = Truncation(MAX_TOKENS)
    return [tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=limit) for text in texts]


def _on_best_device(kind: Callable[..., Any], folder: Path, try_out: Callable[[Any], object]) -> Any:
    """A graphics card counts only once it has done some work: a missing CUDA library shows no sooner."""
    if ctranslate2.get_cuda_device_count():
        try:
            try_out(model := kind(str(folder), device="cuda", compute_type="int8_float32"))
            return model
        except (RuntimeError, ValueError) as error:
            log.warning("The graphics card cannot run the local models (%s), so the processor does.", error)
    return kind(str(folder), device="cpu", compute_type="int8", intra_threads=THREADS, inter_threads=AT_ONCE)


def _try_encoder(encoder: Any) -> np.ndarray:
    return _array(encoder.forward_batch([[0, 1]], token_type_ids=[[0, 0]]).last_hidden_state)


def _try_translator(translator: Any) -> object:
    return translator.translate_batch([["</s>"]], beam_size=1, max_decoding_length=1)


def _array(values: Any) -> np.ndarray:
    return np.array(values if values.device == "cpu" else values.to_device(ctranslate2.Device.cpu))
