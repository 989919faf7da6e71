"""A dated file that says that it replaces another, or is its next edition, ends that one once HR has confirmed it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from agent.handbook.dates.changes import COMMON_HEADING
from agent.handbook.dates.replacing import NamedTitle, title_key
from agent.handbook.files import Ending, PolicyFile
from agent.language.dates import spelt, years_in
from agent.language.groups import groups_in

DAY = timedelta(days=1)
TEMPORARY = timedelta(days=360)  # after a document that runs for less than this, the old rules return


def with_endings(files: Sequence[PolicyFile]) -> list[PolicyFile]:
    endings: dict[PolicyFile, dict[tuple[str, str], Ending]] = {}
    by_name = {file.name: file for file in files}
    for old, ending in _endings(files):
        endings.setdefault(old, {}).setdefault((ending.by, ending.quote), ending)
    claims: dict[str, list[Ending]] = {}
    for ending in (ending for each in endings.values() for ending in each.values()):
        claims.setdefault(ending.by, []).append(ending)
    for old, ending in _editions(files):
        if all(by != ending.by for by, _ in endings.get(old, ())):
            endings.setdefault(old, {})[ending.by, ending.quote] = ending
    return [_marked(file, list(endings.get(file, {}).values()), claims.get(file.name, []), by_name) for file in files]


def _endings(files: Sequence[PolicyFile]) -> Iterator[tuple[PolicyFile, Ending]]:
    # Oldest first: what one version ended stays ended when the next no longer mentions it.
    replacing = [(file, each) for file in files for each in reversed(file.versions) if each.replacements]
    replacing = [(file, each) for file, each in replacing if _can_end_others(each)]
    titled: dict[str, list[PolicyFile]] = {}
    for file in files if replacing else ():
        for key in {title_key(title) for version in file.versions for title in version.titles}:
            titled.setdefault(key, []).append(file)
    for file, version in replacing:
        for said in version.replacements:
            start = max(version.effective or date.min, said.day or date.min)
            for title in said.titles:
                named = [old for old in titled.get(title.key, ()) if old is not file and _fits(old, title, version)]
                for old in _for_the_same_people(named, file):
                    if not old.expires or old.expires >= start:
                        undone, confirmed = said.quote in old.options.kept_despite, said.quote in old.options.ended_by
                        yield old, Ending(file.name, said.quote, start - DAY, undone, confirmed)


def _editions(files: Sequence[PolicyFile]) -> Iterator[tuple[PolicyFile, Ending]]:
    """Pair each dated file with the next of its title, whose rules would otherwise replace only their like."""
    titled: dict[tuple[object, ...], dict[PolicyFile, str]] = {}
    for file in sorted(filter(_can_end_others, files), key=lambda each: each.effective or date.min):
        people = file.options.label, file.options.hr_only, frozenset(groups_in(" ".join(file.titles)).items())
        for title in () if file.reads_as_amendment and not file.replacements else file.titles:
            if not COMMON_HEADING.match(key := title_key(title)):
                titled.setdefault((key, people), {}).setdefault(file, title)
    for editions in titled.values():
        for old, new in pairwise(editions):
            if (start := new.effective) and start != old.effective and (old.expires or date.max) >= start:
                quote = f"{editions[new]}, effective {spelt(start)}"
                undone, confirmed = quote in old.options.kept_despite, quote in old.options.ended_by
                yield old, Ending(new.name, quote, start - DAY, undone, confirmed, is_edition=True)


def _can_end_others(version: PolicyFile) -> bool:
    if not (version.effective and version.options.searched) or version.corrected or version.doubt:
        return False
    return not version.expires or version.expires - version.effective >= TEMPORARY


def _fits(old: PolicyFile, title: NamedTitle, new: PolicyFile) -> bool:
    if old.effective and new.effective and old.effective >= new.effective:
        return False
    years = years_in(" ".join([*old.titles, str(old.effective or "")]))
    return not (title.years and years) or bool(title.years & years)


def _for_the_same_people(named: list[PolicyFile], new: PolicyFile) -> list[PolicyFile]:
    """One office's or group's document does not end another's, nor everyone's."""
    groups = groups_in(" ".join(new.titles))
    named = [old for old in named if old.options.hr_only or not new.options.hr_only]
    named = [old for old in named if not groups or groups == groups_in(" ".join(old.titles))]
    if len(named) == 1 and not new.options.label:
        return named
    return [old for old in named if old.options.label == new.options.label]


def _marked(
    file: PolicyFile, endings: list[Ending], claims: list[Ending], by_name: Mapping[str, PolicyFile]
) -> PolicyFile:
    """`endings` are what other files say of this one, and `claims` what it says of them."""
    if not (endings or claims or any(each.reads_as_amendment for each in file.versions)):
        return file
    last_days = [ending.last_day for ending in endings if ending.confirmed]
    disputed = (ending for ending in endings if ending.is_open and not ending.is_edition)
    challengers = tuple(each.id for ending in disputed for each in by_name[ending.by].versions)
    is_agreed = file.options.amends
    if is_agreed is None:
        is_agreed = bool(claims) and all(ending.confirmed for ending in claims)
    newest, *earlier = (
        replace(
            each,
            until=min(filter(None, [each.until, *last_days]), default=None),
            challengers=challengers,
            unconfirmed=not is_agreed and (bool(claims) or each.reads_as_amendment),
        )
        for each in file.versions
    )
    return replace(newest, earlier=earlier, endings=endings)
