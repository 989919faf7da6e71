"""The documents at one moment: what is in use, what awaits HR, and what an upload has changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agent import clock
from agent.errors import UnknownLabel
from agent.handbook.files import Ending, PolicyFile, content_id
from agent.language.dates import period, spelt
from agent.language.labels import label_key, names_in, office_key, spellings
from agent.language.wording import title
from agent.store.document_store import SAMPLE_PLACE, SYNCED, UPLOADS, FileOptions


@dataclass(frozen=True)
class Shelf:
    place: str  # a folder's path, "uploads", "synced" or "sample"
    files: Sequence[PolicyFile]
    lost: Mapping[str, FileOptions] = field(default_factory=dict)  # by name: once read, and unreadable at present
    for_hr: bool = False

    @property
    def is_sample(self) -> bool:
        return self.place == SAMPLE_PLACE

    @property
    def is_uploads(self) -> bool:
        return self.place == UPLOADS

    @property
    def name(self) -> str:
        names = {SAMPLE_PLACE: "Sample handbook", UPLOADS: "Your uploads", SYNCED: "Synced copy"}
        return names.get(self.place) or Path(self.place).name

    @cached_property
    def in_use(self) -> list[PolicyFile]:
        return [file for file in self.files if file.passages and file.options.searched]

    @cached_property
    def labels(self) -> list[str]:
        """A lost file keeps its label, so that its readers are not handed another office's rules."""
        chosen = [*(file.options for file in self.in_use), *self.lost.values()]
        return sorted({options.label for options in chosen if options.searched} - {""})

    @cached_property
    def choices(self) -> list[str]:
        """The labels that an asker may have. A file for "Leeds, York" gives two."""
        return sorted(set(spellings(name for label in self.labels for name in names_in(label)).values()) - {""})

    @cached_property
    def offices(self) -> list[str]:
        """The list that HR picks from: the labels of every file, in use or not."""
        return sorted({name for file in self.files for name in names_in(file.options.label)} | set(self.choices))

    @cached_property
    def titles(self) -> dict[str, set[str]]:
        """By label: the titles of the sections in use."""
        titles: dict[str, set[str]] = {label: set() for label in ("", *self.labels)}
        for file in self.in_use:
            titles[file.options.label].update(title(passage.heading) for passage in file.passages)
        return titles

    def spelling_of(self, typed: str) -> str | None:
        """None if no document has this label."""
        known = spellings([*self.labels, *self.choices])
        same_office = (each for each in self.choices if office_key(each) == office_key(typed))
        return known.get(label_key(typed), next(same_office, None))

    def label_named(self, typed: str) -> str:
        """As the shelf spells it. Raises UnknownLabel if no document has it."""
        label = self.spelling_of(typed)
        if label is None:
            known = f"The labels are: {', '.join(self.choices)}." if self.labels else "No document has a label."
            raise UnknownLabel(f"No document applies to “{typed.strip()}”. {known}")
        return label

    def unavailable(self, left_out: Collection[str] = ()) -> list[str]:
        """The lost files that a question would have searched, but for those with the labels left out."""
        return [name for name, each in self.lost.items() if each.searched and each.label not in left_out]

    @cached_property
    def held(self) -> list[PolicyFile]:
        return [file for file in self.files if file.options.held]

    @cached_property
    def open_endings(self) -> list[tuple[PolicyFile, Ending]]:
        return [(file, ending) for file, ending in self.endings if ending.is_open]

    @cached_property
    def open_amendments(self) -> list[PolicyFile]:
        """The files that read as amendments, on which HR has not spoken. One that names a file is asked about there."""
        asked = {ending.by for _, ending in self.open_endings if not ending.is_edition}
        files = [file for file in self.in_use if file.options.amends is None and file.name not in asked]
        return [file for file in files if len(self.in_use) > 1 and any(each.unconfirmed for each in file.versions)]

    @cached_property
    def open_versions(self) -> list[tuple[PolicyFile, PolicyFile]]:
        """The versions that HR has yet to place: those in doubt, and a source's latest that is dated before another."""
        versions = ((file, each) for file in self.files for each in file.versions if each.options.placed != "older")
        return [(file, each) for file, each in versions if each.doubt or (each is file and file.last is not file)]

    @cached_property
    def open_dates(self) -> list[PolicyFile]:
        """The files in use with a date that cannot be read for certain."""
        return [file for file in self.in_use if file.unclear_dates and not file.doubt]

    @property
    def open_questions(self) -> int:
        return len(self.open_endings) + len(self.open_amendments) + len(self.open_versions) + len(self.open_dates)

    @cached_property
    def not_fully_read(self) -> int:
        return sum(file.status != "ok" for file in self.files)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """By label: what changes whenever the passages of its files would."""
        marks: dict[str, list[object]] = {}
        for file in self.in_use:
            versions = (each for each in file.versions if each.answers)
            own = [(v.name, v.id, v.options, v.since, v.until, v.unconfirmed, v.challengers) for v in versions]
            unclear = [each.ruling_out for version in file.versions for each in version.unclear_dates]
            marks.setdefault(file.options.label, []).extend([*own, *unclear])
        return {label: content_id(ascii(each).encode()) for label, each in marks.items()}

    @cached_property
    def endings(self) -> list[tuple[PolicyFile, Ending]]:
        """The files that others have ended, or say that they end."""
        return [(file, ending) for file in self.files for ending in file.endings if not ending.undone]

    @cached_property
    def is_open(self) -> dict[tuple[str, str], bool]:
        """Whether employees may see a version: by its name and id, and by its id under no name."""
        is_open: dict[tuple[str, str], bool] = {}
        for file in self.files:
            for each in file.versions:
                own = is_open[each.name, each.id] = not (file.options.hr_only or each.options.hr_only)
                is_open["", each.id] = own or is_open.get(("", each.id), False)
        return is_open

    def overdue(self) -> list[PolicyFile]:
        """The files whose review is overdue, the longest first."""
        today = clock.today()
        late = (file for file in self.files if file.is_overdue(today))
        return sorted(late, key=lambda file: file.options.review_by or today)

    def file(self, name: str) -> PolicyFile | None:
        return next((file for file in self.files if file.name == name), None)

    def version(self, name: str, document_id: str) -> PolicyFile | None:
        """The version that a citation names, even if the file has been replaced or renamed since."""
        same = [each for file in self.files for each in file.versions if each.id == document_id]
        return next((each for each in same if each.name == name), same[0] if same and document_id else None)


def effects_of(shelf: Shelf, file: PolicyFile, version: PolicyFile) -> str:
    """Say what an upload does to the rules in force. Empty for a new file that takes no rule's place.

    It is read off the shelf, so it stays true as that changes.
    """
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
