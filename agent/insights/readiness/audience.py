"""Find the office or group that a file's title, name or folder says that it is for."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from agent.handbook import PolicyFile
from agent.insights.readiness.shortcomings import Shortcoming
from agent.language.groups import audiences_in
from agent.language.labels import name_and_noun
from agent.prompts import reader as prompts
from rag.models import LocalModels
from rag.progress import OnProgress, Progress
from rag.tokens import words

BATCH = 64
NEARER_A_PLACE = 0.1  # by this much cosine, before the reader is asked
SURE = 0.9
_WORD = re.compile(r"[^\W\d_]{2,}")


def unlabelled(
    files: Sequence[PolicyFile], offices: Sequence[str], models: LocalModels, report: OnProgress
) -> Iterator[Shortcoming]:
    """A name that every file has is the company's own, and sets none apart."""
    titles = {file: _titles(file) for file in files}
    lower_case = {word for file in files for each in file.passages for word in _running_words(each.text)}
    used = {word for each in titles.values() for word in _WORD.findall(" ".join(each))}
    names = sorted({word if word.isupper() else word.capitalize() for word in used if word.lower() not in lower_case})
    known = {name.casefold() for name in [*_places(names, models, report), *(name_and_noun(o)[0] for o in offices)]}
    named = {file: [name for text in texts for name in _names_in(text, known)] for file, texts in titles.items()}
    everywhere = set.intersection(*({name.casefold() for name in each} for each in named.values())) if files else set()
    for file, found in named.items():
        name = next((name for name in found if name.casefold() not in everywhere), "")
        if name and not (file.options.label or file.applies_to):
            message = f"Its title or path says “{name}”, but it has no label, so it answers everyone."
            yield Shortcoming("unlabelled_office", file.name, message, label=name)


def _titles(file: PolicyFile) -> list[str]:
    """Its own titles first, as they are spelt with more care than its path."""
    path = PurePosixPath(file.name)
    own = [each for each in file.titles if each not in (path.stem, path.name)]
    folders = [part.upper() if len(part) <= len("US") else part for part in path.parent.parts]
    return [*own, *(re.sub(r"[-_]+", " ", part) for part in (path.stem, *folders))]


def _running_words(text: str) -> Iterator[str]:
    """Yield the words that it writes in lower case, outside addresses and paths. Such a word is no name."""
    return (word for word in text.split() if word.isalpha() and word.islower())


def _names_in(text: str, known: set[str]) -> list[str]:
    spaced = f" {' '.join(words(text))} ".casefold()
    places = sorted((name for name in known if f" {name} " in spaced), key=lambda name: spaced.index(f" {name} "))
    spelt = {word.casefold(): word for word in _WORD.findall(text) if not word.islower()}
    return [*audiences_in(text), *(spelt.get(name, name.title()) for name in places)]


def _places(names: Sequence[str], models: LocalModels, report: OnProgress) -> list[str]:
    """Return the names of places and nationalities. The search model shortlists them for the reader."""
    embedder, reader = models.embedder(), models.reader()
    if not (embedder and reader):
        return []
    import numpy as np

    places, others = embedder.queries(prompts.KINDS_OF_PLACE), embedder.queries(prompts.OTHER_KINDS)
    found = []
    for start in range(0, len(names), BATCH):
        report(Progress("Reading the titles.", start / len(names)))
        batch = names[start : start + BATCH]
        near, far = (np.einsum("ij,kj->ik", embedder.passages(batch), each).max(axis=1) for each in (places, others))
        if likely := [name for name, margin in zip(batch, near - far, strict=True) if margin >= NEARER_A_PLACE]:
            chances = reader.first_token(
                [prompts.WHAT_IS.format(name=name) for name in likely], prompts.WHAT_IS_REPLIES
            )
            found += [name for name, row in zip(likely, chances, strict=True) if row[:2].sum() >= SURE * row.sum()]
    return found
