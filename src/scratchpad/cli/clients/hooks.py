"""Our hooks among the others in Claude Code's settings."""

import shlex
import sys
from collections.abc import Iterator
from typing import Any

from scratchpad.cli.clients import launchers
from scratchpad.cli.clients.files import ConfigFile
from scratchpad.cli.hook import BRIEFED_EVENTS, SIGNED_TOOLS, STAMPED_EVENT, TOOL_PREFIX

Group = dict[str, Any]

PURPOSES = {
    "SessionStart": "shows the project's briefing, after compaction too",
    "SubagentStart": "shows it to each sub-agent",
    STAMPED_EVENT: "signs a sub-agent's writes with its type and id",
}
_TIMEOUT_SECONDS = 10


def groups(arguments: list[str], *, read_only: bool) -> dict[str, Group]:
    """Each event's group. Without a matcher, SessionStart also comes after compaction."""
    commands = [[*launcher, "hook", *arguments] for launcher in launchers.for_hooks()]
    hook: dict[str, Any] = {"type": "command", "timeout": _TIMEOUT_SECONDS}
    if sys.platform == "win32":  # Its shell may be Bash or PowerShell, and this form needs neither.
        hook["command"], *hook["args"] = commands[-1]
    else:  # Exit code 2 would block the tool call, and it is how Python and uv say that they cannot start.
        hook["command"] = " || ".join([*map(shlex.join, commands), "true"])
    wanted: dict[str, Group] = {event: {"hooks": [hook]} for event in BRIEFED_EVENTS}
    if not read_only:
        wanted[STAMPED_EVENT] = {"matcher": f"^{TOOL_PREFIX}({'|'.join(SIGNED_TOOLS)})$", "hooks": [hook]}
    return wanted


def present(file: ConfigFile) -> list[str]:
    return [event for event in PURPOSES if any(_ours(file, event))]


def arrange(file: ConfigFile, wanted: dict[str, Group]) -> None:
    """Leave just these groups of ours in the file."""
    for event in PURPOSES:
        found = list(_ours(file, event))
        if len(found) == 1 and file.get(["hooks", event, found[0][0]]) == wanted.get(event):
            continue
        for group, hook in reversed(found):
            place: list[str | int] = ["hooks", event, group]
            is_alone = len(file.get([*place, "hooks"])) == 1
            file.remove(place if is_alone else [*place, "hooks", hook])
        if event in wanted:
            file.put(["hooks", event, len(file.get(["hooks", event]) or [])], wanted[event])
        elif found:
            for emptied in (["hooks", event], ["hooks"]):
                if not file.get(emptied):
                    file.remove(emptied)


def _ours(file: ConfigFile, event: str) -> Iterator[tuple[int, int]]:
    """The position of each of our hooks: its group, and its place in that."""
    for group in range(len(file.get(["hooks", event], list) or [])):
        for place, hook in enumerate(file.get(["hooks", event, group, "hooks"], list) or []):
            if isinstance(hook, dict) and launchers.runs(_words(hook), "hook"):
                yield group, place


def _words(hook: dict[str, Any]) -> list[Any]:
    if isinstance(hook.get("args"), list):
        return [hook.get("command"), *hook["args"]]
    try:
        return shlex.split(str(hook.get("command")))
    except ValueError:
        return []
