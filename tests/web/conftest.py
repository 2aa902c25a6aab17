import subprocess
import sys
from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient
from support.browser import browser, page  # noqa: F401 - fixtures

from scratchpad import Scratchpad
from scratchpad.web.access import Access
from scratchpad.web.app import create_app


@pytest.fixture
def pads(db_path):
    """An agent, on the same clock as a viewer in another process."""
    with Scratchpad.open(db_path, project="shop", author="scout") as opened:
        yield opened


class Viewer:
    """The real command. `printed` is the address that it prints."""

    def __init__(self, process):
        self.process = process
        self.printed = process.stdout.readline().strip()
        self.origin = "/".join(self.printed.split("/")[:3])
        self.port = self.origin.rpartition(":")[2]

    def stop(self):
        self.process.terminate()
        return self.process.communicate(timeout=30)


@pytest.fixture
def start_viewer(db_path, pads):
    with ExitStack() as stack:

        def start(*options):
            command = [
                sys.executable,
                "-m",
                "scratchpad",
                "web",
                "--db-path",
                db_path,
                "--port",
                "0",
                *options,
            ]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return Viewer(process)

        yield start


@pytest.fixture
def viewer(start_viewer):
    return start_viewer()


@pytest.fixture
def visit(viewer, page):  # noqa: F811
    """Signs the page in, and gives a function that opens a route and waits until it is live."""
    page.context.request.get(viewer.printed)

    def go(route, tab=page):
        tab.goto(viewer.origin + route)
        tab.wait_for_selector("#connection.live")

    return go


@pytest.fixture
def serve():
    """Gives a client of the app in this process: the owner's, or one that has yet to sign in with a key."""

    def client_of(pads, *, with_keys=False):
        access = Access(pads, with_token=not with_keys, with_keys=with_keys)
        client = TestClient(create_app(pads, access, bound="127.0.0.1"), base_url="http://localhost:3000")
        if access.token:
            client.get("/", params={"token": access.token})
        return client

    return client_of


@pytest.fixture
def client(serve, pads):
    return serve(pads)
