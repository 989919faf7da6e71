"""Find the same rule as it stands for other offices or groups, so that one of them never passes for all."""

from dataclasses import replace

from rapidfuzz import fuzz

from agent.answering.finder.key_words import stems_of
from agent.answering.finder.scorer import Assessment, Scorer
from agent.handbook.handbook import Handbook
from agent.language.sentences import source_sentences
from agent.language.wording import title
from rag.documents import HEADING_SEPARATOR, Passage

NEAR_COPY = 80  # out of 100

Variant = tuple[str, Assessment]  # with the name that tells it from the others; the general rule has none


def variants_of(answer: Assessment, query: str, handbook: Handbook, scorer: Scorer) -> list[Variant]:
    """Return the answer among its variants, with the general rule last."""
    rules = [answer, *_under_other_labels(answer, query, handbook, scorer)]
    if len(rules) == 1 and (copies := _near_copies(answer)):
        first = (_difference(answer.passage, copies[0]), answer)
        return [first, *((_difference(each, answer.passage), replace(answer, passage=each)) for each in copies)]
    return sorted(((rule.passage.label, rule) for rule in rules), key=lambda named: (not named[0], named[0]))


def _under_other_labels(answer: Assessment, query: str, handbook: Handbook, scorer: Scorer) -> list[Assessment]:
    """Each other label's passage, if it answers the question too or has a like title."""
    rules = []
    for label in sorted(handbook.corpus.labels - {answer.passage.label}):
        hits = handbook.find_under_label(query, label)
        if (best := scorer.best(answer.question, [hits])) and best.probability:
            rules.append(best)
        elif twin := next((hit.passage for hit in hits if _have_like_titles(hit.passage, answer.passage)), None):
            rules.append(replace(answer, passage=twin))
    return rules


def _have_like_titles(one: Passage, other: Passage) -> bool:
    shorter, longer = sorted((stems_of(title(each.heading)) for each in (one, other)), key=len)
    return bool(shorter) and shorter <= longer


def _near_copies(answer: Assessment) -> list[Passage]:
    """Other sections that word the best sentence almost alike, unless the question names the answer's own."""
    own, asked = answer.passage, stems_of(answer.question.whole)
    scores = answer.features.sentence_scores(answer.question, own.heading, own.text)
    best = max(zip(scores, source_sentences(own.text), strict=False), key=lambda scored: scored[0])[1]
    copies = {
        (other.file, other.heading): other
        for other in answer.near
        if _difference(own, other) and _difference(other, own) and best not in other.text
        if asked.isdisjoint(stems_of(_difference(own, other)) - stems_of(_difference(other, own)))
        if any(fuzz.ratio(best, sentence) >= NEAR_COPY for sentence in source_sentences(other.text))
    }
    return list(copies.values())


def _difference(one: Passage, other: Passage) -> str:
    """The headings that the one has and the other lacks or, if they have the same, its file's name."""
    theirs = other.heading.split(HEADING_SEPARATOR)
    own = ", ".join(name for name in one.heading.split(HEADING_SEPARATOR) if name not in theirs)
    return own or (one.file if one.file != other.file else "")
