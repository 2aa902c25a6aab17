"""Every registered tool, called with arguments made from its schema. `World.attempt` holds the rules."""

from random import Random

import pytest
from torture import values
from torture.effort import SEED, effort
from torture.world import cursors_in, new_world

from scratchpad import toolsets
from scratchpad.core import health

pytestmark = pytest.mark.anyio


async def fuzz(world, random, name, calls):
    """Find arguments that the tool accepts, then vary those. Whether it accepted any."""
    schema, accepted = world.tools[name].parameters.schema, []
    for number in range(calls):
        if accepted:
            arguments = values.varied(random, schema, world.known, random.choice(accepted))
        else:
            arguments = values.sensible(random, schema, world.known)
            if number > calls / 2:
                arguments = values.varied(random, schema, world.known, arguments)
        ok, reply = await world.attempt(name, arguments)
        if ok:
            accepted.append(arguments)
            for cursor in cursors_in(reply)[-1:]:
                world.known["cursor"].append(cursor)
                await world.attempt(name, arguments | {"cursor": cursor})
    return bool(accepted)


async def sweep(world, random, name):
    """Give each parameter its extremes, among other arguments that work if any can be found."""
    schema = world.tools[name].parameters.schema
    for parameter, shape in schema["properties"].items():
        for _ in range(effort(4, 20)):
            arguments = values.sensible(random, schema, world.known, parameter)
            ok, reply = await world.attempt(name, arguments)
            if ok or "needs a key" in reply:
                break
        for value in values.extremes(shape, arguments[parameter]):
            await world.attempt(name, arguments | {parameter: value})


@pytest.fixture(autouse=True)
def model_without_a_key(monkeypatch):
    """Registers `pad_ask`. Like the other tools that need a model, it stops at the missing key."""
    monkeypatch.setenv("SCRATCHPAD_MODEL", "anthropic:none")


@pytest.mark.parametrize("toolset", toolsets.NAMES)
@pytest.mark.parametrize("number", range(effort(1, 4)))
async def test_no_extreme_value_breaks_a_tool(pads, toolset, number):
    async with new_world(pads) as world:
        for tool in toolsets.select([toolset]).tools:
            await sweep(world, Random(f"{SEED} {tool.name} {number}"), tool.name)


async def test_no_arguments_break_a_tool(any_pads, backend):
    worlds, calls = (effort(2, 30), effort(12, 20)) if backend == "sqlite" else (effort(1, 3), effort(4, 20))
    reached = set()
    for number in range(worlds):
        random = Random(f"{SEED} {backend} {number}")
        async with new_world(any_pads, f"fuzz-{number}") as world:
            order = random.sample(list(world.tools), len(world.tools))
            reached |= {name for name in order if await fuzz(world, random, name, calls)}
    assert health.check(any_pads).problems == []
    share = 0.85 if backend == "sqlite" else 0.4
    assert len(reached) > share * len(order), f"No call got past the checks of {set(order) - reached}"
