"""`scratchpad serve --http` in a process of its own, and ways to talk to it."""

import http.client
import json
import os
import subprocess
import tempfile
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from support.clients import SCRATCHPAD, Agent

GATEWAY_KEY = "gateway-key-for-tests"
MODERN = "2026-07-28"
_INHERITED = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP")


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def as_user(user):
    return bearer(GATEWAY_KEY) | {"X-User-ID": user}


class Answer(NamedTuple):
    status: int
    headers: dict
    body: dict

    @property
    def text(self):
        return self.body["result"]["content"][0]["text"]

    @property
    def refused(self):
        return self.body["result"].get("isError", False)


class HttpServer:
    def __init__(self, process, location):
        self.process, self.location = process, location
        first_line = process.stderr.readline()
        assert first_line.startswith("Serving MCP at "), first_line + process.stderr.read()
        self.url = first_line.split()[3]
        self._lines = []
        self._reader = Thread(target=lambda: self._lines.extend(process.stderr))
        self._reader.start()

    def stop(self):
        """Send SIGTERM, and return the log."""
        self.process.terminate()
        self.process.wait(timeout=30)
        self._reader.join()
        return "".join(self._lines)

    def connect(self):
        return closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30))

    @contextmanager
    def start(self, headers, method, meta=None, *, modern=True, **params):
        """Send a request, and give its response unread."""
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": MODERN if modern else "2025-11-25",
            **headers,
        }
        params["_meta"] = dict(meta or {})
        if modern:
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = {}
            headers["Mcp-Method"] = method
            if name := params.get("name") or params.get("uri"):
                headers["Mcp-Name"] = name
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        with self.connect() as connection:
            connection.request("POST", "/mcp", body, headers)
            with connection.getresponse() as response:
                yield response

    def request(self, headers, method, meta=None, **params):
        with self.start(headers, method, meta, **params) as response:
            streamed = "event-stream" in response.headers["Content-Type"]
            raw = last_event(response) if streamed else response.read()
            is_json = "json" in response.headers["Content-Type"]
            return Answer(response.status, response.headers, json.loads(raw) if is_json else raw)

    def call(self, headers, tool, meta=None, /, **arguments):
        return self.request(headers, "tools/call", meta, name=tool, arguments=arguments)

    @contextmanager
    def waiting(self, headers, *, modern=True):
        """A `pad_changes` that is under way. Gives its response."""
        cursor = self.call(headers, "pad_changes").text.rpartition("cursor=")[2].rstrip("]")
        params = {"name": "pad_changes", "arguments": {"cursor": cursor, "wait_seconds": 600}}
        with self.start(headers, "tools/call", {"progressToken": 1}, modern=modern, **params) as response:
            assert next(events(response))["method"] == "notifications/progress"
            yield response

    @contextmanager
    def listening(self, headers, *uris):
        wanted = {"resourceSubscriptions": uris, "resourcesListChanged": True}
        with self.start(headers, "subscriptions/listen", notifications=wanted) as response:
            assert next(events(response))["method"] == "notifications/subscriptions/acknowledged"
            yield response

    @asynccontextmanager
    async def agent(self, headers, mode="auto"):
        """The SDK's client."""
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=30) as web,
            mcp.Client(streamable_http_client(self.url, http_client=web), mode=mode) as client,
        ):
            yield Agent(client)


def events(response):
    return (json.loads(line[5:]) for line in response if line.startswith(b"data:"))


def last_event(response):
    return list(events(response))[-1]


@contextmanager
def http_server(location=None, *options, **env):
    """With a gateway key and no rate limit, unless `env` says otherwise. By default on a new SQLite store."""
    with tempfile.TemporaryDirectory() as home:
        location = location or Path(home, "store.db")
        settings = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), home),
            "SCRATCHPAD_DATABASE_URL" if "://" in str(location) else "SCRATCHPAD_DB_PATH": str(location),
            "MCP_API_KEYS": f"another-gateway-key, {GATEWAY_KEY}",
            "SCRATCHPAD_RATE_LIMIT": "0",
            **env,
        }
        command = [*SCRATCHPAD, "serve", "--http", "--port", "0", *options]
        with subprocess.Popen(command, env=settings, cwd=home, stderr=subprocess.PIPE, text=True) as process:
            try:
                server = HttpServer(process, location)
                yield server
                server.stop()
            finally:
                process.kill()
