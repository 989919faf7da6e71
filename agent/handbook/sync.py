"""Fetch a source's documents with rclone, which knows Drive and the rest, and plan how the synced copy must change."""

import json
import re
import shutil
import subprocess
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agent.errors import SettingsError, SyncError
from agent.handbook.files import PolicyFile, Readings, content_id, read_file
from agent.handbook.sources import TOO_LARGE, Folder
from agent.language.wording import storable
from agent.store.sync_store import SyncChange, SyncStep
from rag.documents import UnreadableDocument
from rag.readers import OTHER_TYPES, READERS, is_document
from rag.readers.limits import MAX_FILE_MB, MAX_FILES

FEW_GONE = 5  # fewer files than these may always go at once
LONGEST_MINUTES = 30
MAX_FILE_BYTES = MAX_FILE_MB * 1_000_000
OVER_THE_LIMIT = 8  # rclone's exit status
OPTIONS = [
    *("--ignore-case", "--skip-links", "--ask-password=false", "--use-json-log"),
    *("--retries=1", "--low-level-retries=3", "--contimeout=20s", "--timeout=60s"),  # the timer tries again
]
COPY = [
    *("copy", f"--max-size={MAX_FILE_BYTES}B", "--max-transfer=2G"),
    *("--ignore-size", "--ignore-checksum"),  # SharePoint rewrites Office files as it sends them
    *("--stats=250ms", "--stats-log-level=NOTICE", "--stats-one-line"),  # so that it ends once nobody reads its log
]
COPY_ONE = ["copy", "--max-depth=1", f"--max-transfer={MAX_FILE_BYTES}B", "--ignore-size", "--ignore-checksum"]
LIST = ["lsf", "--recursive", "--files-only", "--format=sp", "--disable=ListR"]  # ListR names no folder that fails
TWINS = "The source has two of this name, and only one can be fetched. Rename or remove one of them."
# rclone repeats its source, in which these may stand: user:password@ and name=value.
_SECRET = re.compile(r"""(?<=://)[^/@\s]+@|(?<=\w=)(?:\\?"[^"]*"|'[^']*'|[^,:\s]*)""")

# Gives the options that hold a file for HR, or none, from whether it is new and the names that the source has.
HoldOf = Callable[[PolicyFile, bool, Collection[str]], Mapping[str, object]]


@dataclass(frozen=True)
class _Result:
    status: int
    output: str
    failed: dict[str, str]  # files and folders by name, with why
    duplicates: list[str]


def fetch(source: str, folder: Path) -> dict[str, str]:
    """Copy the documents into an empty folder, and return the files and folders that did not come, each with why.

    The folder is empty because some servers keep no times, and an old copy would then miss an edit of the same size.
    """
    copied = _run(COPY, READERS, source, str(folder))
    # Listed last, so that a source which went away during the copy fails as a whole.
    listed = _run(LIST, [*READERS, *OTHER_TYPES], source)
    failed = listed.failed | copied.failed
    broken, arrived = set(map(_key, failed)), set()
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        if (key := _key(path.relative_to(folder).as_posix())) in broken:
            path.unlink()  # it may be cut short
        arrived.add(key)
    for size, _, name in (line.partition(";") for line in listed.output.split("\n")):
        if not is_document(name):
            continue
        if why := OTHER_TYPES.get(PurePosixPath(name).suffix.lower()):
            failed[name] = why
        elif int(size) > MAX_FILE_BYTES:
            failed[name] = TOO_LARGE
        elif copied.status and _key(name) not in arrived:
            failed.setdefault(name, "rclone did not fetch it.")
    failed = dict(sorted((dict.fromkeys(copied.duplicates, TWINS) | failed).items()))
    if failed and not any(path.is_file() for path in folder.rglob("*")):
        name, why = next(iter(failed.items()))
        raise SyncError(f"The source has no documents that can be read. {name} was not taken. {why}")
    return failed


def fetch_file(source: str, folder: Path) -> Path:
    """Copy one file, or a folder's only one, into an empty folder."""
    copied = _run(COPY_ONE, [], source, str(folder))
    if copied.status:
        raise SyncError(next(iter(copied.failed.values())))
    if len(files := [path for path in folder.iterdir() if path.is_file()]) != 1:
        raise SyncError("The source must be one file, or a folder with only that file.")
    return files[0]


def affected(names: Iterable[str], failed: Collection[str]) -> set[str]:
    """Return the names that failed to be fetched, or lie in a folder that did."""
    keys = set(map(_key, failed))
    paths = {name: PurePosixPath(name) for name in names}
    return {name for name, path in paths.items() if any(_key(str(part)) in keys for part in (path, *path.parents))}


def _key(name: str) -> str:
    """Undo rclone's spelling: where a disk forbids a character, it writes the full-width one, and quotes with ‛."""
    return unicodedata.normalize("NFKC", name).replace("‛", "")


def _run(command: list[str], suffixes: Collection[str], *places: str) -> _Result:
    """Run rclone. Raises SyncError for a failure that is not one file's or one subfolder's."""
    if not (program := shutil.which("rclone")):
        raise SyncError("rclone is not installed, or not on the PATH. Get it from rclone.org.")
    include = [f"--include=*.{{{','.join(suffix[1:] for suffix in suffixes)}}}"] if suffixes else []
    arguments = [program, *command, *include, *OPTIONS, "--", *places]
    try:
        done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, timeout=LONGEST_MINUTES * 60)
    except subprocess.TimeoutExpired:
        raise SyncError(f"rclone had not finished after {LONGEST_MINUTES} minutes.") from None
    except OSError as error:
        raise SyncError(f"rclone could not be started: {error.strerror}.") from None
    failed, duplicates, last = dict[str, str](), [], f"status {done.returncode}"
    for level, name, message in _log(done.stderr.decode(errors="replace")):
        if name and message.startswith("Duplicate ") and "found in source" in message:
            duplicates.append(name)
        elif level not in ("debug", "info", "notice", "warning") or message.startswith("Failed to"):
            last = message
            if name:
                failed.setdefault(name, _said(message))
    if done.returncode and (not failed or done.returncode < 0 or done.returncode == OVER_THE_LIMIT):
        raise SyncError(_said(last))
    return _Result(done.returncode, done.stdout.decode(errors="replace"), failed, duplicates)


def _log(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield each entry's level, the file or folder that it is about, if any, and its message."""
    plain = []
    for line in text.split("\n"):
        try:
            entry = json.loads(line)
            is_named = not entry.get("objectType", "").endswith(".Fs")  # that is the source as a whole
            yield entry["level"], storable(entry.get("object", "")) if is_named else "", storable(entry["msg"])
        except (ValueError, LookupError, AttributeError):  # older versions end with plain text
            plain.append(line.lstrip("0123456789/: "))
    if last := " ".join(plain).strip():
        yield "error", "", last


def _said(message: str) -> str:
    said = f"rclone says: {' '.join(without_secrets(message).split())[:400].rstrip('.')}."
    if "invalid_grant" not in message:
        return said
    return (
        f"{said} Its sign-in has run out: renew it with “rclone config reconnect NAME:”. Google ends it every week "
        "while your client's publishing status is “Testing”, so make the client internal, or publish it."
    )


def without_secrets(text: str) -> str:
    return _SECRET.sub("…", text)


def plan_sync(
    folder: Path, copy: Mapping[str, PolicyFile], readings: Readings, hold_of: HoldOf, failed: Mapping[str, str]
) -> tuple[list[SyncStep], dict[str, str]]:
    """Return the steps that make the copy match a fetched folder, and the files that are not taken, each with why.

    `copy` holds the version in use of each file, by name. `failed` is what was not fetched, with why.
    """
    try:
        entries = Folder(folder).entries()
    except SettingsError:
        raise SyncError(f"The source has no documents, or more than {MAX_FILES:,}.") from None
    kept = affected(copy, failed)  # their last good copies stay
    entries = [entry for entry in entries if entry.name not in kept]
    listed = {entry.name for entry in entries}
    steps, new, not_taken, gone = [], [], dict(failed), copy.keys() - kept - listed
    if copy and gone == copy.keys() and not any(read_file(entry, readings).passages for entry in entries):
        raise SyncError("The source has no documents that can be read.")
    left_as = {content_id(copy[name].entry.content()): name for name in sorted(gone)}
    for entry in entries:
        try:
            old, content = copy.get(entry.name), content_id(entry.content())
        except UnreadableDocument as error:
            not_taken[entry.name] = str(error)
            continue
        if not old and (old_name := left_as.pop(content, "")):
            gone.remove(old_name)
            steps.append(SyncStep(SyncChange(kind="renamed", name=entry.name, old_name=old_name)))
        elif not old:
            new.append(entry)
        elif content != (old.id or content_id(old.entry.content())):
            file = read_file(entry, readings)
            if old.passages and not file.passages:
                not_taken[entry.name] = f"{file.message} The earlier version stays in use."
            elif _as_read(old) == _as_read(file):  # Drive exports the same text as other bytes each time
                readings.forget([file.id])
            else:
                hold = hold_of(file, False, listed)
                change = SyncChange(kind="held" if hold else "changed", name=entry.name)
                steps.append(SyncStep(change, entry.content, hold, _stored_version(old, file)))
    listed |= copy.keys() - gone  # a file that was only renamed has not gone
    for entry in new:
        hold = hold_of(read_file(entry, readings), True, listed)
        steps.append(SyncStep(SyncChange(kind="held" if hold else "added", name=entry.name), entry.content, hold))
    return steps + [SyncStep(SyncChange(kind="removed", name=name)) for name in sorted(gone)], not_taken


def are_most_gone(gone: int, before: int) -> bool:
    """As when the access to a subfolder is lost."""
    return gone >= FEW_GONE and 2 * gone > before


def _stored_version(file: PolicyFile, new: PolicyFile) -> str:
    """Find the version that has come back, as after a mistake. Not one that could only take over by arriving anew."""
    for each in file.earlier:
        keeps_its_place = each is file.last or each.doubt or each.effective not in (None, file.last.effective)
        if keeps_its_place and not each.corrected and _as_read(each) == _as_read(new):
            return each.entry.upload_id
    return ""


def _as_read(file: PolicyFile) -> object:
    return [(each.heading, each.text) for each in file.passages], file.stated, file.applies_to, file.message
