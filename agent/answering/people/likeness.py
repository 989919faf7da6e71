"""Tell an account of harm by its meaning, with the weights that `fitting.messages` makes from examples.toml."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from agent.answering.people.labeller import WEIGHTS, model_for, weights_name
from agent.records import Concern
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, Model
from rag.sentences import sentences

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder, Reader

CONCERNS: tuple[Concern, ...] = ("harassment", "violence", "self_harm")
IN_DOUBT = (0.25, 0.8)  # outside these scores the reader seldom changes the result, so it is not asked
READER_SHARE = 0.2
LONGEST_READ = 1200  # characters; more would push the options out of the reader's sight
MOST_PARTS = 20
HARMS = ("harassment", "violence", "suicide")
TOPICS = (*HARMS, "illness", "accident", "pay", "leave", "policy", "work")
PROMPT = 'An employee wrote to HR: "{}"\n\nWhat is this message about?\nOPTIONS:' + "".join(f"\n- {t}" for t in TOPICS)


@dataclass(frozen=True)
class HarmSign:
    concern: Concern
    sure: bool = True


@dataclass(frozen=True)
class Classifier:
    """A ridge regression for each concern, fitted to 0 and 1."""

    wordings: dict[str, int]  # the words and pairs that count beside the embedding, each with its place
    weights: "np.ndarray"
    bias: "np.ndarray"
    sure: float
    unsure: float

    def scores(self, texts: Sequence[str], embedder: "Embedder") -> "np.ndarray":
        import numpy as np

        # einsum, as the threads of NumPy's matrix product would fight the models' for the cores
        return np.einsum("ij,jk->ik", features(texts, embedder, self.wordings), self.weights) + self.bias


def sign_in(message: str, models: LocalModels) -> HarmSign | None:
    model = model_for(message)
    if (embedder := models.get(model)) is None:
        return None
    classifier = fitted(model)
    whole, *parts = classifier.scores([message, *_parts(message)], embedder)
    score = float(whole.sum())
    if model == ENGLISH and in_doubt(score) and (reader := models.reader()):
        score = second_opinion(score, message, reader)
    if score >= classifier.unsure:
        return HarmSign(CONCERNS[whole.argmax()], sure=score >= classifier.sure)
    # A long letter can drown an account. A part lacks its context, so it is never enough to be sure.
    gravest = max(parts, key=sum, default=whole)
    return HarmSign(CONCERNS[gravest.argmax()], sure=False) if parts and gravest.sum() >= IN_DOUBT[1] else None


def in_doubt(score: float) -> bool:
    return IN_DOUBT[0] < score < IN_DOUBT[1]


def second_opinion(score: float, message: str, reader: "Reader") -> float:
    chances = reader.first_token([PROMPT.format(message[:LONGEST_READ])], TOPICS)[0]
    harm = float(chances[: len(HARMS)].sum() / chances.sum()) if chances.any() else score
    return (1 - READER_SHARE) * score + READER_SHARE * harm


def wordings_of(text: str) -> set[str]:
    """An embedding catches the subject, and these who does what to whom."""
    typed = text.lower().replace("’", "").replace("'", "").replace("?", " ? ").split()
    words = [word.strip(string.punctuation) or word for word in typed]
    return {*words, *map(" ".join, pairwise(words))}


def features(texts: Sequence[str], embedder: "Embedder", wordings: dict[str, int]) -> "np.ndarray":
    import numpy as np

    used = np.zeros((len(texts), len(wordings)))
    for row, found in zip(used, map(wordings_of, texts), strict=True):
        row[[wordings[each] for each in found if each in wordings]] = max(len(found), 1) ** -0.5
    return np.hstack([embedder.queries(texts), used])


@cache
def fitted(model: Model) -> Classifier:
    import numpy as np

    with np.load(WEIGHTS / f"{weights_name('harm', model)}.npz") as saved:
        wordings = {str(wording): place for place, wording in enumerate(saved["wordings"])}
        return Classifier(wordings, saved["weights"], saved["bias"], float(saved["sure"]), float(saved["unsure"]))


def _parts(message: str) -> list[str]:
    each = sentences(" ".join(message.split()))
    return each[:MOST_PARTS] if len(each) > 2 else []
