"""When each version of a document is in force, worked out from the dates as they now stand."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

from agent import clock
from agent.handbook.dates.mentioned import is_numbered_lower
from agent.handbook.files import PolicyFile
from agent.store.document_store import SHARED, FileOptions

_NOT_YET_STORED = datetime.max.replace(tzinfo=UTC)


def in_succession(versions: Sequence[PolicyFile]) -> PolicyFile:
    """Return the last of `versions`, which is the stored latest, holding the others. Each gets its period."""
    if len(versions) == 1:
        return versions[0]
    arrived = sorted(versions, key=lambda each: each.entry.arrived or _NOT_YET_STORED)
    corrected = {upload_id for each in versions for upload_id in each.options.corrects}
    ordered, doubts = _in_order(arrived, corrected)
    standing = [each for each in ordered if each.entry.upload_id not in corrected]
    starts = [_start(_as_first_uploaded(new, ordered), old) for old, new in pairwise(standing)]
    shared = {name: getattr(versions[-1].options, name) for name in SHARED}

    def placed(version: PolicyFile) -> PolicyFile:
        options = version.options.model_copy(update=shared)
        if version.entry.upload_id in corrected:
            return replace(version, options=options, corrected=True)
        if version in doubts:
            return replace(version, options=options, doubt=doubts[version])
        i = standing.index(version)
        until = min(starts[i:]) - timedelta(days=1) if starts[i:] else None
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
