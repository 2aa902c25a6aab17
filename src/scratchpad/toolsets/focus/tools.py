"""The focus tools. They answer in a few lines of Markdown."""

from collections.abc import Collection
from typing import Annotated

from pydantic import Field

from scratchpad.core.checks import quoted
from scratchpad.core.focus import (
    DEFAULT_PRIORITY,
    DEFAULT_TYPE,
    PAD,
    Entered,
    Focus,
    Saved,
)
from scratchpad.model import Limits
from scratchpad.text.focus.layout import PRIORITIES, TYPES, time_text
from scratchpad.toolsets.kit import Call, Effect, tool

# These only inform the schema. The core checks lengths, and an unknown choice gives way to the default.
Note = Annotated[str, Field(json_schema_extra={"maxLength": Limits().focus_note_chars})]
Task = Annotated[str, Field(json_schema_extra={"maxLength": Limits().focus_task_chars})]
Type = Annotated[str, Field(json_schema_extra={"enum": [*TYPES], "default": DEFAULT_TYPE})]
Priority = Annotated[str, Field(json_schema_extra={"enum": [*PRIORITIES], "default": DEFAULT_PRIORITY})]


@tool(Effect.ADDS, uses_files=True)
def scratchpad_create(call: Call) -> str:
    """Create the user's focus file, which the other scratchpad_ tools need. Never overwrites."""
    focus = _focus(call)
    return "\n".join([f"✅ Created {focus.place}", *_saved_lines(focus.create())])


@tool(Effect.READS, uses_files=True)
def scratchpad_get_path(call: Call) -> str:
    """Where the focus file is, and whether it exists."""
    focus = _focus(call)
    return f"📍 {focus.place}\nStatus: {'✅ exists' if focus.exists() else '❌ not found'}"


@tool(Effect.READS, uses_files=True)
def scratchpad_read(call: Call) -> str:
    """Read the whole focus file."""
    return _focus(call).read()


@tool(Effect.ADDS, uses_files=True)
def scratchpad_log_interruption(
    call: Call,
    note: Note,
    type: Type = DEFAULT_TYPE,
    priority: Priority = DEFAULT_PRIORITY,
    if_version: int | None = None,
) -> str:
    """Log an idea, bug or other distraction, so that the user can stay on their task."""
    kind, kind_remark = _choice(type, TYPES, DEFAULT_TYPE)
    rank, rank_remark = _choice(priority, PRIORITIES, DEFAULT_PRIORITY)
    return _reply(
        "Logged",
        _focus(call).log(note, kind, rank, if_version),
        f"**Type:** {TYPES[kind]}{kind_remark}",
        f"**Priority:** {PRIORITIES[rank]} {rank.title()}{rank_remark}",
    )


@tool(Effect.REPLACES, uses_files=True)
def scratchpad_update_focus(call: Call, task: Task, if_version: int | None = None) -> str:
    """Set the one task that the user is working on now."""
    return _reply("Focus set", _focus(call).set_task(task, if_version), label="Task")


@tool(Effect.ADDS, uses_files=True)
def scratchpad_add_to_review_later(call: Call, note: Note, if_version: int | None = None) -> str:
    """Add an open item to the list to review later."""
    return _reply("Added for review", _focus(call).review_later(note, if_version))


@tool(Effect.REPLACES, uses_files=True)
def scratchpad_mark_completed(call: Call, note: Note, if_version: int | None = None) -> str:
    """Record something as done today. Give an open item's whole text to move it here."""
    return _reply("Completed", _focus(call).complete(note, if_version))


@tool(Effect.REPLACES, uses_files=True)
def scratchpad_archive_item(call: Call, note: Note, if_version: int | None = None) -> str:
    """Record something as dismissed. Give an open item's whole text to move it to the archive."""
    return _reply("Archived", _focus(call).archive(note, if_version))


def _focus(call: Call) -> Focus:
    return Focus.on_disk(call.pads) if call.headers is None else Focus.in_pad(call.pads)


def _choice(given: str, choices: Collection[str], default: str) -> tuple[str, str]:
    """The choice to use, and a remark if it is not the one given."""
    choice = given.strip().lower()
    return (choice, "") if choice in choices else (default, f" ({quoted(given, 40)} is not a choice)")


def _reply(done: str, entered: Entered, *details: str, label: str = "Note") -> str:
    lines = [f"✅ {done} at {time_text(entered.at)}", *details, f"**{label}:** {entered.text}"]
    if closed := entered.closed:
        sources = " and ".join(section.value for section in closed.moved_from)
        lines.append(
            f"Moved from {sources}." if sources else "No open item has this text, so none was moved."
        )
        if closed.still_open:
            lines.append(f"Still open with the same text: {closed.still_open}.")
    return "\n".join([*lines, *_saved_lines(entered.saved)])


def _saved_lines(saved: Saved) -> list[str]:
    return [*(f"⚠️ {note}" for note in saved.notes), *([f"{PAD} v{saved.version}"] if saved.version else [])]
