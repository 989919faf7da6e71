"""The training examples, as `mining` writes them and `train` reads them."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Example:
    """A question, with the texts of one handbook that a model is to tell apart."""

    handbook: str
    query: str  # as it is searched for
    conversation: str  # as the judge reads it
    texts: list[str]  # those that answer it, and then the most like them
    labels: list[float]  # the probability that each answers it; empty until the teacher has said
    of_sentences: bool = False  # the texts are one section's sentences, and not passages


def save(examples: Sequence[Example], path: Path) -> None:
    """Each text is written once."""
    places: dict[str, int] = {}
    rows = [asdict(each) | {"texts": [places.setdefault(t, len(places)) for t in each.texts]} for each in examples]
    path.write_bytes(gzip.compress(json.dumps([list(places), rows]).encode()))


def load(path: Path) -> list[Example]:
    texts, rows = json.loads(gzip.decompress(path.read_bytes()))
    return [Example(**row | {"texts": [texts[place] for place in row["texts"]]}) for row in rows]
