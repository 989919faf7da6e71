"""What must change for the synced copy to match a folder that was fetched."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from agent.errors import SettingsError, SyncError
from agent.handbook.files import PolicyFile, read_file
from agent.handbook.rclone import affected
from agent.handbook.readings import Readings, content_id
from agent.handbook.sources import Entry, Folder
from agent.store.sync_store import SyncChange, SyncStep
from rag.documents import UnreadableDocument
from rag.readers.limits import MAX_FILES

FEW_GONE = 5  # fewer files than these may always go at once


@dataclass(frozen=True)
class Holding:
    """What must wait for HR, lest a file that is for HR only come back open under another name."""

    of_every_new_file: bool
    contents: Collection[str]  # the ids of what is for HR only, or was when it went
    names: Collection[str]  # of such files, here or among the uploads

    def is_wanted(self, name: str, content: str) -> bool:
        moved = any(PurePosixPath(each).name == PurePosixPath(name).name for each in self.names)
        return self.of_every_new_file or (name not in self.names and (moved or content in self.contents))


@dataclass
class SyncPlan:
    steps: list[SyncStep] = field(default_factory=list)
    not_taken: dict[str, str] = field(default_factory=dict)  # by name, with why
    suspiciously_gone: int = 0  # most of the files, as when the access to a subfolder is lost


def closed_contents(copy: Mapping[str, PolicyFile], before: Collection[str]) -> list[str]:
    closed, opened = set(before), set[str]()
    for file in copy.values():
        if not file.options.held:
            (closed if file.options.hr_only else opened).update(version.id for version in file.versions)
    return sorted(closed - opened)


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
    new = []
    for entry in entries:
        try:
            content = content_id(entry.content())
        except UnreadableDocument as error:
            plan.not_taken[entry.name] = str(error)
            continue
        if old := copy.get(entry.name):
            if content != (old.id or _content_id(old.entry)):
                is_held = content in holding.contents and not old.options.hr_only
                _plan_version(plan, old, read_file(entry, readings), readings, is_held)
        elif old_name := left_as.pop(content, ""):
            gone.remove(old_name)
            plan.steps.append(SyncStep(SyncChange(kind="renamed", name=entry.name, old_name=old_name)))
        else:
            new.append((entry, content))
    # A new file may be one that went, renamed and edited at once.
    holding = replace(holding, of_every_new_file=True) if any(_is_marked(copy[name]) for name in gone) else holding
    for entry, content in new:
        change = SyncChange(kind="held" if holding.is_wanted(entry.name, content) else "added", name=entry.name)
        plan.steps.append(SyncStep(change, entry.content))
    plan.steps += [SyncStep(SyncChange(kind="removed", name=name)) for name in sorted(gone)]
    plan.suspiciously_gone = len(gone) if len(gone) >= FEW_GONE and 2 * len(gone) > len(copy) else 0
    return plan


def _plan_version(plan: SyncPlan, old: PolicyFile, new: PolicyFile, readings: Readings, is_held: bool) -> None:
    """Drive exports the same text as other bytes each time, which is no new version."""
    if old.passages and not new.passages:
        plan.not_taken[new.name] = f"{new.message} The earlier version stays in use."
    elif _said(old) == _said(new):
        readings.forget([new.id])
    else:
        plan.steps.append(SyncStep(SyncChange(kind="held" if is_held else "changed", name=new.name), new.entry.content))


def _is_marked(file: PolicyFile) -> bool:
    """By HR, in a way that the file itself does not carry."""
    return file.options.hr_only or not file.options.searched or bool(file.options.label and not file.applies_to)


def _said(file: PolicyFile) -> object:
    return [(each.heading, each.text) for each in file.passages], file.stated, file.applies_to, file.message


def _content_id(entry: Entry) -> str:
    return content_id(entry.content())
