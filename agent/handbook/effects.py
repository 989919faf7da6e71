"""What an upload does to the rules in force, in words. It is read off the shelf, so it stays true as that changes."""

from agent import clock
from agent.handbook.files import PolicyFile
from agent.handbook.library import Shelf
from agent.language.dates import period, spelt


def effects_of(shelf: Shelf, file: PolicyFile, version: PolicyFile) -> str:
    """Empty for a new file that takes no rule's place."""
    said = _among_versions(file, version) if file.earlier else _among_files(shelf, file)
    if file.earlier and file.options.hr_only and not file.options.held:
        said.append("The file is for HR only, so employees see none of its versions.")
    if version is file:
        for old, ending in shelf.endings:
            if ending.is_open and file.name in (ending.by, old.name):
                claim = "may be the next edition of" if ending.is_edition else "says that it replaces"
                said.append(f"{ending.by} {claim} {old.name}. Both are in force until you confirm that.")
            elif ending.by == file.name:
                said.append(f"It replaces {old.name}, whose last day is {spelt(ending.last_day)}.")
            elif old is file:
                said.append(f"{ending.by} replaces it, so its last day is {spelt(ending.last_day)}.")
    return " ".join(said)


def _among_files(shelf: Shelf, file: PolicyFile) -> list[str]:
    starts = [each.day for each in file.dates if each.kind == "effective" and each.day]
    if not starts or len(shelf.files) == 1:
        return []
    if file.unconfirmed:
        return ["It reads as an amendment, and takes the place of no rule until you confirm that."]
    return [f"From {spelt(min(starts))}, its dated rules take the place of older ones on the same matters."]


def _among_versions(file: PolicyFile, version: PolicyFile) -> list[str]:
    before = file.versions[file.versions.index(version) + 1 :]
    corrected = next((each for each in before if each.entry.upload_id in version.options.corrects), None)
    if version.corrected:
        said = ["It has since been corrected."]
    elif version.doubt and version.options.placed == "older":
        said = ["It is kept as an older edition, and answers for no day until you set its dates."]
    elif version.doubt:
        said = [f"It is kept, but is not in use until you say where it belongs. {version.doubt}"]
    elif corrected:
        said = [f"It corrects {_named(corrected)}, which no longer answers for any day."]
    elif not version.answers:
        said = ["It is kept, but other versions answer for all its days."]
    elif version is not file.last or not before:
        said = [f"It is filed by its date as an earlier version of {file.name}, {version.tenure}."]
    else:
        old = next((each for each in before if not (each.corrected or each.doubt)), before[0])
        said = [f"It replaces {_named(old)} {period(version.period[0], None)}".rstrip() + "."]
        if version.options.label:
            as_before = ", as that one did" * (version.applies_to == old.applies_to)
            said.append(f"It applies to {version.options.label}{as_before}.")
    today = next((each for each in file.versions if each.in_force(clock.today())), None)
    return [*said, f"In force today: {'this one' if today is version else _named(today) if today else 'no version'}."]


def _named(version: PolicyFile) -> str:
    if version.effective:
        return f"{version.name} (effective {spelt(version.effective)})"
    return f"{version.name} (uploaded {spelt(version.entry.uploaded or clock.today())})"
