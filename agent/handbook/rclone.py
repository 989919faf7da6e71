"""Fetch a source's documents with rclone, which knows Drive, SharePoint and the rest."""

import re
import shutil
import subprocess
from pathlib import Path

from agent.errors import SyncError
from rag.readers import READERS
from rag.readers.file_types import OTHER_TYPES

LONGEST_MINUTES = 30
OPTIONS = [
    f"--include=*.{{{','.join(suffix[1:] for suffix in (*READERS, *OTHER_TYPES))}}}",
    *("--ignore-case", "--skip-links", "--ask-password=false", "--quiet", "--max-transfer=2G"),
    *("--retries=1", "--low-level-retries=3", "--contimeout=20s", "--timeout=60s"),  # the timer tries again
]
# rclone repeats its source, in which these may stand: user:password@ and name=value.
_SECRET = re.compile(r"""(?<=://)[^/@\s]+@|(?<=\w=)(?:\\?"[^"]*"|'[^']*'|[^,:\s]*)""")


def fetch(source: str, folder: Path) -> None:
    """Into an empty folder. Some servers keep no times, and an old copy would then miss an edit of the same size."""
    if not (program := shutil.which("rclone")):
        raise SyncError("rclone is not installed, or not on the PATH. Get it from rclone.org.")
    command = [program, "copy", *OPTIONS, "--", source, str(folder)]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=LONGEST_MINUTES * 60)
    except subprocess.TimeoutExpired:
        raise SyncError(f"rclone had not finished after {LONGEST_MINUTES} minutes.") from None
    except OSError as error:
        raise SyncError(f"rclone could not be started: {error.strerror}.") from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].lstrip("0123456789/: ")
        raise SyncError(f"rclone says: {without_secrets(last)[:400].rstrip('.') or f'status {done.returncode}'}.")


def without_secrets(text: str) -> str:
    return _SECRET.sub("…", text)
