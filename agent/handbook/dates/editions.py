"""What tells one edition from another: a sentence that replaces a document whole, or its dates and numbers.

Dates and numbers that are only mentioned never do more than raise a doubt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import PurePosixPath

from agent.handbook.dates.stated import LONGEST_STATEMENT
from agent.language.dates import ANY_YEAR, DATE, common_era, dates_in, read_date, years_in
from agent.language.figures import amount_kinds
from agent.language.wording import plain_text
from rag.documents import Passage, Reading
from rag.tokens import sentences, words

LONGEST_TITLE = 120
_HINT = re.compile(r"replac|supersed|place of|withdraw|revok|repeal|rescind|cancel|no longer|แทน|ยกเลิก", re.I)
_ENDS = r"(?:replaces?|supersedes?|withdraws?|revokes?|repeals?|rescinds?|cancels?|takes? the place of)"
_ACTIVE = re.compile(
    rf"(?:^|(?P<subject>.*?) )(?:{_ENDS} and )?{_ENDS}(?: ?[:;|])?(?: [a-z ]{{1,20}}:)? (?P<names>.+)"
    r"|.*?(?:ให้ยกเลิก|ใช้แทน|นี้แทน(?:ที่)?) ?(?P<thai>.+)"
)
_PASSIVE = re.compile(
    r"(?P<names>.+?) (?:(?:is|are|has been|have been|will be|shall be) (?:hereby |now )?"
    r"(?:withdrawn|revoked|repealed|rescinded|cancell?ed|replaced|superseded)|no longer appl(?:y|ies))"
    r"(?:\W*$| (?:by|with) (?:this|these)\b| (?:from|as of|with|in full|in its entirety|and)\b)"
)
_OPENING = re.compile(rf"^(?:from|as of|effective|with effect from|on) (?:{DATE}|that date|this date),? ")
_STARTING = (" from ", " as of ")
_ITSELF = re.compile(r"(?:this|these|it|the (?:new|revised))\b|[a-z ]{1,20}:$")  # or a table's column
# A denial, a condition or a part: the other document goes on.
_LIMITED = re.compile(
    r"\b(?:not|never|neither|no(?! longer|\.)|may|might|if|where|when|unless|except|extent|conflicts?|only|partly"
    r"|partially|temporarily|during|until)\b|ไม่|เฉพาะ|ยกเว้น"
)
_NOT_OF_A_TITLE = re.compile(r"v?\d+(?:\.\d+)*|the|and|version|edition|ปี|พ|ศ")
_BEFORE_A_TITLE = {"our", "both", "previous", "earlier", "existing", "current", "old", "former", "prior", "company's"}
_KINDS = {"policy", "policies", "handbook", "manual", "procedure", "procedures", "guide", "guidelines", "rules", "memo"}
_PARTS = {"section", "sections", "clause", "clauses", "part", "parts", "paragraph", "paragraphs", "chapter", "appendix"}
_AFTER_A_TITLE = re.compile(
    rf"$|(?:which|dated|issued|published|effective|from|as of|with (?:immediate )?effect|in full|in its entirety"
    rf"|in their entirety|entirely|of (?:{DATE}|{ANY_YEAR.pattern})|on {DATE})\b|ฉบับ|ลง ?วัน|ตั้งแต่"
)

LONGEST_LABEL = 80  # characters of a line such as "Issued: 1 March 2024"
TITLE_LINES = 3
_RUN_TOGETHER = re.compile(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)")  # as in "leave_20240301.docx"
_NUMBERED = re.compile(r"([^\W\d_]+)[ .:_-]{0,2}(\d{1,3}(?:\.\d{1,3})*)(?!\d)")  # as in "v2" or "Issue 3.1"


@dataclass(frozen=True)
class NamedTitle:
    key: str  # see `title_key`
    years: frozenset[str]


@dataclass(frozen=True)
class Replacement:
    """One sentence that puts an end to other documents."""

    quote: str
    titles: tuple[NamedTitle, ...]  # each way in which its words can be read as a title
    day: date | None = None  # if it gives one


def titles_of(name: str, reading: Reading) -> tuple[str, ...]:
    """What another document may call this one."""
    first = reading.blocks[0].text
    heading = next((block.text for block in reading.blocks[:5] if block.kind == "heading"), first)
    titles = [PurePosixPath(name).stem, PurePosixPath(name).name, heading, reading.front_matter.get("title", "")]
    return tuple(title for title in titles if 0 < len(title) <= LONGEST_TITLE)


@lru_cache(maxsize=20_000)
def title_key(title: str) -> str:
    """The same whatever the case, punctuation, year and version number."""
    return "".join(word for word in words(plain_text(title)) if not _NOT_OF_A_TITLE.fullmatch(word))


def replacements(name: str, reading: Reading) -> list[Replacement]:
    said = [f"{key}: {value}" for key, value in reading.front_matter.items() if key in ("replaces", "supersedes")]
    said += [sentence for block in reading.blocks if _HINT.search(block.text) for sentence in sentences(block.text)]
    found = []
    for sentence in said:
        if len(sentence) <= LONGEST_STATEMENT and (names := _names(plain_text(sentence), titles_of(name, reading))):
            days = (day for before, day, _ in dates_in(sentence) if f" {before.lower()}".endswith(_STARTING))
            found.append(Replacement(sentence, tuple(_titles(names)), next(days, None)))
    return found


def _names(sentence: str, own_titles: tuple[str, ...]) -> str:
    """The words that say what is replaced."""
    if not _HINT.search(sentence) or _LIMITED.search(re.sub(DATE, "", sentence)):
        return ""
    sentence = _OPENING.sub("", sentence)
    if not (active := _ACTIVE.match(sentence)):
        return passive["names"] if (passive := _PASSIVE.match(sentence)) else ""
    subject = active["subject"]
    if subject and not _ITSELF.match(subject) and title_key(subject) not in map(title_key, own_titles):
        return ""
    return active["names"] or active["thai"]


def _titles(names: str) -> Iterator[NamedTitle]:
    """A title fills an item of the list, or several if it has "and" in it. "Section 4 of the Handbook" is not one."""
    items = _items(names)
    for first in range(len(items)):
        run: list[str] = []
        for item, following in zip(items[first:], [*items[first + 1 :], []], strict=True):
            only_a_part = _PARTS & set(following[:1]) and "of" not in following  # "the Handbook, section 4"
            for at, word in enumerate(item, 1):
                if word not in _BEFORE_A_TITLE or title_key(" ".join(run)):
                    run.append(word)
                rest = " ".join(item[at:])
                if _AFTER_A_TITLE.match(rest) and not only_a_part and (key := title_key(" ".join(run))):
                    own_year = rest if rest.startswith(("of ", "dated ")) else ""
                    yield NamedTitle(key, years_in(" ".join([*run, own_year])))
        # In "sections 2 and 3 of the Handbook and the Travel Policy", the parts may be of both.
        if (_PARTS | {"in"}) & set(items[first]):
            return


def _items(names: str) -> list[list[str]]:
    """The "and" of "Health and Safety Policy" divides nothing."""
    items: list[list[str]] = []
    for piece in filter(None, map(words, re.split(r"[,;(&]|\band\b|และ", names))):
        last = items[-1][-1] if items else ""
        if not items or last in _KINDS or last[-1].isdigit() or piece[0] in {"the", "our", *_PARTS}:
            items.append(piece)
        else:
            items[-1] += piece
    return items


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
