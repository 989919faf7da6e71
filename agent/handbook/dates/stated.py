"""Find where a document says that it, a section or a clause begins or ends, or that it replaces another whole.

A date in passing is no such statement, and only ever raises a doubt. HR's dates take the place of those stated.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

from agent import clock
from agent.language.dates import ANY_YEAR, DATE, common_era, dates_in, read_date, spelt, years_in
from agent.language.figures import amount_kinds
from agent.language.wording import plain_text
from agent.store.document_store import ChosenDates
from rag.documents import HEADING_SEPARATOR, Block, DatedClause, Passage, Reading
from rag.passages import with_paths
from rag.tokens import sentences, words

DateKind = Literal["effective", "expires"]
Origin = Literal["front matter", "text", "HR"]

LONGEST_STATEMENT = 600
KEYS: dict[DateKind, tuple[str, ...]] = {
    "effective": ("effective", "effectivedate", "effectivefrom", "validfrom"),
    "expires": ("expires", "expiry", "expirydate", "expirationdate", "enddate", "validuntil", "effectiveuntil"),
}

_FROM = r"(?: (?:as of|as from|as at|from|on and from|on|starting(?: on| from)?|beginning(?: on)?|since))?"
_BEGINS = (
    rf"(?:(?:effective date|date effective|date of effect|commencement date|effective|with effect|in (?:force|effect)"
    rf"|(?:takes?|took) effect|(?:comes?|came|goes|enters?) into (?:force|effect)){_FROM}"
    r"|(?:valid|appl(?:y|ies|icable)) (?:from|as of)"
    r"|(?:วันที่)?(?:มีผล|ให้ใช้|เริ่มใช้)(?:ใช้|บังคับ){0,2} ?(?:ตั้งแต่|เมื่อ|ใน|ณ)?)"
)
_ENDS = (
    r"(?:(?:expir(?:y|ation) date|end date|expir(?:es?|ed|y)|lapses)(?: on| after)?"
    r"|(?:valid|effective|applies|in (?:force|effect)) (?:until|through|till|to)"
    r"|(?:วันที่|วัน)?(?:สิ้นสุด|หมดอายุ|สิ้นผล)(?:เมื่อ|ใน)?|(?:มีผล|ใช้ได้)(?:ใช้|บังคับ){0,2}(?:จน)?ถึง)"
)
_GAP = r" ?(?:[:;|-] ?)?(?:[a-z]{1,12}: )?"  # a table's row may name its column
_BOOK, _SLIP = "handbook|manual", "amendment|addendum|memo|memorandum|notice"  # a slip may be pasted into a book
_WHOLE = f"{_BOOK}|{_SLIP}|document|edition|version|draft"
_PART = "policy|section|clause|chapter|rules?|changes?|update|procedure|guidelines?|scheme|programm?e?|benefit|terms"
_SUBJECT = re.compile(
    rf"(?:(?:this|these) (?:[\w-]+ ){{0,4}}?|the (?:new |revised |following )?)(?:(?P<whole>{_WHOLE})|{_PART})\b"
    r"|(?:ทั้งนี้ ?)?(?:(?P<thai>ประกาศ|ระเบียบ|คู่มือ|ข้อบังคับ)|นโยบาย|ข้อ|หมวด)[^ ]{0,40}?นี้"
)
_VERB = re.compile(r" ?(?:(?:is|are|was|shall|will|be|becomes?|became|remains?|ให้|จะ) ?){0,3}|.{1,200} and (?:is )?")
_STATEMENT = re.compile(
    rf"(?<![a-z])(?:(?:{_ENDS}|(?P<weak>ends|ended)(?: on)?){_GAP}(?P<only_last>{DATE})"
    rf"|(?:{_BEGINS}|(?P<opening>^(?:from|as of|starting(?: on| from)?|beginning(?: on)?|(?:ทั้งนี้ ?)?ตั้งแต่)))"
    rf"{_GAP}(?P<first>{DATE})(?: ?(?:เป็นต้นไป|onwards?))?"
    rf"(?:,? ?(?:and )?(?:(?:is |remains )?{_ENDS}|ends(?: on)?|-|—|to|until|through|(?:จน)?ถึง)"
    rf"{_GAP}(?P<last>{DATE}))?)"
)
_LABEL_START = re.compile(r"(?:^|[|·•;(\[—]| -|^[^:]{1,20}:|^(?:version|revision|v)[ \d.]{1,8},)\W*(?:policy |and )?$")
_LABEL_END = re.compile(r"\W*$| ?[|·•;)\]—]| - |\.? [a-z ]{1,20}: | for all (?:employees|staff)\W*$")
_BARE = re.compile(rf"(?:date: ?)?{DATE}\.?")
_YEAR = re.compile(r"\d{4}|[๐-๙]{4}|\d[/.]\d\d?[/.]\d\d")
_DATE_HEADING = re.compile(r"[\d. ]*(?:effective date|commencement|วันที่มีผล|การบังคับใช้|วันบังคับใช้)")
_FORMAL_HEADING = re.compile(
    rf"{_DATE_HEADING.pattern}|[\d. ]*(?:document (?:control|information)|version(?: \S+)?|about this(?: \w+)?"
    r"|(?:approval|review|validity|status)(?: date| history)?|purpose|scope|introduction|overview)(?: and \w+)?$"
)
_AMENDING_TITLE = re.compile(r"(?<![a-z])(?:amendment|addendum|policy[ _-](?:update|change))(?![a-z])|แก้ไข")
_AMENDING = re.compile(
    rf"(?:^|\b(?:it|{_WHOLE}|{_PART}|this|and|which) (?:hereby |also )?)(?:amends|supersedes|overrides|replaces)\b"
    r"|^amendment\b"
    r"|\b(?:is|are) (?:hereby )?amended\b|\b(?:section|clause) [\d.]+ is (?:hereby )?replaced"
    r"|แก้ไขเพิ่มเติม|ให้ยกเลิก|ให้แก้ไข|(?:ใช้|นี้)แทน"
)

LONGEST_TITLE = 120
_HINT = re.compile(r"replac|supersed|place of|withdraw|revok|repeal|rescind|cancel|no longer|แทน|ยกเลิก", re.I)
_REPLACES = r"(?:replaces?|supersedes?|withdraws?|revokes?|repeals?|rescinds?|cancels?|takes? the place of)"
_ACTIVE = re.compile(
    rf"(?:^|(?P<subject>.*?) )(?:{_REPLACES} and )?{_REPLACES}(?: ?[:;|])?(?: [a-z ]{{1,20}}:)? (?P<names>.+)"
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
class Stated:
    """One date, and where it came from."""

    kind: DateKind
    day: date | None  # None: see the problem
    origin: Origin
    quote: str = ""
    section: str = ""  # a heading path; empty for the whole file
    clause: str = ""  # the one sentence that it dates, if it dates no more
    problem: str = ""
    bound: date | None = None  # of an ambiguous one: the earliest that it could begin, or the latest that it could end

    @property
    def is_of_a_part(self) -> bool:
        return bool(self.section or self.clause)

    @property
    def ruling_out(self) -> date | None:
        """An ambiguous date's bound if, however it is read, the rule has ended or has yet to begin."""
        bound, today = self.bound, clock.today()
        return bound if bound and (bound < today if self.kind == "expires" else bound > today) else None

    @property
    def summary(self) -> str:
        if not self.day:
            return f"The {'effective' if self.kind == 'effective' else 'end'} date is not used. {self.problem}"
        return f"{'Effective' if self.kind == 'effective' else 'In force until'} {spelt(self.day)}"

    @property
    def provenance(self) -> str:
        return "set by HR" if self.origin == "HR" else f"from the {self.origin}: “{self.quote}”"


def stated_dates(name: str, reading: Reading) -> list[Stated]:
    """Front matter first, then in the text's order. The first of its kind for a part is the one that counts."""
    settings = {"".join(filter(str.isalnum, key)): (key, value) for key, value in reading.front_matter.items()}
    found = [
        _stated(kind, settings[key][1], "front matter", ": ".join(settings[key]))
        for kind, keys in KEYS.items()
        for key in keys
        if key in settings and settings[key][1].lower() not in ("never", "none", "null", "n/a", "~", "-")
    ]
    title = _title(name, reading)
    is_amendment = _AMENDING_TITLE.search(title)
    found += _in_text(reading.blocks, bool(re.search(_BOOK, title)) and not (re.search(_SLIP, title) or is_amendment))
    begins = [each for each in found if each.kind == "effective"]
    if len(begins) == 1 and begins[0].clause and is_amendment:
        found = [replace(each, section="", clause="") if each is begins[0] else each for each in found]
    first = {(each.section, each.clause, each.kind): each for each in reversed(found)}
    return [each for each in found if first[each.section, each.clause, each.kind] is each]


def amends(name: str, reading: Reading) -> bool:
    """Whether the document says that it changes or takes the place of others."""
    is_declared = {"amends", "replaces", "supersedes"} & set(reading.front_matter)
    if is_declared or _AMENDING_TITLE.search(_title(name, reading)):
        return True
    return any(_AMENDING.search(block.text.lower()) for block in reading.blocks)


def _title(name: str, reading: Reading) -> str:
    heading = next((block.text for block in reading.blocks if block.kind == "heading"), "")
    return f"{name} {heading}".lower()


def _in_text(blocks: Sequence[Block], is_book: bool) -> Iterator[Stated]:
    if not any(_YEAR.search(block.text) for block in blocks):
        return
    paths = [path for _, path in with_paths(blocks)]
    sizes = Counter(path[:depth] for path in paths for depth in range(1, len(path) + 1))
    title = next((i for i, path in enumerate(paths) if path), 0)
    # A heading over all the rest is the file's title, unless rules come before it.
    whole = len(blocks) - (0 if any(amount_kinds(block.text) for block in blocks[:title]) else title)
    for i, (block, path) in enumerate(zip(blocks, paths, strict=True)):
        if not _YEAR.search(block.text):
            continue
        heading = plain_text(path[-1]) if path else ""
        # A section that is nothing but the statement, or is about the document, dates what it stands in.
        is_alone = sizes[path] == 1 if block.kind == "heading" else sizes[path] == 2 and _says_only_when(block.text)
        scope = path[:-1] if is_alone or _FORMAL_HEADING.match(heading) else path
        section = "" if sizes[scope] == whole else HEADING_SEPARATOR.join(scope)
        at_the_top = not path or (i == title + 1 and not section and len(path) == 1)
        if _BARE.fullmatch(plain_text(block.text)) and ((at_the_top and i < 3) or _DATE_HEADING.match(heading)):
            yield _stated("effective", block.text, "text", block.text, section)
            continue
        for sentence in (each for each in sentences(block.text) if len(each) <= LONGEST_STATEMENT):
            yield from _in_sentence(sentence, block.kind == "heading", section, HEADING_SEPARATOR.join(path), is_book)


def _says_only_when(text: str) -> bool:
    """Whether each sentence gives a date, or says what is replaced."""
    plain = [plain_text(sentence) for sentence in sentences(text)]
    is_formal = all(_STATEMENT.search(each) or _AMENDING.search(each) or _BARE.fullmatch(each) for each in plain)
    return is_formal and not amount_kinds(text)


def _in_sentence(sentence: str, is_heading: bool, section: str, own_section: str, is_book: bool) -> Iterator[Stated]:
    plain = plain_text(sentence)
    for found in _STATEMENT.finditer(plain):
        before, after = plain[: found.start()], plain[found.end() :]
        subject = _SUBJECT.match(before)
        is_label = _LABEL_END.match(after) and (is_heading or _LABEL_START.search(before)) and not found["weak"]
        # In "Our licence (expires 1 May 2025)" it is not the section that ends.
        is_aside = not found["first"] and re.search(r"\w", before) and not re.search(r"[|·•]|effective|version", before)
        has_rule = bool(amount_kinds(f"{before} | {after}"))
        if subject and _VERB.fullmatch(before, subject.end()):
            is_whole = subject["whole"] and not (is_book and re.fullmatch(_SLIP, subject["whole"]))
            place = ("" if is_whole or subject["thai"] else section, "")
        elif is_label and (is_heading or not (has_rule or is_aside)):
            place = (section, "")
        elif found["first"] and not is_heading and (has_rule or not (before or found["opening"])):
            place = (own_section, sentence)
        else:
            continue
        kinds: dict[str, DateKind] = {"first": "effective", "last": "expires", "only_last": "expires"}
        for group, kind in kinds.items():
            if found[group]:
                yield _stated(kind, sentence[slice(*found.span(group))], "text", sentence, *place)


def _stated(kind: DateKind, text: str, origin: Origin, quote: str, section: str = "", clause: str = "") -> Stated:
    written = read_date(text, is_end=kind == "expires")
    bound = (max if kind == "expires" else min)(written.readings, default=None)
    return Stated(kind, written.day, origin, quote, section, clause, written.problem, bound)


def corrected(stated: Sequence[Stated], chosen: Sequence[ChosenDates]) -> list[Stated]:
    """The whole file's dates come first. A date that HR left as it was read keeps its origin."""
    parts = {(each.section, each.clause) for each in chosen}
    dates = [each for each in stated if (each.section, each.clause) not in parts]
    read = {(each.section, each.clause, each.kind, each.day): each for each in stated}
    for choice in chosen:
        days: dict[DateKind, date | None] = {"effective": choice.effective, "expires": choice.expires}
        for kind, day in days.items():
            if day:
                by_hr = Stated(kind, day, "HR", section=choice.section, clause=choice.clause)
                dates.append(read.get((choice.section, choice.clause, kind, day), by_hr))
    return sorted(dates, key=lambda each: each.is_of_a_part)


def with_dates(passages: Sequence[Passage], dates: Sequence[Stated]) -> list[Passage]:
    """A clause's own date comes before its section's, and a section's before the file's."""
    days = {(each.section, each.clause, each.kind): day for each in dates if (day := each.day or each.ruling_out)}
    clauses: dict[str, dict[str, None]] = {}
    for section, clause, _ in days:
        if clause:
            clauses.setdefault(section, {})[clause] = None

    def dated(passage: Passage) -> Passage:
        path = passage.heading.split(HEADING_SEPARATOR)
        within = [HEADING_SEPARATOR.join(path[:depth]) for depth in range(len(path), -1, -1)]
        effective, expires = (next(filter(None, (days.get((s, "", kind)) for s in within)), None) for kind in KEYS)
        own = tuple(
            DatedClause(text, days.get((section, text, "effective"), effective), days.get((section, text, "expires")))
            for section in (passage.heading, "")
            for text in clauses.get(section, ())
            if text in passage.text
        )
        return replace(passage, effective=effective, expires=expires, clauses=own)

    return [dated(passage) for passage in passages] if days else list(passages)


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
    found, own_titles = [], titles_of(name, reading)
    for sentence in said:
        if len(sentence) <= LONGEST_STATEMENT and (names := _names(plain_text(sentence), own_titles)):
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
