"""Cut a passage into the pieces that can be quoted alone. A table of contents gives none."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from agent.language.figures import figures
from agent.language.sentences import EXCEPTION, LEANS_BACK, first_cell, source_sentences
from agent.language.wording import title, unmarked
from agent.records import Source
from rag.addresses import without_addresses
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import terms, words

LONGEST_TITLE = 10  # words
Title = tuple[str, ...]


@dataclass(frozen=True)
class QuotableRule:
    """A sentence with those that lean on it, or a list with its lead-in."""

    source: Source
    lines: tuple[str, ...]
    cited: tuple[int, ...]  # the source of each line, as a list may run on into the next passage
    paragraph: int  # of the source
    place: int  # in the paragraph
    is_cut: bool = False  # a list whose end is left out

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def follows(self, other: "QuotableRule") -> bool:
        return self.shares_paragraph(other) and self.place == other.place + 1

    def shares_paragraph(self, other: "QuotableRule") -> bool:
        return (self.source.n, self.paragraph) == (other.source.n, other.paragraph)


def titles_in(passages: Sequence[Passage]) -> set[Title]:
    """What a table of contents would list."""
    names = {
        name for each in passages for name in (PurePosixPath(each.file).stem, *each.heading.split(HEADING_SEPARATOR))
    }
    return set(filter(None, map(_as_title, names)))


def rules_in(sources: Sequence[Source], titles: Collection[Title]) -> list[QuotableRule]:
    """A list that runs over two passages is put together again. The second repeats its lead-in, if that is short."""
    rules: list[QuotableRule] = []
    for rule in (rule for source in sources for rule in _rules(source, titles)):
        last = rules[-1] if rules and rules[-1].source.heading == rule.source.heading else None
        if last and rule.lines[1:] and rule.paragraph == 0 and last.lines[0].endswith(rule.lines[0]):
            rules[-1] = replace(last, lines=last.lines + rule.lines[1:], cited=last.cited + rule.cited[1:])
        elif last and last.lines[1:] and last.source.n != rule.source.n and _is_item(rule.lines[0]):
            rules[-1] = replace(last, lines=last.lines + rule.lines, cited=last.cited + rule.cited)
        else:
            rules.append(rule)
    return rules


def _rules(source: Source, titles: Collection[Title]) -> list[QuotableRule]:
    rules = []
    for number, lines in enumerate(_paragraphs(source.text)):
        items = [line for line in lines if not line.endswith(":")]
        if sum(_is_signpost(item, titles) for item in items) > len(items) / 2:
            continue
        if lines[1:] or first_cell(lines[0]):
            *before, lead = [lines[0]] if _is_item(lines[0]) else _statements(lines[0])
            pieces = [*((each,) for each in before), (lead, *lines[1:])]
        else:
            pieces = [(each,) for each in _statements(lines[0]) if not each.endswith(":")]
        rules += [QuotableRule(source, each, (source.n,) * len(each), number, i) for i, each in enumerate(pieces)]
    return rules


def _paragraphs(text: str) -> Iterator[list[str]]:
    """A list is one, with its lead-in. Bullets that nothing introduces, and are whole sentences, are one each."""
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        introduced = bool(lines) and lines[0].endswith(":") and (len(lines) == 1 or _is_item(line))
        if lines and not (introduced or (_is_fragment(line) and _is_fragment(lines[-1]))):
            yield lines
            lines = []
        lines.append(line)
    if lines:
        yield lines


def _statements(line: str) -> list[str]:
    found: list[str] = []
    for sentence in source_sentences(line):
        if found and (LEANS_BACK.match(sentence) or EXCEPTION.match(sentence) or len(words(found[-1])) < 2):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _is_item(line: str) -> bool:
    return unmarked(line) != line or _is_fragment(line)


def _is_fragment(line: str) -> bool:
    """A row, or a few words that make no sentence."""
    is_short = len(words(line)) <= LONGEST_TITLE or ": " in line or unmarked(line) != line
    return bool(first_cell(line)) or (is_short and not without_addresses(line).endswith((".", "!", "?", ":", "。")))


def _is_signpost(line: str, titles: Collection[Title]) -> bool:
    """It only names a section, or is only a link."""
    if not _is_fragment(line) or first_cell(line):
        return False
    is_link = without_addresses(line) != line and line.endswith(")") and len(words(line)) <= LONGEST_TITLE
    return (is_link or _as_title(line) in titles) and all(each.kind == "count" for each in figures(line))


def _as_title(text: str) -> Title:
    """Without the number of its section or page."""
    return tuple(stem for stem in terms(title(text)) if not stem[0].isdigit())
