"""What holds for every tool of every toolset."""

import json
from typing import NotRequired

import pytest
from support.clients import in_memory
from typing_extensions import TypedDict

from scratchpad import InvalidInputError, toolsets
from scratchpad.toolsets.kit import Effect, compact_json, tool

pytestmark = pytest.mark.anyio


class Span(TypedDict):
    start: int
    end: NotRequired[int]


@tool(Effect.ADDS)
def sample(call, text: str, limit: int = 1, everything: bool = False, span: Span | None = None):
    """A tool with one parameter of each kind."""


def test_values_sent_as_strings_are_understood():
    arguments = {"text": "[1]", "limit": "3", "everything": "false", "span": '{"start": "2", "end": null}'}
    assert sample.parameters.check(arguments) == {
        "text": "[1]",
        "limit": 3,
        "everything": False,
        "span": {"start": 2},
    }


def test_null_is_absent_and_what_clients_add_is_ignored():
    arguments = {"text": "", "limit": None, "author": None, "wait_for_previous": True}
    assert sample.parameters.check(arguments) == {"text": ""}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "text is required"),
        ({"text": "", "limit": "many"}, "limit is 'many'"),
        ({"text": "", "limit": 1.5}, "limit is '1.5'"),
        ({"text": "", "limit": True}, "limit is 'True'"),
        ({"text": 5}, "text is '5'"),
        ({"text": "", "span": "{"}, "span is"),
        ({"text": "", "span": {}}, "span.start is required"),
        ({"text": "", "span": {"start": 1, "stop": 2}}, "no argument 'span.stop'"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        sample.parameters.check(arguments)


def properties_of(schema):
    for item in schema.get("properties", {}).values():
        yield item
        yield from properties_of(item)


async def test_schemas_keep_to_what_every_client_takes(pads):
    async with in_memory(pads, "all") as agent:
        tools = (await agent.client.list_tools()).tools
    assert len({listed.name for listed in tools}) == len(tools)
    for listed in tools:
        assert listed.description and listed.input_schema["type"] == "object"
        assert not any(
            f'"{word}"' in json.dumps(listed.input_schema) for word in ("anyOf", "oneOf", "allOf", "$ref")
        )
        for item in properties_of(listed.input_schema):
            assert isinstance(item["type"], str)
            assert item["type"] != "array" or "items" in item
        assert None not in listed.annotations.model_dump(exclude={"title"}).values()


def test_the_core_tools_are_cheap_to_list(monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_MODEL", "openai:any")
    tools = toolsets.select(["core"]).tools
    listing = [
        {"name": t.name, "description": t.description, "inputSchema": t.parameters.schema} for t in tools
    ]
    assert len(compact_json(listing)) <= 6500


async def test_any_tool_can_be_switched_off(pads):
    async with in_memory(pads, disabled=["pad_write", "pad_search"]) as agent:
        names = [listed.name for listed in (await agent.client.list_tools()).tools]
        assert "pad_read" in names and "pad_write" not in names and "pad_search" not in names
        assert "no tool 'pad_write'" in await agent.refusal("pad_write", path="a", content="text")


def test_an_unknown_toolset_names_the_known_ones():
    with pytest.raises(InvalidInputError, match="core"):
        toolsets.select(["cor"])
