"""The three tools that send pad text to a model."""

from scratchpad.toolsets.kit import Tool


def for_toolset(name: str) -> list[Tool]:
    return []
