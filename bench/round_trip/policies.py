"""Seeded policies with known content: what each section holds, and the facts that must come back from it."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal

SECTIONS = 5
LEFT, ABOVE = "<", "^"  # a cell that is merged into that neighbour


def _phrases(*parts: str) -> list[str]:
    return [" ".join(words) for words in product(*(part.split(", ") for part in parts))]


# No label is part of another, so each can be found by its words.
HEADINGS = _phrases("Travel, Leave, Overtime, Training, Relocation, Sickness", "rules, limits, claims, payments")
ROWS = _phrases(
    "Senior, Junior, Trainee, Night, Relief, Lead, Field, Visiting",
    "driver, analyst, nurse, cook, engineer, cleaner, buyer, warehouse packer",
)
COLUMNS = _phrases("Allowance, Notice, Yearly cap, Deposit, Waiting time, Bonus, Carried over, Top rate")
GROUPS = _phrases("Permanent, Fixed-term, Seasonal, Agency", "staff")
WORDS = _phrases("Regional, Duty, Central, Local, Branch, Area", "office, desk, panel, board, manager, committee")
UNITS = ["{} days", "{} hours", "${}", "{} baht", "{}"]
SENTENCES = [
    "A {who} may claim up to {n} hours in any one year, if the request is made in writing.",
    "The company pays ${n} towards the costs of a {who} who is asked to work at another site.",
    "After {n} days without a break in service, a {who} qualifies for the full benefit.",
    "No {who} has to wait for more than {n} days.",
    "Unless it is agreed otherwise beforehand, a {who} who leaves must first repay {n} baht.",
]


@dataclass(frozen=True)
class Label:
    own: str
    wrong: frozenset[str]  # none of these may stand between it and the value
    is_column: bool = False  # it must then be on the value's own line


@dataclass(frozen=True)
class Fact:
    value: str  # it occurs once in its policy
    labels: tuple[Label, ...] = ()


@dataclass
class Table:
    rows: list[list[str]]
    header: Sequence[int] = (0,)  # the rows that name the columns
    marking: Literal["marked", "bold", "plain"] = "marked"  # a marked header is also bold, and repeats on each page
    lines: Literal["grid", "across", "none", "tabs"] = "grid"
    is_tight: bool = False
    is_turned: bool = False  # its header reads upwards


@dataclass
class Section:
    facts: list[Fact]
    table: Table | None = None
    paragraphs: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)  # paragraphs under subheadings, side by side
    room_cm: float = 0  # if given, it starts this far above the foot of a page
    heading: str = ""
    feature: str = ""


@dataclass
class Policy:
    sections: list[Section]
    font: str = "Liberation Sans"
    points: int = 11
    traits: frozenset[str] = frozenset()


class Author:
    """Writes one section of each feature, and never uses a value twice."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._numbers = iter(rng.sample(range(41, 1000), 959))  # above any page or section number
        self._words = iter(rng.sample(WORDS, len(WORDS)))

    def prose(self) -> Section:
        paragraphs = [self._sentences(self.rng.randint(2, 5)) for _ in range(self.rng.randint(2, 6))]
        facts = [Fact(sentence) for paragraph in paragraphs for sentence in paragraph]
        return Section(facts, paragraphs=list(map(" ".join, paragraphs)), room_cm=self.rng.choice([0, 4]))

    def columns(self) -> Section:
        texts = {group: [self._sentences(3), self._sentences(2)] for group in self.rng.sample(GROUPS, 2)}
        facts = [Fact(text, (_label(group, texts),)) for group in texts for part in texts[group] for text in part]
        return Section(facts, columns={group: list(map(" ".join, parts)) for group, parts in texts.items()})

    def marked_header(self) -> Section:
        return self._headed(self._grid(has_words=True), lines=self.rng.choice(["grid", "across", "none"]))

    def bold_header(self) -> Section:
        return self._headed(self._grid(has_words=True), marking="bold", lines=self.rng.choice(["grid", "across"]))

    def plain_header(self) -> Section:
        return self._headed(self._grid(), marking="plain")

    def tabs(self) -> Section:
        return self._headed(self._grid(), marking="bold", lines="tabs")

    def tight_cells(self) -> Section:
        return self._headed(self._grid(has_words=True), is_tight=True)

    def turned_header(self) -> Section:
        return self._headed(self._grid(width=3), is_turned=True)

    def empty_cells(self) -> Section:
        rows = self._grid(width=3)
        for row in rows[1::2]:
            row[self.rng.randint(1, 3)] = ""
        return self._headed(rows, lines=self.rng.choice(["grid", "across"]))

    def key_list(self) -> Section:
        """No header: a key and its value, once or twice in each row."""
        across, has_words = self.rng.randint(1, 2), self.rng.random() < 0.5
        pairs = [[key, self._value(has_words)] for key in self.rng.sample(ROWS, 6)]
        facts = [Fact(value, (_label(key, _cells(pairs), but=[value]),)) for key, value in pairs]
        rows = [_cells(pairs[i : i + across]) for i in range(0, len(pairs), across)]
        return Section(facts, Table(rows, (), lines=self.rng.choice(["grid", "none", "tabs"])))

    def band_above_header(self) -> Section:
        rows = self._grid(width=3)
        band = self.rng.choice([["Owner: People team", LEFT, "Applies to: All sites", LEFT], ["Rates", *[LEFT] * 3]])
        return Section(_facts(rows), Table([band, *rows], (1,), "bold"))

    def second_header(self) -> Section:
        """Two tables in one grid, each under its label."""
        rows: list[list[str]] = []
        facts, groups, names = [], self.rng.sample(GROUPS, 2), self.rng.sample(COLUMNS, 4)
        for group, own in zip(groups, (names[:2], names[2:]), strict=True):
            part = [["Role", *own], *self._grid(height=3, width=2)[1:]]
            rows += [[group, "", ""], *part]
            facts += _facts(part, _label(group, groups))
        return Section(facts, Table(rows, (1, 6), "bold"))

    def section_rows(self) -> Section:
        header, *first = self._grid(height=self.rng.randint(2, 4))
        rows, facts, groups = [header], [], self.rng.sample(GROUPS, self.rng.randint(2, 3))
        rest = [self.rng.choice([LEFT, ""])] * (len(header) - 1)
        for group in groups:
            body = [[row[0], *(self._value() for _ in rest)] for row in first]
            rows += [[group, *rest], *body]
            facts += _facts([header, *body], _label(group, groups))
        return Section(facts, Table(rows, marking=self.rng.choice(["marked", "bold"])))

    def merged_down(self) -> Section:
        header, *body = self._grid(height=6, width=2)
        rows, facts, groups = [["Contract", *header]], [], self.rng.sample(GROUPS, 2)
        for group, part in zip(groups, (body[:3], body[3:]), strict=True):
            rows += [[ABOVE if i else group, *row] for i, row in enumerate(part)]
            facts += _facts([header, *part], _label(group, groups))
        return Section(facts, Table(rows))

    def merged_header(self) -> Section:
        header, *body = self._grid(width=4)
        groups, names = self.rng.sample(GROUPS, 2), header[1:3]
        facts = []
        for group, start in zip(groups, (1, 3), strict=True):
            part = [["Role", *names], *([row[0], *row[start : start + 2]] for row in body)]
            facts += _facts(part, _label(group, groups, is_column=True))
        top = [["Role", groups[0], LEFT, groups[1], LEFT], [ABOVE, *names, *names]]
        return Section(facts, Table([*top, *body], (0, 1)))

    def rows_over_a_page(self) -> Section:
        """The header repeats or not, and may be all that fits on the first page."""
        rows = self._grid(height=self.rng.randint(8, 16))
        table = Table(rows, marking=self.rng.choice(["marked", "bold"]), lines=self.rng.choice(["grid", "across"]))
        return Section(_facts(rows), table, room_cm=self.rng.uniform(2.6, 6))

    def cell_over_a_page(self) -> Section:
        texts = {key: self._sentences(4, who="worker") for key in self.rng.sample(ROWS, 3)}
        facts = [Fact(text, (_label(key, texts),)) for key in texts for text in texts[key]]
        rows = [["Role", "Rule"], *([key, " ".join(parts)] for key, parts in texts.items())]
        table = Table(rows, marking=self.rng.choice(["marked", "bold"]))
        return Section(facts, table, room_cm=self.rng.uniform(3.8, 8))

    def _headed(self, rows: list[list[str]], **looks: Any) -> Section:
        return Section(_facts(rows), Table(rows, **looks))

    def _grid(self, height: int = 0, width: int = 0, has_words: bool = False) -> list[list[str]]:
        names = self.rng.sample(COLUMNS, width or self.rng.randint(1, 3))
        keys = self.rng.sample(ROWS, height or self.rng.randint(3, 5))
        units = [self.rng.choice(UNITS) for _ in names]
        rows = [["Role", *names], *([key, *(unit.format(next(self._numbers)) for unit in units)] for key in keys)]
        if has_words and self.rng.random() < 0.5:
            for row in rows:
                row[-1] = "Approved by" if row is rows[0] else next(self._words)
        return rows

    def _value(self, is_words: bool = False) -> str:
        return next(self._words) if is_words else self.rng.choice(UNITS).format(next(self._numbers))

    def _sentences(self, count: int, who: str = "") -> list[str]:
        forms = self.rng.sample(SENTENCES, count)
        return [form.format(who=who or self.rng.choice(ROWS).lower(), n=next(self._numbers)) for form in forms]


FEATURES: dict[str, Callable[[Author], Section]] = {
    name.replace("_", " "): write for name, write in vars(Author).items() if not name.startswith("_")
}
TRAITS = (
    "justified",
    "condensed",
    "running header",
    "contents page",
    "typed contents",
    "numbered headings",
    "unstyled headings",
    "tagged",  # as a PDF, it has bookmarks and a structure tree
)


def policy(seed: int) -> Policy:
    rng = random.Random(seed)
    traits = {trait for trait in TRAITS if rng.random() < 0.35}
    if "contents page" in traits:
        traits.discard("typed contents")
    return policy_with(rng.sample(list(FEATURES), SECTIONS), traits, rng)


def policy_with(features: Sequence[str], traits: Iterable[str], rng: random.Random) -> Policy:
    """Write a section for each feature."""
    author = Author(rng)
    chosen = zip(features, rng.sample(HEADINGS, len(features)), strict=True)
    sections = [replace(FEATURES[feature](author), feature=feature, heading=heading) for feature, heading in chosen]
    return Policy(sections, rng.choice(["Liberation Sans", "Liberation Serif"]), rng.randint(9, 12), frozenset(traits))


def _facts(rows: Sequence[list[str]], *shared: Label) -> list[Fact]:
    """Each value under the first row, with its row's and its column's labels."""
    header, *body = rows
    return [
        Fact(value, (*shared, _label(row[0], _cells(body), but=row), _label(name, header, is_column=True)))
        for row in body
        for name, value in zip(header[1:], row[1:], strict=True)
        if value
    ]


def _label(own: str, others: Iterable[str], but: Iterable[str] = (), is_column: bool = False) -> Label:
    return Label(own, frozenset(others) - {own, "", *but}, is_column)


def _cells(rows: Iterable[list[str]]) -> list[str]:
    return [cell for row in rows for cell in row]
