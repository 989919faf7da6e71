from contextlib import closing

import pytest

from agent.store import RunStore
from tests.support.postgres import database_url, new_postgres_url, postgres, postgres_url  # noqa: F401


@pytest.fixture
def store(database_url):  # noqa: F811
    with closing(RunStore(database_url)) as store:
        yield store


@pytest.fixture
def migrated_once():
    """Here every database is really migrated."""
