"""What must change for the synced copy to match a folder that was fetched whole."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agent.errors import SettingsError, SyncError
from agent.handbook.files import PolicyFile, read_file
from agent.handbook.readings import Readings, content_id
from agent.handbook.sources import Entry, Folder
from agent.store.sync_store import SyncChange, SyncStep
from rag.documents import UnreadableDocument
from rag.readers.limits import MAX_FILES

FEW_GONE = 5  # fewer files than these may always go at once


@dataclass
class SyncPlan:
    steps: list[SyncStep] = field(default_factory=list)
    not_taken: dict[str, str] = field(default_factory=dict)  # by name, with why
    suspiciously_gone: int = 0  # most of the files, as when the access to a subfolder is lost


def plan_sync(folder: Path, copy: Mapping[str, PolicyFile], readings: Readings, hold_new: bool) -> SyncPlan:
    """`copy` holds the version in use of each file, by name."""
    try:
        entries = Folder(folder).entries()
    except SettingsError:
        raise SyncError(f"The source has no documents, or more than {MAX_FILES:,}.") from None
    plan, gone = SyncPlan(), copy.keys() - {entry.name for entry in entries}
    left_as = {_content_id(copy[name].entry): name for name in sorted(gone)}
    for entry in entries:
        try:
            content = content_id(entry.content())
        except UnreadableDocument as error:
            plan.not_taken[entry.name] = str(error)
            continue
        if old := copy.get(entry.name):
            if content != (old.id or _content_id(old.entry)):
                _plan_version(plan, old, read_file(entry, readings), readings)
        elif old_name := left_as.pop(content, ""):
            gone.remove(old_name)
            plan.steps.append(SyncStep(SyncChange(kind="renamed", name=entry.name, old_name=old_name)))
        else:
            # It may be one of those, renamed and edited at once.
            is_held = hold_new or any(copy[name].options.hr_only for name in gone)
            plan.steps.append(SyncStep(SyncChange(kind="held" if is_held else "added", name=entry.name), entry.content))
    plan.steps += [SyncStep(SyncChange(kind="removed", name=name)) for name in sorted(gone)]
    plan.suspiciously_gone = len(gone) if len(gone) >= FEW_GONE and 2 * len(gone) > len(copy) else 0
    return plan


def _plan_version(plan: SyncPlan, old: PolicyFile, new: PolicyFile, readings: Readings) -> None:
    """Drive exports the same text as other bytes each time, which is no new version."""
    if old.passages and not new.passages:
        plan.not_taken[new.name] = f"{new.message} The earlier version stays in use."
    elif _said(old) == _said(new):
        readings.forget([new.id])
    else:
        plan.steps.append(SyncStep(SyncChange(kind="changed", name=new.name), new.entry.content, old.entry.upload_id))


def _said(file: PolicyFile) -> object:
    return [(each.heading, each.text) for each in file.passages], file.stated, file.applies_to, file.message


def _content_id(entry: Entry) -> str:
    return content_id(entry.content())
