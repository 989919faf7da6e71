"""A throwaway PostgreSQL on loopback. A conftest.py that imports these fixtures offers them to its tests."""

import importlib.util
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.servers import free_port, wait_for_start

PASSWORD = "throwaway-password"


def find_programs():
    """The folder with the server's programs, which Debian keeps off the PATH."""
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    return Path(on_path).resolve().parent if on_path else debian[-1].parent if debian else None


class Postgres:
    def __init__(self, folder):
        self.programs, self.port, self.folder = find_programs(), free_port(), Path(folder)
        self._as_owner = {"cwd": folder}
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # the server refuses to run as root
            self._as_owner["user"] = "nobody"
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        # A real alphabet and a far time zone, so that no query can lean on byte order or on UTC.
        options = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US", "--no-sync"]
        sign_in = ["--username=desk", "--auth=scram-sha-256", "--pwfile=password"]
        subprocess.run([self.programs / "initdb", *options, *sign_in, "data"], check=True, **self._as_owner)

    def start(self):
        import psycopg

        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories="]
        settings += ["fsync=off", "timezone=Asia/Bangkok"]
        command = [self.programs / "postgres", "-D", "data", *(f"--{setting}" for setting in settings)]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stderr=log, **self._as_owner)

        def is_up():
            with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
                return True

        wait_for_start(self.process, is_up, (self.folder / "log").read_text)

    def crash(self):
        """With no checkpoint and no farewell to its clients."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def url(self, name):
        return f"postgresql://desk:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)


@pytest.fixture(scope="session")
def postgres():
    if os.name == "nt" or not find_programs():
        pytest.skip("PostgreSQL's server programs (version 15 or later, not on Windows) are not installed")
    if not importlib.util.find_spec("psycopg"):
        pytest.skip('The PostgreSQL driver is not installed: pip install -e ".[postgres]"')
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:  # pytest's own is closed to other users
        server = Postgres(folder)
        server.start()
        yield server
        server.crash()


@pytest.fixture
def new_postgres_url(postgres):
    names = []

    def create():
        names.append(f"test_{uuid.uuid4().hex}")
        postgres.execute(f"CREATE DATABASE {names[-1]}")
        return postgres.url(names[-1])

    yield create
    for name in names:
        postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, home):
    """An empty database of each kind."""
    return f"sqlite:///{home / 'runs.db'}" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
