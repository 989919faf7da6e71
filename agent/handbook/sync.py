"""What must change for the synced copy to match a folder that was fetched."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agent.errors import SettingsError, SyncError
from agent.handbook.files import PolicyFile, read_file
from agent.handbook.marks import Marks
from agent.handbook.rclone import affected
from agent.handbook.readings import Readings, content_id
from agent.handbook.sources import Entry, Folder
from agent.store.document_store import HELD, SYNCED
from agent.store.sync_store import SyncChange, SyncStep
from rag.documents import UnreadableDocument
from rag.readers.limits import MAX_FILES

FEW_GONE = 5  # fewer files than these may always go at once


@dataclass(frozen=True)
class Holding:
    """What must wait for HR, lest a marked file come back open to everyone under another name."""

    of_every_new_file: bool
    marks: Marks
    contents: Collection[str]  # more ids of what was for HR only
    names: Collection[str]  # of the files for HR only, here or elsewhere

    def of(self, file: PolicyFile, is_new: bool, listed: Collection[str]) -> Mapping[str, object]:
        """Return the options that hold it, or none. `listed` are the names that the source has."""
        name = file.name
        is_moved = is_new and any(PurePosixPath(each).name == PurePosixPath(name).name for each in self.names)
        is_suspect = name not in self.names and (is_moved or file.id in self.contents)
        plainly = HELD if is_suspect or (is_new and self.of_every_new_file) else {}
        return self.marks.hold(SYNCED, name, file, listed) or plainly


@dataclass
class SyncPlan:
    steps: list[SyncStep] = field(default_factory=list)
    not_taken: dict[str, str] = field(default_factory=dict)  # by name, with why
    suspiciously_gone: int = 0  # most of the files, as when the access to a subfolder is lost


def plan_sync(
    folder: Path, copy: Mapping[str, PolicyFile], readings: Readings, holding: Holding, failed: Mapping[str, str]
) -> SyncPlan:
    """`copy` holds the version in use of each file, by name. `failed` is what was not fetched, with why."""
    try:
        entries = Folder(folder).entries()
    except SettingsError:
        raise SyncError(f"The source has no documents, or more than {MAX_FILES:,}.") from None
    kept = affected(copy, failed)  # their last good copies stay
    entries = [entry for entry in entries if entry.name not in kept]
    plan, gone = SyncPlan(not_taken=dict(failed)), copy.keys() - kept - {entry.name for entry in entries}
    if copy and gone == copy.keys() and not any(read_file(entry, readings).passages for entry in entries):
        raise SyncError("The source has no documents that can be read.")
    left_as = {_content_id(copy[name].entry): name for name in sorted(gone)}
    listed, new = {entry.name for entry in entries}, []
    for entry in entries:
        try:
            content = content_id(entry.content())
        except UnreadableDocument as error:
            plan.not_taken[entry.name] = str(error)
            continue
        if old := copy.get(entry.name):
            if content != (old.id or _content_id(old.entry)):
                file = read_file(entry, readings)
                _plan_version(plan, old, file, readings, holding.of(file, False, listed))
        elif old_name := left_as.pop(content, ""):
            gone.remove(old_name)
            plan.steps.append(SyncStep(SyncChange(kind="renamed", name=entry.name, old_name=old_name)))
        else:
            new.append(entry)
    listed |= copy.keys() - gone  # a file that was only renamed has not gone
    for entry in new:
        hold = holding.of(read_file(entry, readings), True, listed)
        plan.steps.append(SyncStep(SyncChange(kind="held" if hold else "added", name=entry.name), entry.content, hold))
    plan.steps += [SyncStep(SyncChange(kind="removed", name=name)) for name in sorted(gone)]
    plan.suspiciously_gone = len(gone) if are_most_gone(len(gone), len(copy)) else 0
    return plan


def are_most_gone(gone: int, before: int) -> bool:
    return gone >= FEW_GONE and 2 * gone > before


def _plan_version(
    plan: SyncPlan, old: PolicyFile, new: PolicyFile, readings: Readings, hold: Mapping[str, object]
) -> None:
    """Drive exports the same text as other bytes each time, which is no new version."""
    if old.passages and not new.passages:
        plan.not_taken[new.name] = f"{new.message} The earlier version stays in use."
    elif _said(old) == _said(new):
        readings.forget([new.id])
    else:
        change = SyncChange(kind="held" if hold else "changed", name=new.name)
        plan.steps.append(SyncStep(change, new.entry.content, hold, _stored_version(old, new)))


def _stored_version(file: PolicyFile, new: PolicyFile) -> str:
    """Find the version that has come back, as after a mistake. Not one that could only take over by arriving anew."""
    for each in file.earlier:
        keeps_its_place = each is file.last or each.doubt or each.effective not in (None, file.last.effective)
        if keeps_its_place and not each.corrected and _said(each) == _said(new):
            return each.entry.upload_id
    return ""


def _said(file: PolicyFile) -> object:
    return [(each.heading, each.text) for each in file.passages], file.stated, file.applies_to, file.message


def _content_id(entry: Entry) -> str:
    return content_id(entry.content())
