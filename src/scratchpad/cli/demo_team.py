"""The demo's agents, each a real MCP client with its own server process, and the count of their writes."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import mcp

from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import ScratchpadError

PROJECT = "demo"
_RECEIPT = re.compile(r"(\S+) v(\d+)")


class Answer(NamedTuple):
    text: str
    refused: bool


class Write(NamedTuple):
    """One that a server acknowledged."""

    path: str
    version: int
    author: str
    tool: str
    text: str


class Agent:
    def __init__(self, name: str, client: mcp.Client, writes: list[Write]) -> None:
        self.name = name
        self._client = client
        self._writes = writes

    async def attempt(self, tool: str, /, **arguments: Any) -> Answer:
        written = arguments.get("content", arguments.get("new_text"))
        if written or tool == "pad_claim":
            arguments["author"] = self.name
        result = await self._client.call_tool(tool, arguments)
        text = "".join(item.text for item in result.content if item.type == "text")
        if written and not result.is_error and (receipt := _RECEIPT.match(text)):
            self._writes.append(Write(receipt[1], int(receipt[2]), self.name, tool, written))
        return Answer(text, result.is_error)

    async def call(self, tool: str, /, **arguments: Any) -> str:
        text, refused = await self.attempt(tool, **arguments)
        if refused:
            raise ScratchpadError(f"{self.name}'s {tool} failed: {text}")
        return text


@asynccontextmanager
async def team(store: Path, names: Sequence[str], writes: list[Write]) -> AsyncIterator[list[Agent]]:
    """Start a server for each name, all at once. The SDK passes them none of Scratchpad's settings."""
    server = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "scratchpad", "serve", "--db-path", str(store), "--project", PROJECT],
    )
    finished = asyncio.Event()
    ready: list[asyncio.Future[Agent]] = [asyncio.Future() for _ in names]

    async def stay_connected(name: str, agent: asyncio.Future[Agent]) -> None:
        async with mcp.Client(server) as client:
            agent.set_result(Agent(name, client, writes))
            await finished.wait()

    try:
        async with asyncio.TaskGroup() as connections:
            for name, agent in zip(names, ready, strict=True):
                connections.create_task(stay_connected(name, agent))
            yield await asyncio.gather(*ready)
            finished.set()
    except* ScratchpadError as failures:
        raise failures.exceptions[0] from None


class Count(NamedTuple):
    stored: int
    """All versions of all pads."""
    lost: list[Write]


def count(store: Path, writes: Sequence[Write]) -> Count:
    with Scratchpad.open(store, project=PROJECT, read_only=True) as pads:
        versions = {
            (pad.path, change.version, change.author)
            for pad in pads.list()
            for change in pads.history(pad.path)
        }

        def is_there(write: Write) -> bool:
            if (write.path, write.version, write.author) not in versions:
                return False
            if write.tool == "pad_write":  # Later edits have changed its text, as they should.
                return pads.read(write.path, version=write.version).text == write.text
            return pads.read(write.path).text.count(write.text) == 1

        return Count(len(versions), [write for write in writes if not is_there(write)])
