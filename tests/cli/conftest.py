import os
import subprocess
import sys
from contextlib import suppress

import pytest


class Cli:
    """The real command, in its own process, on the test's store."""

    command = (sys.executable, "-m", "scratchpad")

    def run(self, *args, stdin=b"", code=0):
        done = subprocess.run([*self.command, *args], input=stdin, capture_output=True, timeout=60)
        assert done.returncode == code, done.stderr.decode()
        return done

    def __call__(self, *args, stdin=b""):
        done = self.run(*args, stdin=stdin)
        assert not done.stderr
        return done.stdout.decode()

    def error(self, code, *args, stdin=b""):
        done = self.run(*args, stdin=stdin, code=code)
        assert not done.stdout
        assert b"Traceback" not in done.stderr
        return done.stderr.decode()

    def on_terminal(self, *args):
        pty = pytest.importorskip("pty")
        ours, theirs = pty.openpty()
        shown = b""
        with (
            subprocess.Popen([*self.command, *args], stdout=theirs, stderr=theirs),
            os.fdopen(ours, "rb", 0) as screen,
        ):
            os.close(theirs)
            with suppress(OSError):  # How Linux says that the other end has closed.
                while data := screen.read(65536):
                    shown += data
        return shown.decode().replace("\r\n", "\n")


@pytest.fixture
def cli(db_path, monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_DB_PATH", str(db_path))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return Cli()
