"""Cut from a source the sentence that answers, with the conditions that belong to it."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from agent.language.sentences import EXCEPTION, LEANS_BACK, Sentence
from agent.language.wording import uncited
from agent.records import Source

GAP = "…"
LIST_ITEM = re.compile(r"•|\d+\. ")
# A sentence that opens like this limits or completes the one before.
CONDITION = re.compile(
    r"\W*(?:unless|except|however|but|otherwise|if|only|provided|note|please note|after|in addition|additionally"
    r"|this|that|these|those|it|they|such|any other|for example|แต่|ยกเว้น|เว้นแต่|ทั้งนี้|หาก|ถ้า)(?![a-z])",
    re.I,
)
LIMITS = re.compile(r"\b(?:unless|except|exceptions?|only (?:if|when|after|applies)|not apply|subject to)\b", re.I)


def cite(text: str, source: Source) -> str:
    return f"{uncited(text)} [{source.n}]"


def excerpt(found: Sequence[Sentence], picks: Sequence[int], room: int) -> str:
    """The first pick always; then its conditions, and further picks with theirs, as far as there is room."""
    chosen = {picks[0]}
    for pick in picks:
        needed, welcome = _belonging(pick, found)
        if len(_joined(found, chosen | needed)) <= room:
            chosen |= needed
        elif pick != picks[0]:
            continue
        for extra in [*sorted(needed), *welcome]:
            if len(_joined(found, chosen | {extra})) > room:
                break
            chosen.add(extra)
    return shortened(_joined(found, chosen), room)


def shortened(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    cut = text[: room - 2]
    return f"{cut.rpartition(' ')[0] or cut} {GAP}"


def _belonging(i: int, found: Sequence[Sentence]) -> tuple[set[int], list[int]]:
    """What a sentence cannot be quoted without, and what should follow it while there is room."""
    needed = {i}
    start = {sentence.line: j for j, sentence in reversed(list(enumerate(found)))}  # each line's first sentence

    def is_item(j: int) -> bool:
        return bool(LIST_ITEM.match(found[start[found[j].line]].text))

    if i and LEANS_BACK.match(found[i].text):
        needed.add(i - 1)
    if is_item(i):
        needed.add(start[found[i].line])
    above = next((j for j in reversed(range(i)) if found[j].text.endswith(":") or not is_item(j)), None)
    if above is not None and found[above].text.endswith(":"):
        needed.add(above)

    following = []
    for j in range(i + 1, len(found)):
        same_line = found[j].line == found[j - 1].line
        introduced = found[j - 1].text.endswith(":") or (found[i].text.endswith(":") and (is_item(j) or same_line))
        limiting = EXCEPTION.match(found[j].text) or (same_line and LIMITS.search(found[j].text))
        if not (introduced or limiting or (same_line and CONDITION.match(found[j].text))):
            break
        following.append(j)
        if limiting and j == i + 1:
            needed.add(j)
    return needed, following


def _joined(found: Sequence[Sentence], chosen: Iterable[int]) -> str:
    """In the source's order and lines. Words left out inside a line are marked."""
    lines = []
    for _, group in groupby(sorted(chosen), key=lambda i: found[i].line):
        kept = list(group)
        lines.append(
            " ".join(found[i].text if i == kept[0] or i - 1 in kept else f"{GAP} {found[i].text}" for i in kept)
        )
    return "\n".join(lines)
