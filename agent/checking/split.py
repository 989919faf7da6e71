"""Split an answer into the statements that need checking."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from agent.checking.framing import is_framing, is_sign_off, is_title, promises, unattributed
from agent.language.figures import figures
from agent.language.wording import one_line, unmarked
from agent.records import CITATION, cited_numbers
from rag.sentences import sentences

MOST_TOKENS = 400  # of a statement to correct, as lining two up takes quadratic time
RULED = " \t|:=*_-"  # all that a line across the page, or under a table's heads, holds

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[A-Za-z]+|[^\s*`]")
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]+\*\*:?")
_YES_NO = re.compile(r"(yes|no)(?:,? (?:you|it|they|we|there) [\w'’]+(?: not)?)?\W*", re.I)
_PRONOUN = re.compile(
    r"(?:(?:but|however|and),? )?(?:it|they|(?:this|that|these|those) (?:is|are|can|must|may|will))\b", re.I
)


@dataclass(frozen=True)
class Statement:
    text: str  # exactly as the answer has it
    cites: tuple[int, ...] = ()
    lead_in: str = ""  # the line that introduces a bullet
    before: str = ""  # the sentence that its opening pronoun points to
    start: int = 0  # in the answer
    columns: tuple[str, ...] = ()  # of a table's row

    @property
    def words(self) -> str:
        """Its own words, with a table's cells named."""
        if not self.columns:
            return one_line(self.text)
        return "; ".join(f"{name}: {cell}" for name, cell in zip(self.columns, _cells(self.text), strict=False) if cell)

    @property
    def reading(self) -> str:
        return unattributed(f"{self.lead_in} {self.words}".strip())

    def corrected(self, reading: str) -> str:
        """The text with the changes that a corrected reading makes to it, or nothing if they lie elsewhere."""
        old, new = _TOKEN.findall(self.reading), _TOKEN.findall(reading)
        if not new or len(old) > MOST_TOKENS:
            return ""
        shown = list(_TOKEN.finditer(CITATION.sub(lambda found: " " * len(found[0]), self.text)))
        blocks = SequenceMatcher(None, old[::-1], [token[0] for token in reversed(shown)], False).get_matching_blocks()
        place = {len(old) - 1 - a - k: shown[-1 - b - k] for a, b, size in blocks for k in range(size)}
        spelt, text = list(_TOKEN.finditer(reading)), self.text
        changes = [change for change in SequenceMatcher(None, old, new, False).get_opcodes() if change[0] != "equal"]
        for _, first, last, begin, end in reversed(changes):
            words = reading[spelt[begin].start() : spelt[end - 1].end()] if begin < end else ""
            if first == last and first in place:
                text = f"{text[: place[first].start()]}{words} {text[place[first].start() :]}"
            elif first in place and last - 1 in place:
                text = text[: place[first].start()] + words + text[place[last - 1].end() :]
            else:
                return ""
        return "" if text == self.text else text

    @property
    def yes_or_no(self) -> str:
        found = _YES_NO.fullmatch(self.words)
        return found[1].lower() if found else ""

    @property
    def opening(self) -> str:
        """The yes or no with which a longer sentence begins."""
        word, comma, _ = self.reading.lower().partition(",")
        return word if comma and word in ("yes", "no") and not self.yes_or_no else ""

    @property
    def bare(self) -> bool:
        """It says nothing without the question: "Yes." or "15 days"."""
        if len(self.reading.split()) > 4 or not self.reading.isascii():
            return bool(self.yes_or_no)
        return bool(self.yes_or_no) or _names_only(self.reading)

    def clauses(self) -> list["Statement"]:
        """Cut at commas and colons, where each side is long enough to matter. A bullet or a row is read whole."""
        text, cuts = self.text, [0]
        if self.lead_in or self.columns:
            return [self]
        for at in range(2, len(text)):
            if text[at - 2 : at] in (", ", "; ", ": ") and len(text[cuts[-1] : at].split()) > 2 and " " in text[at:]:
                cuts.append(at)
        return [
            replace(self, text=text[start:end].rstrip(",;: "), start=self.start + start)
            for start, end in pairwise([*cuts, len(text)])
        ]


def split_answer(answer: str) -> list[Statement]:
    found: list[Statement] = []
    for paragraph in _paragraphs(answer):
        covered: list[Statement] = []
        cites: tuple[int, ...] = ()
        for statement in reversed(paragraph):  # a citation covers what precedes it
            cites = statement.cites or cites
            covered.append(replace(statement, cites=cites))
        for statement in reversed(covered):
            if not is_framing(statement.words) or (statement.lead_in and statement.text[-1] not in ".?!"):
                leans = found and _PRONOUN.match(statement.words)
                found.append(replace(statement, before=found[-1].reading if leans else ""))
    return found


def whole_answer(answer: str) -> Statement:
    """For an answer in which no claim was found. It still answers the question, as "Of course!" does."""
    return Statement(answer.strip(), cited_numbers(answer))


def _paragraphs(answer: str) -> Iterator[list[Statement]]:
    ended = answer.splitlines(keepends=True)
    starts = accumulate(map(len, ended), initial=0)
    lines = [(start, line.rstrip()) for start, line in zip(starts, ended, strict=False) if line.strip()]
    paragraph: list[Statement] = []
    leads: list[tuple[int, Statement]] = []  # each with its indent; -1 for a line that is no list item
    columns: tuple[str, ...] = ()
    signed, end = False, 0
    for i, (start, line) in enumerate(lines):
        following = lines[i + 1][1].strip() if i + 1 < len(lines) else ""
        text = unmarked(line).lstrip(" \t>")
        listed, row = unmarked(line) != line, text.startswith("|")
        if answer.count("\n", end, start) > 1 and not (listed and leads) and one_line(text):
            yield paragraph
            paragraph = []
        end = start + len(line)
        if not line.strip(RULED):
            continue
        if "|" in text and "|" in following and not following.strip(RULED):
            columns = tuple(_cells(text))
            continue
        if columns and "|" in text:
            paragraph.append(Statement(text, cited_numbers(text), start=end - len(text), columns=columns))
            continue
        columns, indent = (), len(line) - len(line.lstrip()) if listed or row else -1
        leads = [(depth, lead) for depth, lead in leads if depth < indent]
        if (_HEADING.fullmatch(text) and not listed and is_title(one_line(text).lstrip("# "))) or (
            signed and _signature(text)
        ):
            continue
        signed = signed or (is_sign_off(one_line(text)) and len(lines) - i <= 6)
        lead_in = " ".join(lead.words for _, lead in leads if not is_framing(lead.words) or is_title(lead.words))
        inherited = tuple(n for _, lead in leads for n in lead.cites)
        parts = list(_sentences(text, end - len(text)))
        if one_line(text).endswith(":") and following:
            if unmarked(following) != following:
                leads.append((indent, parts.pop()))
            elif not promises(parts[-1].words):
                parts.pop()
        if listed:  # an item's own citation comes before that of a later item
            inherited = cited_numbers(text) or inherited
        paragraph += [
            replace(part, lead_in=lead_in if n == 0 else "", cites=part.cites or inherited)
            for n, part in enumerate(parts)
        ]
    yield paragraph


def _sentences(line: str, offset: int) -> Iterator[Statement]:
    """Citations and emphasis are blanked out to find the ends, and then go with the sentence before them."""
    blanked = CITATION.sub(lambda found: " " * len(found[0]), line.replace("],", "] ")).replace("**", "  ")
    blanked = re.sub(r"^( *No)\.(?= +\D)", r"\1!", blanked)  # an answer, not short for "number"
    starts, at = [], 0
    for sentence in sentences(blanked):
        if words := sentence.strip():
            at = blanked.index(words, at)
            starts.append(at - 2 if line[:at].endswith(" **") else at)
            at += len(words)
    starts = [0, *starts[1:]]
    for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
        text = line[start:end].rstrip()
        yield Statement(text, cited_numbers(text), start=offset + start)


def _signature(line: str) -> bool:
    """A telephone number is no rule's figure, but "40 days" is."""
    return all(figure.kind == "count" for figure in figures(line)) and _names_only(one_line(line))


def _names_only(text: str) -> bool:
    """Its numbers and addresses aside."""
    kept = [word for word in text.split() if "@" not in word and not any(map(str.isdigit, word))]
    return is_title(" ".join(kept).rstrip(".!"))


def _cells(row: str) -> list[str]:
    return [one_line(cell) for cell in row.strip().strip("|").split("|")]
