"""The dates that may tell a file's edition, though it does not call them effective. They only ever raise a doubt."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from agent.language.dates import DATE, common_era, read_date, years_in
from agent.language.figures import figures
from agent.language.wording import plain_text
from rag.documents import Passage

LONGEST_LABEL = 80  # characters of a line such as "Issued: 1 March 2024"
TITLE_LINES = 3
_RUN_TOGETHER = re.compile(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)")  # as in "leave_20240301.docx"


def mentioned_days(name: str, passages: Sequence[Passage]) -> set[date]:
    """Return those of its name, headings, opening and short lines. One that is unclear counts as its earliest."""
    opening = passages[0].text.splitlines() if passages else []
    lines = [line for passage in passages for line in passage.text.splitlines() if len(line) <= LONGEST_LABEL]
    headings = [passage.heading for passage in passages]
    titles = [line for line in opening[:TITLE_LINES] if not line.endswith(".") and not _has_money(line)]
    days = {day for text in {*opening, *lines, *headings} for day in _days(text)}
    for title in [_RUN_TOGETHER.sub(r"\1-\2-\3", name.replace("_", " ")), *headings[:1], *titles]:
        days.update(list(_days(title)) or _new_years(title))
    return days


def _days(text: str) -> Iterator[date]:
    for written in re.findall(DATE, plain_text(text)):
        yield read_date(written).day or min(_new_years(written), default=date.min)


def _new_years(text: str) -> list[date]:
    return [date(common_era(int(year)), 1, 1) for year in years_in(text)]


def _has_money(line: str) -> bool:
    return any(figure.kind == "money" for figure in figures(line))
