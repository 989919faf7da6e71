"""When each version of a document is in force, and when another document ends it, by the dates as they now stand."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

from agent import clock
from agent.handbook.dates.stated import NamedTitle, is_numbered_lower, title_key
from agent.handbook.dates.timeline import COMMON_HEADING
from agent.handbook.files import Ending, PolicyFile
from agent.language.dates import spelt, years_in
from agent.language.groups import groups_in
from agent.store.document_store import FileOptions

_NOT_YET_STORED = datetime.max.replace(tzinfo=UTC)
DAY = timedelta(days=1)
TEMPORARY = timedelta(days=360)  # after a document that runs for less than this, the old rules return


def in_succession(versions: Sequence[PolicyFile]) -> PolicyFile:
    """Return the last of `versions`, which is the stored latest, holding the others. Each gets its period."""
    if len(versions) == 1:
        return versions[0]
    arrived = sorted(versions, key=lambda each: each.entry.arrived or _NOT_YET_STORED)
    corrected = {upload_id for each in versions for upload_id in each.options.corrects}
    ordered, doubts = _in_order(arrived, corrected)
    standing = [each for each in ordered if each.entry.upload_id not in corrected]
    starts = [_start(_as_first_uploaded(new, ordered), old) for old, new in pairwise(standing)]

    def placed(version: PolicyFile) -> PolicyFile:
        options = version.options.sharing(versions[-1].options)
        if version.entry.upload_id in corrected:
            return replace(version, options=options, corrected=True)
        if version in doubts:
            return replace(version, options=options, doubt=doubts[version])
        i = standing.index(version)
        until = min(starts[i:]) - DAY if starts[i:] else None
        return replace(version, options=options, since=starts[i - 1] if i else None, until=until, turn=i)

    others = [each for each in (*reversed(ordered), *doubts) if each is not versions[-1]]
    return replace(placed(versions[-1]), earlier=list(map(placed, others)))


def as_version(new: PolicyFile, file: PolicyFile) -> FileOptions:
    """How a new version is stored: it gives the document its name only if it is the last in force."""
    trial = in_succession([*file.versions, new])
    return FileOptions(older_edition=trial.last is not trial)


def as_correction(new: PolicyFile, versions: Sequence[PolicyFile]) -> FileOptions:
    """It corrects the version that has its date, or else the newest. `versions` are newest first."""
    same_date = (each for each in versions if new.effective and each.effective == new.effective and not each.corrected)
    old = next(same_date, versions[0])
    unchanged = [(each.kind, each.day) for each in new.stated] == [(each.kind, each.day) for each in old.stated]
    return FileOptions(
        corrects=(*old.options.corrects, old.entry.upload_id),
        older_edition=old is not versions[0],
        dates=new.options.dates or (old.options.dates if unchanged else ()),
    )


def _in_order(arrived: Sequence[PolicyFile], corrected: set[str]) -> tuple[list[PolicyFile], dict[PolicyFile, str]]:
    """Order the versions by their dates, and else by their arrival. Set apart, with why, those that HR must place."""
    ordered: list[PolicyFile] = []
    doubts: dict[PolicyFile, str] = {}
    for new in arrived:
        standing = [each for each in ordered if each.entry.upload_id not in corrected]
        day, original = new.effective or new.expires, _as_first_uploaded(new, ordered)
        later = next((each for each in standing if day and each.effective and each.effective > day), None)
        if original is not new:
            ordered.insert(ordered.index(original) + 1, new)
        elif later:
            ordered.insert(ordered.index(later), new)
        elif not standing or new.options.corrects or new.entry.upload_id in corrected:
            ordered.append(new)
        elif new.options.placed == "older" and new.effective and not standing[-1].effective:
            ordered.insert(ordered.index(standing[-1]), new)
        elif new.options.placed != "newest" and (doubt := _doubt(new, standing[-1], len(standing) > 1)):
            doubts[new] = doubt
        else:
            ordered.append(new)
    return ordered, doubts


def _doubt(new: PolicyFile, old: PolicyFile, old_took_over: bool) -> str:
    """Say why the version that came later may be the older of the two. Empty if nothing suggests that."""
    old_arrived = old.entry.uploaded or clock.today()
    if new.effective and (old.effective or new.effective >= old_arrived):
        return ""
    if new.expires and new.expires < min(old_arrived, old.expires or date.max):
        return "It had ended before the version in use was added."
    own_days, old_days = new.mentioned, {day for day in old.mentioned if day <= old_arrived}
    if new.effective:
        is_by_hr = not _states_its_date(new)
        if old_took_over or max(old_days - own_days, default=date.min) > new.effective or (is_by_hr and own_days):
            return "The version in use has no effective date to compare with this one's."
        return ""
    if problem := next((each.problem for each in new.dates if each.kind == "effective" and not each.is_of_a_part), ""):
        return f"Its effective date is unclear. {problem}"
    if _states_its_date(old):
        return "It has no effective date, though the version in use has one."
    known = old.effective or max(old_days, default=old_arrived)
    if min(own_days - old.mentioned, default=date.max) < known:
        return "It has no effective date, and its name or text gives a date from before the version in use."
    if own_days <= old.mentioned and is_numbered_lower(new.name, new.passages, old.name, old.passages):
        return "Its name or opening lines have a lower number than those of the version in use."
    return ""


def _states_its_date(version: PolicyFile) -> bool:
    return any(each.kind == "effective" and each.day and not each.is_of_a_part for each in version.stated)


def _as_first_uploaded(version: PolicyFile, ordered: Sequence[PolicyFile]) -> PolicyFile:
    """A correction begins when what it corrects began, unless it is the date that it corrects."""
    originals = (each for each in ordered if each.entry.upload_id in version.options.corrects)
    return next((each for each in originals if version.effective in (None, each.effective)), version)


def _start(new: PolicyFile, old: PolicyFile) -> date:
    """A version with no date of its own, or still with the old one's, takes over on the day of its upload."""
    uploaded = new.entry.uploaded or clock.today()
    if new.effective and (new.effective != old.effective or new.effective > uploaded):
        return new.effective
    return uploaded


def with_endings(files: Sequence[PolicyFile]) -> list[PolicyFile]:
    """A dated file that says that it replaces another, or is its next edition, ends that one once HR confirms it."""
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
