"""Throw-away PostgreSQL and MongoDB servers on loopback, for tests and benchmarks.

with SERVERS["postgres"]() as server:
    url = server.new_store()
    server.crash()
    server.start()
"""

import importlib.util
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_START_SECONDS = 60


def find_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("SCRATCHPAD_TEST_BIN"), os.environ.get("PATH"), *debian]
    found = shutil.which(name, path=os.pathsep.join(str(folder) for folder in folders if folder))
    return found and Path(found).resolve()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Server:
    """Running inside `with`. `options` are added to its command line."""

    program: str
    driver: str
    crash_signal: str

    def __init__(self, *options):
        self.options = options
        self.port = free_port()
        self.process = None
        self.run_as = {}
        self._names = (f"store_{number}" for number in itertools.count())

    @classmethod
    def missing(cls):
        """Why this server cannot be used here, or None."""
        if not importlib.util.find_spec(cls.driver):
            return f"the Python package {cls.driver} is not installed"
        if not find_program(cls.program):
            return f"{cls.program} is neither on PATH nor in SCRATCHPAD_TEST_BIN"
        return None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="scratchpad-test-"))
        try:
            self.set_up()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder, ignore_errors=True)

    def set_up(self):
        pass

    def start(self):
        """Start on the same port and data as before, and wait until it takes writes."""
        log = self.folder / "log"
        with log.open("ab") as output:
            command = [find_program(self.program), *self.arguments(), *self.options]
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, cwd=self.folder, **self.run_as
            )
        deadline = time.monotonic() + _START_SECONDS
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.program} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.05)

    def crash(self):
        """Stop with no chance to save anything."""
        if self.process:
            self.process.send_signal(getattr(signal, self.crash_signal, signal.SIGTERM))
            self.process.wait()


class Postgres(Server):
    program = "postgres"
    driver = "psycopg"
    crash_signal = "SIGQUIT"

    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def set_up(self):
        if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.run_as = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        initdb = find_program(self.program).with_name("initdb")
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [initdb, *options, "data"], check=True, capture_output=True, cwd=self.folder, **self.run_as
        )

    def arguments(self):
        return ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "--unix_socket_directories="]

    def is_ready(self):
        import psycopg

        try:
            self.execute("SELECT")
        except psycopg.OperationalError:
            return False
        return True

    def execute(self, sql, url=None):
        import psycopg

        with psycopg.connect(url or self.url, autocommit=True) as db:
            cursor = db.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def new_store(self):
        """A schema is much quicker to make than a database."""
        name = next(self._names)
        self.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def discard(self, url):
        self.execute(f"SET lock_timeout = '10s'; DROP SCHEMA {url.rpartition('%3D')[2]} CASCADE")


class StandaloneMongo(Server):
    program = "mongod"
    driver = "pymongo"
    crash_signal = "SIGKILL"

    def arguments(self):
        return [
            *("--dbpath", ".", "--bind_ip", "127.0.0.1", "--port", str(self.port)),
            *("--wiredTigerCacheSizeGB", "1", "--setParameter", "enableTestCommands=1"),
            *(["--nounixsocket"] if os.name == "posix" else []),
        ]

    def client(self):
        import pymongo

        return pymongo.MongoClient("127.0.0.1", self.port, directConnection=True)

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def new_store(self):
        return f"mongodb://127.0.0.1:{self.port}/{next(self._names)}"

    def discard(self, url):
        from pymongo.errors import OperationFailure

        with self.client() as client:
            # A killed server's open transaction would hold this up until it timed out.
            with suppress(OperationFailure):
                client.admin.command("killAllSessions", [])
            client.drop_database(url.rpartition("/")[2])


class Mongo(StandaloneMongo):
    """A replica set of one."""

    initiated = False

    def arguments(self):
        return [*super().arguments(), "--replSet", "rs0", "--oplogSize", "256"]

    def is_ready(self):
        if not super().is_ready():
            return False
        with self.client() as client:
            if not self.initiated:
                members = [{"_id": 0, "host": f"127.0.0.1:{self.port}"}]
                client.admin.command("replSetInitiate", {"_id": "rs0", "members": members})
                self.initiated = True
            return client.admin.command("hello")["isWritablePrimary"]


SERVERS = {"postgres": Postgres, "mongo": Mongo}
