"""Mark the words that say what a request is about, one after another, as the examples in kinds.toml do."""

from collections.abc import Container, Sequence
from itertools import groupby
from typing import NamedTuple

from agent.answering.people.labeller import Features, Labeller, evenly, pieces

SUBJECT, FRAME = "subject", "frame"
UNKNOWN = "*"
REACH = 12  # pieces to either side


class Subject(NamedTuple):
    start: int
    end: int


def subjects_in(request: str, marker: Labeller) -> list[Subject]:
    found = pieces(request)
    keys = known([piece.key for piece in found], marker.vocabulary)
    labels: list[str] = []
    for _ in found:
        chances = marker.chances(surroundings(keys, labels))
        labels.append(max(chances, key=chances.__getitem__))
    subjects = []
    for label, run in groupby(zip(labels, found, strict=True), key=lambda pair: pair[0]):
        if label == SUBJECT and (marked := [piece for _, piece in run if piece.is_word]):
            subjects.append(Subject(marked[0].start, marked[-1].end))
    return subjects


def known(keys: Sequence[str], vocabulary: Container[str]) -> list[str]:
    """Rare words are all alike in the fitting too, which is how it learns what to do with a new one."""
    return [key if key in vocabulary else UNKNOWN if key[:1].isalnum() else ", " for key in keys]


def surroundings(keys: Sequence[str], labels: Sequence[str]) -> Features:
    """Of the first piece that has no label yet."""
    at = len(labels)
    far, before, word, after, beyond = (keys[n] if 0 <= n < len(keys) else "" for n in range(at - 2, at + 3))
    last = labels[-1] if labels else ""
    earlier = range(max(at - REACH, 0), at)
    begun = any(labels[n] == SUBJECT for n in earlier)
    near = [
        *(f"-2 {far}", f"-1 {before}", f"0 {word}", f"1 {after}", f"2 {beyond}"),
        *(f"-2-1 {far}|{before}", f"-1+0 {before}|{word}", f"0+1 {word}|{after}", f"1+2 {after}|{beyond}"),
        *(f"after {last}", f"after {last} {word}", f"after {last} -1 {before}", f"begun {begun} {before}"),
    ]
    return {
        **dict.fromkeys(near, 1.0),
        **evenly(f"earlier {keys[n]}" for n in earlier),
        **evenly(f"later {key}" for key in keys[at + 1 : at + 1 + REACH]),
    }
