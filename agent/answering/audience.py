"""Whose rules a question may get: by the label that was chosen, and by what the asker says of themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, takewhile

from agent.answering.reasoner import Situation, note
from agent.events import Concluded
from agent.handbook import Shelf
from agent.language.groups import ANY_STAFF
from agent.language.labels import covers, label_key, mentions, names_in
from agent.language.translator import Translator
from agent.language.wording import title, uncited
from agent.records import Run


@dataclass(frozen=True)
class Audience:
    label: str  # the asker's office or group, if it is known
    left_out: frozenset[str]  # the labels whose files are not searched
    office: str  # by their sign-in or their choice, where no document is for it
    titles_elsewhere: frozenset[str]  # of the sections in those files
    lacks_a_document: bool  # one that would have been searched cannot be read at present


def audience_of(question: str, earlier: Sequence[Run], chosen: str, office: str, shelf: Shelf) -> Audience:
    """The asker's latest word counts, typed or chosen. An office that is only asked about counts for one question."""
    names = list(dict.fromkeys(name for label in shelf.labels for name in names_in(label)))
    own = {_is_staff(chosen): [chosen]} if chosen else {}
    denied: set[str] = set()
    # Choosing another label overrules what was said before.
    since = takewhile(lambda run: not chosen or label_key(run.label_chosen) == label_key(chosen), reversed(earlier))
    for message in reversed([question, *(run.question for run in since)]):
        said = mentions(message, names)
        denied = (denied | set(said.denied)) - set(said.own)
        # Being in another office does not make it theirs, so that question gets both offices' rules.
        visited = said.present if chosen and not _is_staff(chosen) and chosen not in denied else []
        own |= _by_kind(name for name in said.own if name not in visited)
    theirs = dict.fromkeys([*(name for each in own.values() for name in each), *visited])
    known = _by_kind(name for name in theirs if name not in denied)
    known = _by_kind(name for name in said.asked_about if name not in denied) | known

    def applies(label: str) -> bool:
        if denied.issuperset(names_in(label)):
            return False
        if any(covers(label, name) for each in known.values() for name in each):
            return True
        # Being an intern says nothing of one's office, but choosing a label leaves out every other.
        return _is_staff(label) not in known and (not chosen or chosen in denied)

    first = known.get(False) or known.get(True) or []
    own_label = first[0] if len(first) == 1 else ""
    left_out = frozenset(filterfalse(applies, shelf.labels))
    titles = frozenset().union(*(shelf.titles[label] for label in left_out))
    return Audience(own_label, left_out, "" if own_label else office, titles, bool(shelf.unavailable(left_out)))


def _is_staff(label: str) -> bool:
    """A kind of contract, as against an office."""
    return bool(ANY_STAFF.match(label))


def _by_kind(names: Iterable[str]) -> dict[bool, list[str]]:
    kinds: dict[bool, list[str]] = {}
    for name in names:
        kinds.setdefault(_is_staff(name), []).append(name)
    return kinds


def naming_labels(conclusion: Concluded, situation: Situation, audience: Audience) -> Concluded:
    """Name the label of each file that the answer cites, unless it does so itself, and say if none is the asker's."""
    if conclusion.outcome != "answered":
        return conclusion
    say = Translator(situation.question, "documents")
    cited = situation.cited(conclusion.answer)
    said = "".join(conclusion.answer.casefold().split())
    unnamed: dict[str, str] = {}
    for source in cited:
        if label_key(source.label) not in said:
            unnamed[source.label] = f"{unnamed.get(source.label, '')}[{source.n}]"
    lines = [f"{say('applies_to', label=uncited(label))} {marks}" for label, marks in unnamed.items()]
    labels = ", ".join(dict.fromkeys(source.label for source in cited if source.label))
    if labels and audience.office:
        lines.append(say("not_their_office", office=uncited(audience.office), label=uncited(labels)))
    elif not labels and audience.label and any(title(each.heading) in audience.titles_elsewhere for each in cited):
        lines.append(say("for_everyone", office=uncited(audience.label)))
    return conclusion.adding(*map(note, lines))
