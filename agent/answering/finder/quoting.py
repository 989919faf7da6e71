"""Choose what to quote: a section's best sentences, and the same rule as other offices or groups have it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

from rapidfuzz import fuzz

from agent.answering.finder.key_words import stems_of
from agent.answering.finder.scorer import Assessment, Scorer
from agent.handbook.handbook import Handbook
from agent.language.sentences import Sentence, first_cell, source_sentences, split
from agent.language.wording import title, uncited, unmarked
from agent.records import Source
from rag.documents import HEADING_SEPARATOR, Passage

GAP = "…"

NEAR_COPY = 80  # out of 100

Variant = tuple[str, Assessment]  # with the name that tells it from the others; the general rule has none


def best_sentences(assessment: Assessment, section: Source, room: int) -> list[int]:
    """Choose sentences by their place in the section, erring towards more, since a condition may stand anywhere."""
    found, question = split(section.text), assessment.question
    scores = assessment.features.sentence_scores(question, section.heading, section.text)
    ranked = sorted(range(len(found)), key=lambda i: -scores[i])
    best = next((i for i in ranked if found[i].text in assessment.passage.text), ranked[0])
    chosen = {best}

    def add(places: Collection[int]) -> bool:
        # A sentence that ends on a colon and the next one are never parted.
        pairs = (j for i in places for j in (i - 1, i) if j >= 0 and _introduces(j, found))
        places = {*places, *(k for j in pairs for k in (j, j + 1))}
        fits = len(as_text(found, chosen.union(places))) <= room
        chosen.update(places if fits else ())
        return fits

    add([best])
    add(_lead_in(best, found))
    add([i for i in ranked if found[i].text in assessment.passage.text])  # it is the passage that was judged
    add([ranked[0], *_lead_in(ranked[0], found)])
    for key in question.subject:  # such as "part-time", which the best sentence may not speak of
        holding = [i for i in ranked if key.found(stems_of(found[i].text))]
        if holding and chosen.isdisjoint(holding):
            add([holding[0], *_lead_in(holding[0], found)])
    if not add(block := _block(best, found)):
        for i in sorted(block, key=lambda i: (i < best, abs(i - best))):
            if not add([i]):
                break
    for i in sorted(chosen):
        if _introduces(i, found):  # "This will tell you:" leans on the rest of its paragraph
            add(range(_line_start(i, found), i))
    for i in ranked[:2]:
        add([i, *_lead_in(i, found)])
    add(range(len(found)))
    return sorted(chosen)


def cuts_a_list(found: Sequence[Sentence], chosen: Collection[int]) -> bool:
    """Whether a list or table is marked only in part."""
    return any(_is_item(j, found) and j not in chosen for i in chosen for j in _block(i, found))


def as_text(found: Sequence[Sentence], chosen: Collection[int]) -> str:
    """In the section's order and lines. Words left out inside a line are marked."""
    lines = []
    for _, group in groupby(sorted(chosen), key=lambda i: found[i].line):
        kept = list(group)
        texts = (found[i].text if i == kept[0] or i - 1 in kept else f"{GAP} {found[i].text}" for i in kept)
        lines.append(" ".join(texts))
    return uncited("\n".join(lines))


def _line_start(i: int, found: Sequence[Sentence]) -> int:
    while i and found[i - 1].line == found[i].line:
        i -= 1
    return i


def _is_item(i: int, found: Sequence[Sentence]) -> bool:
    """Whether the sentence stands in a list's item or a table's row."""
    opening = found[_line_start(i, found)].text
    return unmarked(opening) != opening or bool(first_cell(opening))


def _introduces(i: int, found: Sequence[Sentence]) -> bool:
    return found[i].text.endswith(":") and i + 1 < len(found)


def _lead_in(i: int, found: Sequence[Sentence]) -> list[int]:
    """What an item cannot be read without: its own first sentence, and the one that introduces its list."""
    if not _is_item(i, found):
        return []
    above = next((j for j in reversed(range(i)) if not _is_item(j, found)), None)
    return [_line_start(i, found), *([above] if above is not None and _introduces(above, found) else [])]


def _block(i: int, found: Sequence[Sentence]) -> list[int]:
    """The sentence's whole list, or its paragraph with the list that it introduces, as a section's first does."""
    first = last = i
    if _is_item(i, found):
        while first and _is_item(first - 1, found):
            first -= 1
    else:
        first = _line_start(i, found)
        while last + 1 < len(found) and found[last + 1].line == found[i].line:
            last += 1
    if _is_item(i, found) or _introduces(last, found) or first == 0:
        while last + 1 < len(found) and _is_item(last + 1, found):
            last += 1
    return list(range(first, last + 1))


def variants_of(answer: Assessment, query: str, handbook: Handbook, scorer: Scorer) -> list[Variant]:
    """Return the answer among its variants, so that one office's never passes for all. The general rule is last."""
    rules = [answer]
    for label in sorted(handbook.corpus.labels - {answer.passage.label}):
        hits = handbook.search(query, label=label)
        if (best := scorer.best(answer.question, [hits])) and best.probability:
            rules.append(best)
        elif twin := next((hit.passage for hit in hits if _have_like_titles(hit.passage, answer.passage)), None):
            rules.append(replace(answer, passage=twin))
    if len(rules) == 1 and (copies := _near_copies(answer)):
        first = (_difference(answer.passage, copies[0]), answer)
        return [first, *((_difference(each, answer.passage), replace(answer, passage=each)) for each in copies)]
    return sorted(((rule.passage.label, rule) for rule in rules), key=lambda named: (not named[0], named[0]))


def _have_like_titles(one: Passage, other: Passage) -> bool:
    shorter, longer = sorted((stems_of(title(each.heading)) for each in (one, other)), key=len)
    return bool(shorter) and shorter <= longer


def _near_copies(answer: Assessment) -> list[Passage]:
    """Other sections that word the best sentence almost alike, unless the question names the answer's own."""
    own, asked = answer.passage, stems_of(answer.question.whole)
    sentences = source_sentences(own.text)
    others = [
        other
        for other in answer.near
        if _difference(own, other) and _difference(other, own)
        if asked.isdisjoint(stems_of(_difference(own, other)) - stems_of(_difference(other, own)))
        if any(_has_near_copy(other, sentence) for sentence in sentences)
    ]
    if not others:  # as for most answers, which saves a model's reading of the sentences
        return []
    scores = answer.features.sentence_scores(answer.question, own.heading, own.text)
    best = max(zip(scores, sentences, strict=False), key=lambda scored: scored[0])[1]
    return list({(other.file, other.heading): other for other in others if _has_near_copy(other, best)}.values())


def _has_near_copy(passage: Passage, sentence: str) -> bool:
    theirs = source_sentences(passage.text)
    return sentence not in passage.text and any(fuzz.ratio(sentence, each) >= NEAR_COPY for each in theirs)


def _difference(one: Passage, other: Passage) -> str:
    """The headings that the one has and the other lacks or, if they have the same, its file's name."""
    theirs = other.heading.split(HEADING_SEPARATOR)
    own = ", ".join(name for name in one.heading.split(HEADING_SEPARATOR) if name not in theirs)
    return own or (one.file if one.file != other.file else "")
