import asyncio

import pytest
from starlette.responses import PlainTextResponse

from scratchpad.errors import InvalidInputError
from scratchpad.server.hosts import HostGuard, is_loopback


def ask(host, origin=None, *, path="/", bound="127.0.0.1", arrived_at="127.0.0.1", **options):
    """The status and text with which a guarded app answers."""
    headers = [(name, value.encode()) for name, value in ((b"host", host), (b"origin", origin)) if value]
    scope = {"type": "http", "path": path, "headers": headers, "server": (arrived_at, 3000)}
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(HostGuard(PlainTextResponse("served"), bound=bound, **options)(scope, None, send))
    return sent[0]["status"], sent[1]["body"].decode()


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:3000", "127.0.0.1:3000", "[::1]:3000"])
def test_loopback_names_are_served(host):
    assert ask(host) == (200, "served")


@pytest.mark.parametrize("bound", ["127.0.0.1", "0.0.0.0"])
@pytest.mark.parametrize(
    "host", [None, "other.test", "localhost.other.test", "other.test@localhost", "localhost/x", "[::1", "a:b"]
)
def test_other_hosts_are_refused_on_every_bind_address(host, bound):
    status, text = ask(host, bound=bound)
    assert status == 421
    assert "SCRATCHPAD_ALLOWED_HOSTS" in text


def test_the_bound_address_and_listed_names_are_served():
    assert ask("box.test:3000", bound="box.test")[0] == 200
    assert ask("192.0.2.7:3000", bound="0.0.0.0", arrived_at="192.0.2.7")[0] == 200
    assert ask("pads.test:8443", allowed=["Pads.test"])[0] == 200
    assert ask("pads.test:8443", allowed=["pads.test:8443"])[0] == 200
    assert ask("pads.test:8444", allowed=["pads.test:8443"])[0] == 421


@pytest.mark.parametrize("origin", ["null", "https://other.test", "file://localhost", "http://localhost/x"])
def test_foreign_origins_are_refused(origin):
    status, text = ask("localhost:3000", origin)
    assert status == 403
    assert "SCRATCHPAD_ALLOWED_HOSTS" in text


def test_any_known_name_may_be_the_origin_of_an_api_call():
    assert ask("localhost:3000", "http://127.0.0.1:6274")[0] == 200
    assert ask("localhost:3000", "https://chat.test", allowed=["chat.test"])[0] == 200


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:3000", "http://localhost:3000", 200),
        ("localhost:3000", "http://localhost:3001", 403),
        ("localhost:3000", "http://localhost", 403),
        ("localhost:3000", "http://127.0.0.1:3000", 403),
        ("pads.test", "https://pads.test", 200),
        ("pads.test:443", "https://pads.test", 200),
        ("pads.test", "https://pads.test:8443", 403),
    ],
)
def test_a_browser_app_accepts_only_its_own_origin(host, origin, status):
    assert ask(host, origin, allowed=["pads.test"], same_origin=True)[0] == status


def test_exempt_paths_answer_to_any_host():
    assert ask("other.test", path="/health", exempt_paths=["/health"])[0] == 200
    assert ask("other.test", path="/health/x", exempt_paths=["/health"])[0] == 421


@pytest.mark.parametrize("entry", ["https://pads.test", "*.pads.test", "pads.test/mcp", "pads.test:x"])
def test_a_malformed_name_in_the_setting_is_refused(entry):
    with pytest.raises(InvalidInputError, match="SCRATCHPAD_ALLOWED_HOSTS"):
        ask("localhost", allowed=[entry])


def test_only_this_machine_counts_as_loopback():
    assert all(map(is_loopback, ["localhost", "127.0.0.1", "127.8.0.1", "::1", "[::1]"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "::", "192.0.2.7", "127.0.0.1.other.test"]))
