"""Real MCP clients: in memory, over stdio, and a raw one that can send anything."""

import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import mcp

from scratchpad import toolsets
from scratchpad.server.app import build_server
from scratchpad.server.upkeep import Upkeep

SCRATCHPAD = [sys.executable, "-m", "scratchpad"]

_MORE = re.compile(r"\n\[more: cursor=(\w+)\]\Z")


class Agent:
    """Calls tools by name, and insists on the outcome that the test expects."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert result.structured_content is None
        return result.content[0].text

    async def json(self, tool, /, **arguments):
        return json.loads(await self.call(tool, **arguments))

    async def refusal(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        assert "unexpectedly" not in result.content[0].text
        return result.content[0].text

    async def pages(self, tool, /, **arguments):
        """Every page of a reply, each without its closing cursor."""
        pages = [await self.call(tool, **arguments)]
        while more := _MORE.search(pages[-1]):
            pages[-1] = pages[-1][: more.start()]
            pages.append(await self.call(tool, **arguments, cursor=more[1]))
        return pages

    async def text(self, path, **arguments):
        pages = await self.pages("pad_read", path=path, **arguments)
        return "".join(page.partition("\n")[2] for page in pages)


@asynccontextmanager
async def in_memory(pads, *names, mode="auto", **selection):
    """An agent on a server in this process, with the named toolsets."""

    async def identify(context):
        return pads.view(sees_all_areas=False)

    server = build_server(toolsets.select(names or ["core"], **selection), identify, Upkeep())
    async with mcp.Client(server, mode=mode) as client:
        yield Agent(client)


@asynccontextmanager
async def over_stdio(location, *options, mode="auto", env=None):
    """An agent on a server process of its own."""
    command, *arguments = [*SCRATCHPAD, "serve", *options]
    parameters = mcp.StdioServerParameters(command=command, args=arguments, env=_environment(location, env))
    async with mcp.Client(mcp.stdio_client(parameters, errlog=sys.__stderr__), mode=mode) as client:
        yield Agent(client)


def _environment(location, extra):
    name = "SCRATCHPAD_DATABASE_URL" if "://" in str(location) else "SCRATCHPAD_DB_PATH"
    return {**os.environ, name: str(location), **(extra or {})}


class RawClient:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def shake_hands(self):
        params = {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "raw", "version": "1"},
        }
        self.send({"id": 0, "method": "initialize", "params": params})
        self.receive()
        self.send({"method": "notifications/initialized"})

    def start_call(self, tool, /, request_id=1, **arguments):
        self.send(
            {"id": request_id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        )

    def call(self, tool, /, **arguments):
        self.start_call(tool, **arguments)
        return self.receive()["result"]


@contextmanager
def raw_stdio(location, *options, env=None, **popen):
    command = [*SCRATCHPAD, "serve", *options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=_environment(location, env), **pipes, **popen) as process:
        try:
            client = RawClient(process)
            client.shake_hands()
            yield client
        finally:
            process.kill()
