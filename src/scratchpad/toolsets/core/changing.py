"""The tools that change pads."""

from typing import Literal

from scratchpad.errors import InvalidInputError
from scratchpad.toolsets.core.replies import receipt_line
from scratchpad.toolsets.kit import Call, Effect, tool


@tool(Effect.REPLACES, idempotent=True)
def pad_write(call: Call, path: str, content: str, if_version: int | None = None) -> str:
    """Create a pad. To replace one, pass the version you read as if_version."""
    return receipt_line(call.pads.write(path, content, if_version=if_version))


@tool(Effect.ADDS)
def pad_append(call: Call, path: str, content: str, section: str | None = None) -> str:
    """Add lines at the end of a pad, or of a section (a heading's text). Creates either. Never conflicts."""
    return receipt_line(call.pads.append(path, content, section=section))


@tool(Effect.REPLACES)
def pad_edit(
    call: Call,
    path: str,
    new_text: str,
    old_text: str | None = None,
    replace_all: bool = False,
    section: str | None = None,
    start_line: int | None = None,
    end_line: int | None = None,
    if_version: int | None = None,
) -> str:
    """Replace old_text (must match once), or a section's body or a line range (these need if_version, the
    version you read).
    """
    receipt = call.pads.edit(
        path,
        new_text,
        old_text=old_text,
        replace_all=replace_all,
        section=section,
        start_line=start_line,
        end_line=end_line,
        if_version=if_version,
    )
    return receipt_line(receipt)


@tool(Effect.REPLACES)
def pad_manage(
    call: Call,
    action: Literal["move", "delete", "restore"],
    path: str,
    to: str | None = None,
    version: int | None = None,
) -> str:
    """Move a pad to another path, delete it, or restore a deleted pad or an old version."""
    match action, to, version:
        case "move", str(to), None:
            return receipt_line(call.pads.move(path, to))
        case "delete", None, None:
            return receipt_line(call.pads.delete(path))
        case "restore", None, _:
            return receipt_line(call.pads.restore(path, version))
    takes = {"move": "path and to", "delete": "only path", "restore": "path, and version if the pad exists"}
    raise InvalidInputError(f"{action} takes {takes[action]}. Nothing was changed.")
