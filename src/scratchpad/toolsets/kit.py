"""What a toolset is made of. A tool is a typed function, from whose signature all else is derived."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import orjson

from scratchpad import Scratchpad
from scratchpad.core import checks
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.parameters import Parameters

Result = TypeVar("Result")


class Effect(Enum):
    READS = "reads"
    ADDS = "adds"
    REPLACES = "replaces"
    """Overwrites or removes something, though history keeps it."""


async def _no_progress(done: float, total: float | None, message: str | None) -> None:
    pass


class Call(NamedTuple):
    """The first argument of every tool.

    `pads` already stands for the caller, and signs with their `author`.
    """

    pads: Scratchpad
    headers: Mapping[str, str] | None = None
    """None unless the call came over HTTP."""
    report_progress: Callable[[float, float | None, str | None], Awaitable[None]] = _no_progress

    def budget(self, max_tokens: int | None = None) -> Budget:
        """How large the whole reply may be."""
        checks.at_least(1, max_tokens=max_tokens)
        limits = self.pads.caller.limits
        return Budget(limits.reply_chars, min(max_tokens or limits.reply_tokens, limits.reply_tokens))

    async def run(self, body: Callable[[Scratchpad], Result]) -> Result:
        """For an async tool: use the store without holding up other calls."""
        return await asyncio.to_thread(body, self.pads)


class Embedded(NamedTuple):
    uri: str
    mime_type: str
    text: str


class Reply(NamedTuple):
    """For the few tools that answer with more than text. Clients keep `meta` from the model."""

    text: str
    meta: dict[str, Any] | None = None
    embedded: Embedded | None = None


@dataclass
class Tool:
    function: Callable[..., Any]
    name: str
    effect: Effect
    idempotent: bool = False
    open_world: bool = False
    uses_files: bool = False
    """True if, on stdio, it works on a file too. Any other call can be run again or inside a transaction."""
    lengthy: bool = False
    """True if a call may read the whole store."""
    meta: dict[str, Any] | None = None
    error_prefix: str = ""
    """What the tool's callers expect a refusal to start with."""

    @property
    def writes(self) -> bool:
        return self.effect is not Effect.READS

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(self.name, self.function, with_author=self.writes)

    def invoke(self, call: Call, arguments: dict[str, Any]) -> Any:
        """Call the function with checked arguments. An async tool gives an awaitable."""
        if author := arguments.get("author"):
            call = call._replace(pads=call.pads.as_author(author))
        taken = self.parameters.declared
        return self.function(call, **{name: value for name, value in arguments.items() if name in taken})


def tool(effect: Effect, name: str | None = None, **traits: Any) -> Callable[[Callable[..., Any]], Tool]:
    """Declare a tool. Its docstring is what the model reads; one that writes also takes `author`."""
    return lambda function: Tool(function, name or function.__name__, effect, **traits)


@dataclass
class Resource:
    uri: str
    name: str
    description: str
    mime_type: str
    read: Callable[[Call], str]
    meta: dict[str, Any] | None = None


@dataclass
class Prompt:
    name: str
    description: str
    render: Callable[[Mapping[str, str]], str]
    arguments: Mapping[str, str] = field(default_factory=dict)
    """Optional arguments, each with its description."""


class Toolset(NamedTuple):
    tools: Sequence[Tool]
    instructions: str = ""
    resources: Sequence[Resource] = ()
    prompts: Sequence[Prompt] = ()


def compact_json(value: object) -> str:
    return orjson.dumps(value).decode()
