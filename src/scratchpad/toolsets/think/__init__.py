"""A log of thoughts: somewhere for a model to reason between other calls."""

from collections.abc import Mapping
from datetime import UTC, datetime

from scratchpad.core import thoughts
from scratchpad.text.wording import counted
from scratchpad.toolsets.kit import Call, Effect, Prompt, Resource, Toolset, compact_json, tool

_STEPS = """\
Work through {subject} with the think tool, one call a step:

1. State the goal, and how you will know that it is met.
2. List what you know, what you assume and what is missing.
3. Name the rules and limits that apply.
4. Weigh at least two ways forward, and choose one.
5. Check your choice against steps 1 to 3, then act.

When a result surprises you, think again before the next action."""


@tool(Effect.ADDS)
def think(call: Call, thought: str) -> str:
    """Reason before you act: weigh a result, check a rule or plan the next step. Only logs the thought."""
    thoughts.add(call.pads, thought)
    return "Noted."


@tool(Effect.REPLACES, idempotent=True)
def clear_thoughts(call: Call, if_version: int | None = None) -> str:
    """Empty this project's log of thoughts. It can be restored."""
    cleared = thoughts.clear(call.pads, if_version)
    if cleared is None:
        return "There are no thoughts to clear."
    count = counted(cleared.thoughts, "thought")
    return f"Cleared {count}. To undo, restore {thoughts.PATH} v{cleared.version}."


def _log(call: Call) -> str:
    return compact_json(
        [{"timestamp": _timestamp(at_ms), "thought": text} for text, at_ms in thoughts.read(call.pads)]
    )


def _timestamp(at_ms: int) -> str:
    return datetime.fromtimestamp(at_ms / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _structured_thinking(arguments: Mapping[str, str]) -> str:
    if problem := arguments.get("problem"):
        return f"{_STEPS.format(subject='the problem below')}\n\nProblem: {problem}"
    return _STEPS.format(subject="the task at hand")


def toolset() -> Toolset:
    log = Resource(
        "log://thoughts", "thoughts", "This project's thoughts, oldest first.", "application/json", _log
    )
    prompt = Prompt(
        "structured_thinking",
        "Think a problem through in steps.",
        _structured_thinking,
        {"problem": "What to think about"},
    )
    return Toolset([think, clear_thoughts], resources=[log], prompts=[prompt])
