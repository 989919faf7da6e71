"""The models in use, and where each comes from."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

CONVERTED_FILES = ("config.json", "tokenizer.json", "model.bin")
RERANKER_HEAD = "head.npz"
ADAPTERS = Path(__file__).with_name("adapters")


@dataclass(frozen=True)
class Model:
    repo: str  # on the Hugging Face hub
    revision: str  # pinned, as the adapters and the fitted weights hold for these files only
    title: str  # as a message names it
    megabytes: int  # to download
    adapter: Path | None = None  # what training on HR's questions changed; see fitting/ranker
    hub_files: tuple[str, ...] = ("config.json", "tokenizer.json", "model.safetensors")

    @property
    def hub_name(self) -> str:
        return self.repo.partition("/")[2]

    @cached_property
    def name(self) -> str:
        """It changes with the adapter, so that nothing made with another is taken for this model's."""
        return f"{self.hub_name}-{zlib.crc32(self.adapter.read_bytes()):08x}" if self.adapter else self.hub_name


ENGLISH = Model(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "the language model", 92
)
MULTILINGUAL = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "the multilingual model",
    480,
)
LARGE_ENGLISH = Model(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "the larger language model",
    439,
)
RELEVANCE = Model(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "the matching model", 92
)
READER = Model("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", "the reading model", 993)
LARGE_READER = Model(
    "google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", "the larger reading model", 3135
)

# These are trained to find the passage that answers an employee's question.
SEARCH = replace(ENGLISH, title="the search model", adapter=ADAPTERS / "embedder.safetensors")
LARGE_SEARCH = replace(LARGE_ENGLISH, title="the larger search model", adapter=ADAPTERS / "large_embedder.safetensors")
RERANKER = replace(RELEVANCE, title="the ranking model", adapter=ADAPTERS / "reranker.safetensors")
JUDGE = Model(
    "deepset/roberta-base-squad2",
    "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "the judging model",
    498,
    ADAPTERS / "judge.safetensors",
    ("config.json", "vocab.json", "merges.txt", "model.safetensors"),
)
LARGE_JUDGE = replace(LARGE_READER, title="the larger judging model", adapter=ADAPTERS / "large_judge.safetensors")

LARGE = (LARGE_ENGLISH, LARGE_SEARCH, LARGE_JUDGE, LARGE_READER)
MODELS = (ENGLISH, MULTILINGUAL, RELEVANCE, READER, SEARCH, RERANKER, JUDGE, *LARGE)


class ModelUnavailable(Exception):
    """The message gives the cause and the next step."""
