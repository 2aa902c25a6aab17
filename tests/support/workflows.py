"""An agent that uses the workflows toolset."""

import json

import pytest

from scratchpad.text.tokens import estimate_tokens
from support.clients import in_memory

SEP = "\n\n---\n<!--- block start --->\n"


class Desk:
    """Every reply that passes through here is checked against the reply budget."""

    def __init__(self, agent):
        self.agent = agent
        self.refusal = agent.refusal

    async def __call__(self, tool, /, **arguments):
        text = await self.agent.call(tool, **arguments)
        if not arguments.get("full_content"):
            assert len(text) <= 24_000
            assert estimate_tokens(text) <= 8000
        return json.loads(text)

    async def pages(self, tool, /, **arguments):
        pages = [await self(tool, **arguments)]
        while pages[-1].get("has_more"):
            pages.append(await self(tool, **arguments, cursor=pages[-1]["cursor"]))
        return pages

    async def workflow(self, name="work", **fields):
        return (await self("create-workflow", name=name, **fields))["workflow"]["id"]

    async def pad(self, content, *appends, title="notes", workflow=None):
        workflow = workflow or await self.workflow()
        made = await self("create-scratchpad", workflow_id=workflow, title=title, content=content)
        for text in appends:
            await self("append-scratchpad", id=made["id"], content=text)
        return made["scratchpad"]["id"]

    async def text(self, pad):
        return (await self("tail-scratchpad", id=pad, full_content=True))["scratchpad"]["content"]

    async def tail(self, pad, **size):
        return (await self("tail-scratchpad", id=pad, tail_size=size))["scratchpad"]["content"]

    async def get(self, pad, **arguments):
        return (await self("get-scratchpad", id=pad, **arguments))["scratchpad"]

    async def scores(self, query, **arguments):
        found = await self("search-workflows", query=query, **arguments)
        return [(result["workflow"]["name"], result["score"]) for result in found["results"]]


@pytest.fixture
async def desk(pads):
    async with in_memory(pads, "workflows", "core") as agent:
        yield Desk(agent)
