"""A whole copy of a SQLite database at one moment, made while others go on writing."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from agent.errors import InputError, StoreError
from agent.store.database import BUSY_SECONDS
from agent.store.scratch import scratch_folder


def back_up(source: Path, target: Path, home: Path) -> None:
    """The target appears whole or not at all, and only its owner can read it."""
    try:
        if not source.is_file():
            raise InputError(f"There is no run history at {source}. Check the path and POLICYDESK_HOME.")
        if target.exists():
            raise InputError(f"{target} is already there. Give the backup a new file name.")
        with scratch_folder(home, target.parent) as folder:
            draft = folder / "runs.db"
            draft.touch(mode=0o600)
            _snapshot(source, draft)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}. Choose another place for it.") from None
    except sqlite3.Error as error:
        raise StoreError(
            f"{source} could not be copied: {error}. Check that it is a run history and that {target.parent} has room."
        ) from None


def _snapshot(source: Path, target: Path) -> None:
    # Only an empty host is allowed in the address, so a Windows network path keeps its server in the path.
    address = source.absolute().as_uri().replace("file://", "file:////", source.drive.startswith("\\\\"))
    with closing(sqlite3.connect(f"{address}?mode=ro", uri=True, timeout=BUSY_SECONDS)) as connection:
        connection.execute("SELECT version_num FROM alembic_version").fetchall()  # fails for another program's file
        connection.execute("VACUUM INTO ?", [str(target)])
