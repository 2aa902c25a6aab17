"""The tools that change scratchpads."""

from typing import Literal

from scratchpad import Scratchpad
from scratchpad.core.checks import quoted
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.model import Pad, Receipt, Space
from scratchpad.text.lines import count_lines
from scratchpad.text.passage import SEPARATOR
from scratchpad.text.revision import without_ended_line
from scratchpad.toolsets.kit import Call, Effect, compact_json, tool
from scratchpad.toolsets.workflows.content import paged
from scratchpad.toolsets.workflows.fitting import room_beside
from scratchpad.toolsets.workflows.records import (
    Json,
    limited,
    pad_json,
    pad_named,
    title_of,
    true_workflow_named,
    workflow_named,
)

_MODE_ARGUMENTS = {
    "replace": [],
    "insert_at_line": ["line_number"],
    "replace_lines": ["start_line", "end_line"],
    "append_section": ["section_marker"],
}
_APPEND_CANDIDATES = 10


@tool(Effect.ADDS, "create-scratchpad")
def create_scratchpad(
    call: Call, workflow_id: str, title: str, content: str, include_content: bool = False
) -> str:
    """Add a scratchpad to a workflow (at most 50, of 1 MiB each). Its id or its path serves as id."""

    def change(pads: Scratchpad) -> Json:
        space = true_workflow_named(pads, workflow_id)
        pad = pads.spaces.add_pad(space.path, title, content, separator=SEPARATOR).pad
        scratchpad = {**pad_json(pad, space), "content": ""}
        return _reply(call, pads, pad, include_content, id=pad.id, scratchpad=scratchpad, message="Created")

    return compact_json(limited(call).transaction(change))


@tool(Effect.ADDS, "append-scratchpad")
def append_scratchpad(
    call: Call, id: str, content: str, include_content: bool = False, if_version: int | None = None
) -> str:
    """Add a block at the end, after a separator. Safe while others write."""

    def change(pads: Scratchpad) -> Json:
        before, space = _append_target(pads, id)
        pad = pads.append(before.path, content, separator=SEPARATOR, if_version=if_version).pad
        return _reply(
            call,
            pads,
            pad,
            include_content,
            scratchpad={**pad_json(pad, space), "content": ""},
            message="Appended",
            appended_bytes=pad.size_bytes - before.size_bytes,
        )

    return compact_json(limited(call).transaction(change))


@tool(Effect.REPLACES, "chop-scratchpad")
def chop_scratchpad(
    call: Call, id: str, lines: int | None = None, blocks: int | None = None, if_version: int | None = None
) -> str:
    """Remove the last lines (default 1) or the last blocks (appends)."""

    def change(pads: Scratchpad) -> Json:
        before, space = pad_named(pads, id)
        receipt = pads.parts.chop(before.path, lines=lines, blocks=blocks, if_version=if_version)
        return {
            "scratchpad": pad_json(receipt.pad, space),
            "message": f"Chopped; history keeps v{before.version}" if receipt.changed else "Nothing to chop",
            "chopped_lines": receipt.lines_removed,
        }

    return compact_json(limited(call).transaction(change))


@tool(Effect.REPLACES, "update-scratchpad")
def update_scratchpad(
    call: Call,
    id: str,
    mode: Literal["replace", "insert_at_line", "replace_lines", "append_section"],
    content: str,
    line_number: int | None = None,
    start_line: int | None = None,
    end_line: int | None = None,
    section_marker: str | None = None,
    include_content: bool = False,
    if_version: int | None = None,
) -> str:
    """Edit: replace all, insert_at_line (before line_number), replace_lines (start_line to end_line) or
    append_section (section_marker is a heading, such as "## Plan"). Pass the version you read as if_version
    to be refused if it has changed since.
    """

    def edit(pads: Scratchpad, pad: Pad) -> tuple[Receipt, Json]:
        match mode, line_number, start_line, end_line, section_marker:
            case "replace", None, None, None, None:
                receipt = pads.write(
                    pad.path, content, if_version=if_version, overwrite=True, separator=SEPARATOR
                )
                return receipt, {}
            case "insert_at_line", int(line), None, None, None:
                receipt = pads.parts.insert(pad.path, line, content, if_version=if_version)
                return receipt, {"insertion_point": min(line, pad.lines + 1)}
            case "replace_lines", None, int(first), int(last), None:
                receipt = pads.parts.replace_lines(pad.path, first, last, content, if_version=if_version)
                return receipt, {"replaced_range": {"start_line": first, "end_line": last}}
            case "append_section", None, None, None, str(section):
                receipt = pads.parts.append_near(
                    pad.path, section, content, separator=SEPARATOR, if_version=if_version
                )
                if not receipt.changed:
                    return receipt, {}
                return receipt, {"insertion_point": without_ended_line(pads.diff(pad.path).hunks[0]).new_line}
        needed = " and ".join(_MODE_ARGUMENTS[mode]) or "only content"
        raise InvalidInputError(
            f"Mode {mode} takes {needed}, and no argument of another mode. Nothing was changed."
        )

    def change(pads: Scratchpad) -> Json:
        before, space = pad_named(pads, id)
        receipt, place = edit(pads, before)
        details = {
            "mode": mode,
            "lines_affected": count_lines(content),
            "size_change_bytes": receipt.pad.size_bytes - before.size_bytes,
            "previous_size_bytes": before.size_bytes,
        }
        outcome = "Updated" if receipt.changed else "Unchanged"
        return _reply(
            call,
            pads,
            receipt.pad,
            include_content,
            scratchpad=pad_json(receipt.pad, space),
            message=f"{outcome}; {receipt.note}" if receipt.note else outcome,
            operation_details=details | place,
        )

    return compact_json(limited(call).transaction(change))


def _reply(call: Call, pads: Scratchpad, pad: Pad, include_content: bool, /, **fields: object) -> Json:
    """The fields, with the text added to their `scratchpad` if it was asked for."""
    reply: Json = fields
    if include_content:
        room = room_beside(call.budget(), reply)
        reply["scratchpad"] |= paged(pad, pads.parts.slice(pad.path, most_chars=call.budget().chars), room)
    return reply


def _append_target(pads: Scratchpad, name: str) -> tuple[Pad, Space]:
    """A workflow stands for its only scratchpad, or for a recent one that is titled as its context."""
    try:
        return pad_named(pads, name)
    except NotFoundError as no_pad:
        try:
            space = workflow_named(pads, name)
        except NotFoundError:
            raise no_pad from None
        if name != space.id and pads.caller.prefix(name).path != space.name:
            raise  # A mistyped path must not lead to another scratchpad of its workflow.
    latest = pads.spaces.pads(space, limit=_APPEND_CANDIDATES)
    for pad in latest:
        if len(latest) == 1 or "context" in title_of(pad, space).lower():
            return pad, space
    choices = ", ".join(f"{pad.id} {quoted(title_of(pad, space))}" for pad in latest)
    advice = f"Give the id of one: {choices}." if latest else "Add one with create-scratchpad."
    raise InvalidInputError(f"That id is a workflow's, and it has {space.pads} scratchpads. {advice}")


TOOLS = [create_scratchpad, append_scratchpad, update_scratchpad, chop_scratchpad]
