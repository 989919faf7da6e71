"""Fetch a source's documents with rclone, which knows Drive, SharePoint and the rest."""

import json
import re
import shutil
import subprocess
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agent.errors import SyncError
from agent.language.wording import storable
from rag.readers import OTHER_TYPES, READERS, is_document
from rag.readers.limits import MAX_FILE_MB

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
    for size, name in _documents(listed.output):
        if why := OTHER_TYPES.get(PurePosixPath(name).suffix.lower()):
            failed[name] = why
        elif size > MAX_FILE_BYTES:
            failed[name] = f"It is larger than {MAX_FILE_MB} MB. Split it into smaller files."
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


def _documents(listing: str) -> Iterator[tuple[int, str]]:
    for line in listing.split("\n"):
        size, _, name = line.partition(";")
        if is_document(name):
            yield int(size), name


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
