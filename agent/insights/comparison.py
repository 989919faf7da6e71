"""What differs between two runs."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from agent.records import CITATION, Run, Source, Step

# A citation, a figure, a character of a script without spaces (with its marks), a word, or a sign.
_WORD = re.compile(
    r"(\[\d{1,3}\]|\d+(?:[.,:]\d+)*|[\u0e00-\u0e7f\u3040-\u9fff][\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]*|\w+|\S)\s*"
)
# Exact matching is quadratic, so past this many words the commonest ones no longer anchor a match.
EXACT_WORDS = 1500


@dataclass(frozen=True)
class Piece:
    text: str
    changed: bool


def word_differences(first: str, second: str) -> tuple[list[Piece], list[Piece]]:
    """Each text in pieces, marked where the other lacks them. Spacing and source numbers are no difference."""
    left, right = list(_WORD.finditer(first)), list(_WORD.finditer(second))
    old, new = ([CITATION.sub("[]", word[1]) for word in words] for words in (left, right))
    matcher = SequenceMatcher(None, old, new, autojunk=max(len(old), len(new)) > EXACT_WORDS)
    before, after = [], []
    for change, i, i_end, j, j_end in matcher.get_opcodes():
        if i < i_end:
            before.append(Piece(first[left[i].start() : left[i_end - 1].end()], change != "equal"))
        if j < j_end:
            after.append(Piece(second[right[j].start() : right[j_end - 1].end()], change != "equal"))
    return before, after


def paired_steps(first: Run, second: Run) -> list[tuple[Step | None, Step | None]]:
    """Side by side, so that an extra step in one run does not shift all that follow."""
    left, right = ([(step.action, step.task) for step in run.steps] for run in (first, second))
    pairs: list[tuple[Step | None, Step | None]] = []
    for _, i, i_end, j, j_end in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        pairs += zip_longest(first.steps[i:i_end], second.steps[j:j_end])
    return pairs


def paired_sources(first: Run, second: Run) -> list[tuple[Source | None, Source | None]]:
    """Cited ones first. A section whose wording has changed is still paired with itself."""
    rest = list(second.sources)

    def take(source: Source, same_text: bool) -> Source | None:
        for other in rest:
            same_section = (other.place, other.heading) == (source.place, source.heading)
            if same_section and (other.plain == source.plain or not same_text):
                rest.remove(other)
                return other
        return None

    unchanged = [(source, take(source, same_text=True)) for source in first.sources]
    paired = [(source, other or take(source, same_text=False)) for source, other in unchanged]
    pairs: list[tuple[Source | None, Source | None]] = [*paired, *((None, other) for other in rest)]
    return sorted(pairs, key=lambda pair: not any(source and source.cited for source in pair))
