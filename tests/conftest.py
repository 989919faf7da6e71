import gc
import os
import threading
from functools import cache

import pytest
from hypothesis import settings
from sqlalchemy import create_engine, inspect

from agent import clock
from agent.handbook.sources import SAMPLE
from agent.store import schema
from rag import readers
from tests.support.marks import marks_of

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty home and working folder, and none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith("POLICYDESK_") or name in ("GEMINI_API_KEY", "GOOGLE_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("POLICYDESK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("POLICYDESK_LOCAL_MODELS", "off")
    clock.use_zone("")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def empty_database():
    engine = create_engine("sqlite://", connect_args={"check_same_thread": False})
    with engine.begin() as connection:
        schema.migrate(connection)
    with engine.connect() as connection:
        yield connection.connection.driver_connection
    engine.dispose()


@pytest.fixture(autouse=True)
def migrated_once(request, empty_database, monkeypatch):
    """A new SQLite database is a copy of a migrated one, as migrating takes longer than most tests."""
    if request.node.get_closest_marker("browser") or request.node.get_closest_marker("server"):
        return  # another process may be migrating the same file
    turn = threading.Lock()

    def migrate(connection):
        with turn:
            if connection.dialect.name == "sqlite" and not inspect(connection).get_table_names():
                empty_database.backup(connection.connection.driver_connection)
        schema.migrate(connection)

    monkeypatch.setattr("agent.store.database.migrate", migrate)


@pytest.fixture(scope="session", autouse=True)
def sample_read_once():
    """Hundreds of tests start a desk on the sample, and reading it takes longer than their questions."""
    sample, read = {path.read_bytes() for path in SAMPLE.iterdir()}, readers.read_document
    read_once = cache(read)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(readers, "read_document", lambda file: (read_once if file.content in sample else read)(file))
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for test in items:
        for mark in marks_of(test):
            test.add_marker(mark)
        if test.get_closest_marker("browser"):
            test.add_marker(pytest.mark.flaky(reruns=1))


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all the modules and tests again
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """In CI everything that a test needs is installed, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report
