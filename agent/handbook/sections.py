"""Put a section's passages together again, as a person would read it."""

from collections.abc import Sequence

from agent.handbook.handbook import Handbook
from agent.language.sentences import source_sentences
from agent.records import Source, as_source
from rag.addresses import without_addresses
from rag.documents import Passage
from rag.tables import as_markdown


def section_around(passage: Passage, handbook: Handbook, room: int, onwards: bool = False) -> Source:
    """Return the passage's section as it is in force. One longer than `room` gives the part around, or after, it."""
    whole = _same_section(passage, handbook)
    at = _place(passage, whole)
    first = last = at
    room -= _length(whole[at])
    for distance in range(1, len(whole)):
        before = (first, last)
        if last + 1 == at + distance < len(whole) and _length(whole[last + 1]) <= room:
            last, room = last + 1, room - _length(whole[last + 1])
        if not onwards and first - 1 == at - distance >= 0 and _length(whole[first - 1]) <= room:
            first, room = first - 1, room - _length(whole[first - 1])
        if (first, last) == before:
            break
    parts = [*handbook.still_in_force(whole[first:at]), passage, *handbook.still_in_force(whole[at + 1 : last + 1])]
    changes = {"text": joined(parts), "is_excerpt": last - first + 1 < len(whole), "ocr": any(p.ocr for p in parts)}
    return as_source(passage).model_copy(update=changes)


def passages_of(source: Source, handbook: Handbook) -> list[Passage]:
    """Return the whole passages that a source draws on, whatever their dates."""
    own = set(source_sentences(source.text))
    return [each for each in _same_section(source, handbook) if not own.isdisjoint(source_sentences(each.text))]


def passages_within(source: Source, handbook: Handbook) -> list[Passage]:
    """Return the passages in force that a source holds whole. Those of a long list all share its lead-in."""
    current, held = handbook.still_in_force(passages_of(source, handbook)), source.plain
    return [each for each in current if all(line in held for line in each.text.split("\n"))]


def passage_after(passage: Passage, handbook: Handbook) -> Passage | None:
    """Return the next passage of its section that is in force."""
    whole = _same_section(passage, handbook)
    return next(iter(handbook.still_in_force(whole[_place(passage, whole) + 1 :])), None)


def is_in_force(source: Source, handbook: Handbook) -> bool:
    """Whether this handbook, which is one reader's on one day, still says all of it in that section."""
    current = "\n".join(each.text for each in handbook.still_in_force(passages_of(source, handbook)))
    return all(sentence in current for sentence in source_sentences(source.text))


def _same_section(part: Passage | Source, handbook: Handbook) -> list[Passage]:
    same = [each for each in handbook.corpus.section(part.file, part.heading) if each.document_id == part.document_id]
    return [each for each in same if each.expires == part.expires] or same  # a version may have come back


def _place(passage: Passage, whole: Sequence[Passage]) -> int:
    if (at := next((at for at, each in enumerate(whole) if each.text == passage.text), None)) is not None:
        return at
    kept = source_sentences(passage.text)  # it has lost the sentences that are not in force
    return next(at for at, each in enumerate(whole) if all(sentence in each.text for sentence in kept))


def _length(passage: Passage) -> int:
    return len(without_addresses(passage.text)) + 1


def joined(passages: Sequence[Passage]) -> str:
    """With its tables in Markdown, and without the lead-in that each passage of a long list repeats."""
    lines: list[str] = []
    for passage in passages:
        first, *rest = passage.text.split("\n")
        is_repeated = rest and any(line.endswith(first) for line in lines)
        lines += rest if is_repeated else [first, *rest]
    return as_markdown("\n".join(lines), (row for passage in passages for row in passage.rows))
