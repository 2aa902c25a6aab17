"""Sets of MCP tools. Each only translates between its callers' words and the core."""

from collections.abc import Collection, Sequence
from importlib import import_module

from scratchpad.errors import InvalidInputError
from scratchpad.toolsets.kit import Toolset

NAMES = ("core", "workflows", "files", "focus", "think", "workspace")


def select(names: Sequence[str], *, disabled: Collection[str] = (), read_only: bool = False) -> Toolset:
    """The named toolsets as one, without the tools that are switched off. Only these are imported."""
    if unknown := [name for name in names if name not in (*NAMES, "all")]:
        raise InvalidInputError(
            f"There is no toolset {unknown[0]!r}. Choose from {', '.join(NAMES)}, or all."
        )
    chosen: list[Toolset] = [
        import_module(f"{__name__}.{name}").toolset() for name in NAMES if name in names or "all" in names
    ]
    tools = [tool for toolset in chosen for tool in toolset.tools]
    return Toolset(
        [tool for tool in tools if tool.name not in disabled and not (read_only and tool.writes)],
        "\n\n".join(toolset.instructions for toolset in chosen if toolset.instructions),
        [resource for toolset in chosen for resource in toolset.resources],
        [prompt for toolset in chosen for prompt in toolset.prompts],
    )
