import os
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection

import psutil
import pytest
from starlette.testclient import TestClient

from scratchpad.core.users.keys import Keys
from scratchpad.core.workspaces import Workspaces
from scratchpad.web.access import Access
from scratchpad.web.app import create_app
from scratchpad.web.templating import assets_route

SAVE = {"text": "changed", "version": "1", "start": "0", "end": "6"}


@pytest.fixture
def keys(pads):
    return Keys(pads.handle)


@pytest.fixture
def sign_in(pads, serve):
    def signed_in(secret):
        client = serve(pads, with_keys=True)
        assert client.post("/sign-in", json={"key": secret}).status_code == 200
        return client

    return signed_in


def test_the_command_prints_one_address_on_loopback_and_stops_quietly_with_a_stream_open(viewer):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", viewer.printed)
    assert {each.laddr.ip for each in psutil.Process(viewer.process.pid).net_connections()} == {"127.0.0.1"}
    connection = HTTPConnection("127.0.0.1", viewer.port)
    connection.request("GET", viewer.printed.removeprefix(viewer.origin))
    with connection.getresponse() as answer:
        cookie = answer.getheader("Set-Cookie").partition(";")[0]
    connection.request("GET", "/events", headers={"Cookie": cookie})
    with connection.getresponse() as stream:
        assert stream.readline().startswith(b"data: ")
        viewer.process.send_signal(signal.SIGINT)
        assert viewer.process.communicate(timeout=30) == ("", "")
    connection.close()
    assert viewer.process.returncode == 0


def test_on_a_terminal_the_browser_is_opened_with_a_token_of_its_own(db_path, monkeypatch):
    pty = pytest.importorskip("pty")
    monkeypatch.setenv("BROWSER", "echo opened %s")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "scratchpad", "web", "--db-path", db_path, "--port", "0"]
    with (
        subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL) as process,
        os.fdopen(ours) as screen,
    ):
        os.close(theirs)
        printed, opened = screen.readline(), screen.readline()
        process.terminate()
    assert opened.startswith(f"opened {printed.partition('=')[0]}=")
    assert printed not in opened


def test_a_port_in_use_is_explained(viewer, db_path):
    command = [sys.executable, "-m", "scratchpad", "web", "--db-path", db_path, "--port", viewer.port]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode
    assert not done.stdout
    assert "Give another --port" in done.stderr


def test_the_token_becomes_a_cookie_and_a_ticket_works_once(pads):
    access = Access(pads, with_token=True, with_keys=False)
    client = TestClient(create_app(pads, access, bound="127.0.0.1"), base_url="http://localhost:3000")
    assert client.get("/?token=wrong漢").status_code == 401
    answer = client.get(f"/pads?token={access.token}&order=name", follow_redirects=False)
    assert answer.headers["location"] == "/pads?order=name"
    assert re.match(r"scratchpad_3000=.*HttpOnly", answer.headers["set-cookie"])
    assert access.token not in answer.headers["set-cookie"]
    assert "Secure" not in answer.headers["set-cookie"]
    ticket = access.ticket()
    for status in (200, 401):
        client.cookies.clear()
        assert client.get(f"/?token={ticket}").status_code == status


def test_no_route_serves_a_stranger(pads, client):
    pads.write("a.md", "secret")
    client.cookies.clear()
    routes = [route for route in client.app.routes if route.path not in ("/health", assets_route())]
    assert len(routes) > 20
    for route in routes:
        url = re.sub("{.*}", "shop/a.md", route.path)
        answer = client.post(url, json=SAVE) if "POST" in route.methods else client.get(url)
        assert answer.status_code == 401, url
    assert pads.read("a.md").text == "secret"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "http://localhost:3001"}, 403),
        ({"Host": "other.test"}, 421),
        ({"Content-Type": "text/plain"}, 400),
    ],
)
def test_a_write_from_elsewhere_is_refused(pads, client, headers, status):
    pads.write("a.md", "secret")
    assert client.post("/edit/shop/a.md", json=SAVE, headers=headers).status_code == status
    assert pads.read("a.md").text == "secret"


def test_every_answer_has_a_strict_policy(client):
    for url in ("/", "/nowhere", f"{assets_route()}/main.js"):
        policy = client.get(url).headers["content-security-policy"]
        assert "default-src 'self'" in policy
        assert "unsafe" not in policy


def test_a_key_shows_its_users_data_only(pads, keys, sign_in):
    for other in (pads, pads.view(tenant="bo")):
        other.write("auth/a.md", "theirs")
        other.logs.append("runs", "theirs")
        other.claims.take("theirs.md")
        Workspaces(other.handle).start("theirs")
    pads.view(tenant="al").write("auth/a.md", "my own")
    client = sign_in(keys.add("al")[1])
    assert "my own" in client.get("/pads/shop/auth/a.md").text
    for route in client.app.routes:
        if "GET" in getattr(route, "methods", ()) and route.path != "/events":
            for place in ("shop/auth/a.md", "shop/runs"):
                assert (
                    "theirs"
                    not in client.get(
                        re.sub("{.*}", place, route.path) + "?q=heir&mode=literal&scan=1&index=0"
                    ).text
                )
    client.post("/edit/shop/auth/a.md", json=SAVE)
    assert [pads.view(tenant=name).read("auth/a.md").text for name in ("al", "bo")] == ["changed", "theirs"]


def test_a_key_for_one_agent_does_not_show_another_agents_area(pads, keys, sign_in):
    for agent in ("first", "second"):
        area = pads.view(tenant="al", project=f"~{agent}")
        area.write(f"{agent}/a.md", f"{agent} words")
        area.logs.append(agent, f"{agent} words")
    client = sign_in(keys.add("al", agent="first")[1])
    for url in ("/", "/pads", "/logs", "/activity", "/search?q=words"):
        assert ("first" in (text := client.get(url).text), "second" in text) == (True, False)
    assert client.get("/pads/~second/second/a.md").status_code == 404


def test_a_read_only_key_changes_nothing(pads, keys, sign_in):
    pads.view(tenant="al").write("a.md", "secret")
    client = sign_in(keys.add("al", read_only=True)[1])
    assert "/edit/" not in client.get("/pads/shop/a.md").text
    assert client.post("/edit/shop/a.md", json=SAVE).status_code == 403


@pytest.mark.parametrize("ending", ["revoke", "sign out"])
def test_a_session_ends_at_once(pads, keys, sign_in, ending):
    pads.view(tenant="al").write("a.md", "secret")
    key, secret = keys.add("al")
    client = sign_in(secret)
    cookies = dict(client.cookies)
    assert "secret" in client.get("/pads/shop/a.md").text
    keys.revoke(key.id) if ending == "revoke" else client.post("/sign-out", json={})
    client.cookies = cookies
    assert "secret" not in client.get("/pads/shop/a.md").text
    assert client.get("/events").status_code == 401


def test_the_cookie_holds_no_key_and_is_secure_behind_tls(pads, keys, serve):
    key, secret = keys.add("al")
    client = serve(pads, with_keys=True)
    assert client.post("/sign-in", json={"key": secret[:-1]}).status_code == 401
    behind_proxy = {"Host": "localhost", "Origin": "https://localhost"}
    cookie = client.post("/sign-in", json={"key": secret}, headers=behind_proxy).headers["set-cookie"]
    assert "Secure" in cookie
    assert key.id not in cookie


def test_a_stranger_is_not_told_where_a_failing_store_is(pads, keys, serve, db_path, caplog):
    client, (_, secret) = serve(pads, with_keys=True), keys.add("ann")
    pads.handle.store.close()
    for answer in (client.post("/sign-in", json={"key": secret}), client.get("/health")):
        assert (answer.status_code, "not answering" in answer.text) == (503, True)
        assert db_path.name not in answer.text
    assert db_path.name in caplog.text
