"""The models in use, and where each comes from."""

from dataclasses import dataclass

HUB_FILES = ("config.json", "tokenizer.json", "model.safetensors")
CONVERTED_FILES = ("config.json", "tokenizer.json", "model.bin")
RERANKER_HEAD = "head.npz"


@dataclass(frozen=True)
class Model:
    repo: str  # on the Hugging Face hub
    title: str  # as a message names it
    megabytes: int  # to download

    @property
    def name(self) -> str:
        return self.repo.partition("/")[2]


ENGLISH = Model("sentence-transformers/all-MiniLM-L6-v2", "the search model", 92)
MULTILINGUAL = Model("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "the multilingual model", 480)
RERANKER = Model("cross-encoder/ms-marco-MiniLM-L6-v2", "the ranking model", 92)
READER = Model("google/flan-t5-base", "the reading model", 993)


class ModelUnavailable(Exception):
    """The message gives the cause and the next step."""
