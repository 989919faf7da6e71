"""Looking after the database: erasing expired runs, and copies, which never bring their source up to date."""

from contextlib import closing
from datetime import timedelta
from pathlib import Path

from agent.errors import SettingsError
from agent.records import now
from agent.settings import Settings
from agent.store import RunStore, backup
from agent.store.database import Database, parse_url

ERASE_EVERY_SECONDS = 24 * 3600  # erasing rewrites the file, and writers wait for that


def erase_expired(store: RunStore, days: int) -> None:
    store.personal.erase_before(now() - timedelta(days=days))


def back_up(settings: Settings, target: Path) -> None:
    url = parse_url(settings.store_url)
    if url.get_backend_name() != "sqlite":
        raise SettingsError("The run history is in PostgreSQL. Back it up with pg_dump, as docs/deploying.md shows.")
    backup.back_up(Path(url.database or ""), target, settings.home)


def copy_to_postgres(settings: Settings, source: Path) -> dict[str, int]:
    """Each table, with the number of its rows."""
    if parse_url(settings.store_url).get_backend_name() == "sqlite":
        raise SettingsError(
            "There is no PostgreSQL database to copy to. "
            "Set POLICYDESK_DATABASE_URL to one, like postgresql://user:password@host/database."
        )
    with closing(Database(settings.store_url)) as target:
        return backup.copy_to_postgres(source, target, settings.home)
