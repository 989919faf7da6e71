"""Find the same rule as it stands for another office, length of service or contract."""

from collections.abc import Sequence

from agent.answering.quotes.shape import FIGURE
from agent.language.groups import ANY_STAFF, OFFICE, TENURE
from agent.language.sentences import Sentence, first_cell, split
from agent.records import Source
from rag.documents import HEADING_SEPARATOR
from rag.tokens import terms

GROUPS = (ANY_STAFF, TENURE, OFFICE)
GROUP_NOUNS = frozenset(terms("office branch site employees staff based work time location country พนักงาน สาขา"))
PARALLEL = 0.5  # the share of their words that two wordings of one rule have in common
MAX_VARIANTS = 4


def in_the_source(question: str, found: Sequence[Sentence], best: int, subject: set[str]) -> list[int]:
    """The other sentences that give the best one's rule for another group, unless the question names its group."""
    rule = plain_words(found[best].text)
    if _names_group(question, found[best].text):
        return []
    return [
        i
        for i, other in enumerate(found)
        if i != best
        and not is_another_row(other, found[best], subject)
        and any(group.search(other.text) and not group.search(question) for group in GROUPS)
        and (overlap(rule, plain_words(other.text)) >= PARALLEL or _on_subject(other, found[best], subject))
    ]


def in_other_sources(
    question: str, source: Source, sentence: str, others: Sequence[Source]
) -> list[tuple[str, Source, int]]:
    """Each variant's label, source and sentence, this source's first; nothing if there is only the one."""
    variants: dict[str, tuple[str, Source, int]] = {}
    own_label, rule = "", plain_words(sentence)
    for other in (each for each in others if each.label == source.label):
        mine, theirs = _labels(source, other)
        if not mine or not theirs or _names(question, mine, theirs):
            continue
        overlaps = [
            overlap(rule, plain_words(each.text))
            * (_figures(each.text) != _figures(sentence) and bool(_figures(each.text)))
            for each in split(other.text)
        ]
        labelled = all(any(group.search(label) for group in GROUPS) for label in (mine, theirs))
        # Headings that name no group ("Bangkok", "Singapore") count only above much the same sentence.
        enough = PARALLEL / 2 if labelled else 1.5 * PARALLEL
        if _figures(sentence) and max(overlaps) >= enough:
            own_label = mine
            variants.setdefault(theirs, (theirs, other, overlaps.index(max(overlaps))))
    own = [each.text for each in split(source.text)].index(sentence)
    return [(own_label, source, own), *variants.values()][:MAX_VARIANTS] if variants else []


def _labels(source: Source, other: Source) -> tuple[str, str]:
    """What tells two heading paths apart, if that is one heading in each; failing that, the files' names."""
    paths = [each.heading.split(HEADING_SEPARATOR) for each in (source, other)]
    mine, theirs = ([part for part in path if part not in rest] for path, rest in (paths, paths[::-1]))
    if source.heading == other.heading and source.file != other.file:
        return source.file, other.file
    if len(mine) == len(theirs) == 1:
        return mine[0], theirs[0]
    named = [
        next((part for part in path if any(group.search(part) for group in GROUPS)), "") for path in (mine, theirs)
    ]
    return named[0], named[1]


def _names(question: str, mine: str, theirs: str) -> bool:
    """Whether the question has a word that only one of the labels has."""
    return bool(set(terms(question)) & (set(terms(mine)) ^ set(terms(theirs))))


def _names_group(question: str, sentence: str) -> bool:
    named = {stem for group in (ANY_STAFF, OFFICE) for label in group.finditer(sentence) for stem in terms(label[0])}
    return bool((named - GROUP_NOUNS) & set(terms(question)))


def is_another_row(other: Sentence, best: Sentence, subject: set[str]) -> bool:
    """A table's rows share its labels, so they all look like wordings of one rule."""
    named, other_named = (subject.intersection(terms(first_cell(each.text))) for each in (best, other))
    return bool(first_cell(other.text) and named - other_named)


def _on_subject(other: Sentence, best: Sentence, subject: set[str]) -> bool:
    shared = subject & set(terms(best.text))
    return bool(shared) and len(shared & set(terms(other.text))) >= len(shared) * PARALLEL


def plain_words(text: str) -> set[str]:
    return {stem for stem in terms(text) if not FIGURE.match(stem)}


def _figures(text: str) -> list[str]:
    return [stem for stem in terms(text) if FIGURE.match(stem)]


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one), len(other), 1)
