"""The dates and numbers that may tell a file's edition, though it does not say so. They only ever raise a doubt."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from agent.language.dates import DATE, common_era, read_date, years_in
from agent.language.figures import amount_kinds
from agent.language.wording import plain_text
from rag.documents import Passage

LONGEST_LABEL = 80  # characters of a line such as "Issued: 1 March 2024"
TITLE_LINES = 3
_RUN_TOGETHER = re.compile(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)")  # as in "leave_20240301.docx"
_NUMBERED = re.compile(r"([^\W\d_]+)[ .:_-]{0,2}(\d{1,3}(?:\.\d{1,3})*)(?!\d)")  # as in "v2" or "Issue 3.1"


def mentioned_days(name: str, passages: Sequence[Passage]) -> set[date]:
    """Return those of its name, headings, opening and short lines. One that is unclear counts as its earliest."""
    opening = passages[0].text.splitlines() if passages else []
    lines = [line for passage in passages for line in passage.text.splitlines() if len(line) <= LONGEST_LABEL]
    headings = [passage.heading for passage in passages]
    titles = [line for line in opening[:TITLE_LINES] if _is_a_label(line)]
    days = {day for text in {*opening, *lines, *headings} for day in _days(text)}
    for title in [_RUN_TOGETHER.sub(r"\1-\2-\3", name.replace("_", " ")), *headings[:1], *titles]:
        days.update(list(_days(title)) or _new_years(title))
    return days


def is_numbered_lower(name: str, passages: Sequence[Passage], other_name: str, others: Sequence[Passage]) -> bool:
    """Whether the same word has a lower number after it in the one's name or title lines than in the other's."""
    own, theirs = _numbers(name, passages), _numbers(other_name, others)
    differing = [own[word] < theirs[word] for word in own if word in theirs and own[word] != theirs[word]]
    return bool(differing) and all(differing)


def _numbers(name: str, passages: Sequence[Passage]) -> dict[str, tuple[int, ...]]:
    opening = [line for each in passages[:1] for line in (each.heading, *each.text.splitlines()[:TITLE_LINES])]
    titles = [name, *(line for line in opening if _is_a_label(line) and not line.endswith("."))]
    found = (each for title in titles for each in _NUMBERED.findall(re.sub(DATE, "", plain_text(title))))
    return {word: tuple(map(int, number.split("."))) for word, number in found}


def _days(text: str) -> Iterator[date]:
    for written in re.findall(DATE, plain_text(text)):
        yield read_date(written).day or min(_new_years(written), default=date.min)


def _new_years(text: str) -> list[date]:
    return [date(common_era(int(year)), 1, 1) for year in years_in(text)]


def _is_a_label(line: str) -> bool:
    """Whether it may be about the document, and not one of its rules."""
    is_short = len(line) <= LONGEST_LABEL or not line.endswith(".")
    return is_short and not amount_kinds(line)
