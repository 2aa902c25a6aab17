"""Fixtures that run a test on each kind of store."""

import os
from contextlib import ExitStack

import pytest

from support.databases import SERVERS

_RUNNING = pytest.StashKey[dict]()
_LEFT_OUT = "Left out: "


def require(kind):
    """Skip the test if this kind of server cannot be started. In CI that is a failure."""
    if reason := SERVERS[kind].missing():
        if os.environ.get("CI", "").lower() == "true":
            pytest.fail(f"CI must test on {kind}, but {reason}.", pytrace=False)
        pytest.skip(f"{_LEFT_OUT}the tests on {kind}, because {reason}.")
    return SERVERS[kind]


def shared_server(config, kind):
    """This pytest process's server, started on first use. To stop one, take `private_server`."""
    running = config.stash.setdefault(_RUNNING, {})
    if kind not in running:
        stack = ExitStack()
        running[kind] = stack.enter_context(require(kind)())
        config.add_cleanup(stack.close)
    return running[kind]


def private_server(kind, *options):
    """For `with`: a server of the test's own, which it may `crash()` and `start()` again."""
    return require(kind)(*options)


@pytest.fixture(params=["sqlite", *SERVERS])
def backend(request):
    return request.param


@pytest.fixture
def location(backend, tmp_path, pytestconfig):
    """The path or URL of a new, empty store."""
    if backend == "sqlite":
        yield str(tmp_path / "store.db")
        return
    server = shared_server(pytestconfig, backend)
    url = server.new_store()
    yield url
    server.discard(url)


def pytest_terminal_summary(terminalreporter):
    reasons = {report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])}
    for reason in sorted(reasons):
        if _LEFT_OUT in reason:
            terminalreporter.write_line(reason.removeprefix("Skipped: "), yellow=True)
