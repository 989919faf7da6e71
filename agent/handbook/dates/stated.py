"""Find where a document says that it, a section or a clause begins or ends, and give its passages those dates.

A date in passing is no such statement. HR's dates take the place of those that are stated.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from agent import clock
from agent.language.dates import DATE, read_date, spelt
from agent.language.figures import amount_kinds
from agent.language.wording import plain_text
from agent.store.document_store import ChosenDates
from rag.documents import HEADING_SEPARATOR, Block, DatedClause, Passage, Reading
from rag.tokens import sentences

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
    paths = list(_paths(blocks))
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


def _paths(blocks: Sequence[Block]) -> Iterator[tuple[str, ...]]:
    path: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            path = [*(above for above in path if above.level < block.level), block]
        yield tuple(dict.fromkeys(above.text for above in path))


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
