"""Find the office or group that a file's title, name or folder says that it is for."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from agent.handbook import PolicyFile
from agent.insights.readiness.shortcomings import Shortcoming
from agent.language.groups import audiences_in
from agent.language.labels import naming
from agent.prompts import reader as prompts
from rag.language import is_english
from rag.models import LocalModels
from rag.progress import OnProgress, Progress

BATCH = 64
NEARER_A_PLACE = 0.1  # by this much cosine, before the reader is asked
SURE = 0.9
STEM = 4  # letters
_WORD = re.compile(r"[^\W\d_]{2,}")


def unlabelled(
    files: Sequence[PolicyFile], offices: Sequence[str], models: LocalModels, report: OnProgress
) -> Iterator[Shortcoming]:
    """A word that the text has in lower case is no name, and a name that every file has sets none apart."""
    titles = {file: _titles(file) for file in files}
    english = [file for file in files if is_english(file.passages[0].text)]  # which is all that the reader knows
    lower_case = {word for file in english for each in file.passages for word in each.text.split() if word.islower()}
    names = sorted({name for file in english for text in titles[file] for name in _proper_names(text, lower_case)})
    places = sorted(_places(names, models, report), key=len, reverse=True)
    patterns = [naming(name) for name in [*offices, *places]]
    named = {file: [name for text in texts for name in _names_in(text, patterns)] for file, texts in titles.items()}
    everywhere = set.intersection(*({name.casefold() for name in each} for each in named.values())) if files else set()
    for file, found in named.items():
        own = [name for name in found if name.casefold() not in everywhere]
        if own and not (file.options.label or file.applies_to):
            said = next(text for text in titles[file] if own[0] in text)
            message = f"Its title or path says “{said}”, but it has no label, so it answers everyone."
            yield Shortcoming("unlabelled_office", file.name, message, label=_label(own))


def _proper_names(title: str, lower_case: Collection[str]) -> Iterator[str]:
    """Yield each word that may be a name, and each two in a row that are cased alike, as in "Buenos Aires"."""
    for (is_common, _), run in groupby(_WORD.findall(title), lambda word: (word.lower() in lower_case, word.islower())):
        names = [] if is_common else [word if word.isupper() else word.capitalize() for word in run]
        yield from [*names, *map(" ".join, pairwise(names))]


def _label(names: Sequence[str]) -> str:
    """Return the first name in its shortest form, as a person says "I work in Canada" and not "in Canadian"."""
    as_many_words = (each for each in names if each.count(" ") == names[0].count(" "))
    name = min((each for each in as_many_words if each[:STEM].casefold() == names[0][:STEM].casefold()), key=len)
    return name.upper() if len(name) <= len("US") else name[0].upper() + name[1:]


def _titles(file: PolicyFile) -> list[str]:
    """Its own titles first, as they are spelt with more care than its path."""
    path = PurePosixPath(file.name)
    own = [each for each in file.titles if each not in (path.stem, path.name)]
    folders = [part.upper() if len(part) <= len("US") else part for part in path.parent.parts]
    return [*own, *(re.sub(r"[-_]+", " ", part) for part in (path.stem, *folders))]


def _names_in(text: str, patterns: Sequence[re.Pattern[str]]) -> list[str]:
    return [*audiences_in(text), *(found[0] for pattern in patterns if (found := pattern.search(text)))]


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
