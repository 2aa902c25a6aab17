"""Adding Scratchpad to a client, and taking it out. Each returns the lines of its report."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from scratchpad.cli.clients import entries, hooks
from scratchpad.cli.clients.catalog import CLIENTS, Client
from scratchpad.cli.clients.entries import Choices, Entry
from scratchpad.cli.clients.files import ConfigFile
from scratchpad.cli.hook import SERVER_NAME
from scratchpad.errors import ConflictError, ScratchpadError

_OWN_COMMAND_SECONDS = 60


class Status(NamedTuple):
    client: str
    path: Path
    is_set_up: bool
    hooks: list[str]
    problem: str | None


def survey() -> list[Status]:
    """How each client stands. Changes nothing, and starts no program."""
    return [_status(name, client) for name, client in CLIENTS.items()]


def preview(name: str, choices: Choices) -> tuple[list[ConfigFile], list[str]]:
    """The files as they would be if they held nothing else, and what would be left to do."""
    client = CLIENTS[name]
    entry, advice = entries.build(client, choices, {})
    files = [ConfigFile(client.config_path(), blank=True)]
    files[0].put(_place(client), entry)
    if client.hooks_path:
        files.append(ConfigFile(client.hooks_path(), blank=True))
        _arrange_hooks(files[1], choices, entry)
    return files, advice


def install(name: str, choices: Choices, *, force: bool = False) -> list[str]:
    client = CLIENTS[name]
    config, place = ConfigFile(client.config_path()), _place(client)
    old = config.get(place, dict)
    if old is not None and not entries.is_ours(old):
        if not force:
            raise ConflictError(
                f"{config.path} has another server named {SERVER_NAME}. Nothing was changed. "
                "Rename it, or replace it with --force."
            )
        config.remove(place)
    # These refuse a value of the wrong kind.
    config.get([*place, "env"], dict)
    if client.forwarding_key:
        config.get([*place, client.forwarding_key], list)
    entry, advice = entries.build(client, choices, config.get(place) or {})
    config.update(place, entry)
    # Both files are checked before either is written.
    settings = ConfigFile(client.hooks_path()) if client.hooks_path else None
    if settings:
        _arrange_hooks(settings, choices, entry)
        settings.check_writable()
    config.check_writable()

    if old is None:
        report = [f"Added {SERVER_NAME} to {config.path}{_add(name, config, entry)}"]
    else:
        config.save()
        done = "Updated" if entries.is_ours(old) else "Replaced the other server named"
        report = [f"{done if config.changed else 'Already up to date:'} {SERVER_NAME} in {config.path}"]
    report += _described(entry, old or {})
    if settings:
        settings.save()
        report.append(f"{'Set up' if settings.changed else 'Already up to date:'} hooks in {settings.path}")
        report += [f"  {event}: {hooks.PURPOSES[event]}" for event in hooks.present(settings)]
    if config.changed or (settings and settings.changed):
        advice.append(f"Restart {client.title} to use it.")
    return report + advice


def uninstall(name: str) -> list[str]:
    client = CLIENTS[name]
    config, place = ConfigFile(client.config_path()), _place(client)
    settings = ConfigFile(client.hooks_path()) if client.hooks_path else None
    if settings:
        hooks.arrange(settings, {})
        settings.check_writable()
    if entries.is_ours(old := config.get(place)):
        config.remove(place)
        config.save()
        report = [f"Removed {SERVER_NAME} from {config.path}. Your pads are kept."]
    elif old is None:
        report = [f"There is no {SERVER_NAME} in {config.path}"]
    else:
        report = [f"Left the other server named {SERVER_NAME} in {config.path}"]
    if settings and settings.changed:
        settings.save()
        report.append(f"Removed its hooks from {settings.path}")
    return report


def _place(client: Client) -> list[str]:
    return [client.servers_key, SERVER_NAME]


def _described(entry: Entry, old: Entry) -> list[str]:
    env, old_env = entry.get("env", {}), old.get("env")
    lines = [f"  Command: {shlex.join([entry['command'], *entry['args']])}"]
    if isinstance(old_env, dict) and (lost := sorted(old_env.keys() - env.keys())):
        lines.append(f"  No longer set: {', '.join(lost)}")
    if env:
        lines.append(f"  Settings: {', '.join(env)}")
    return lines


def _arrange_hooks(settings: ConfigFile, choices: Choices, entry: Entry) -> None:
    hooks.arrange(settings, hooks.groups(entries.hook_arguments(choices, entry), read_only=choices.read_only))


def _add(name: str, config: ConfigFile, entry: Entry) -> str:
    """Save a new entry, through the client's own command if it can be. Returns words for the report."""
    words = _own_command(name, entry)
    # Started through a .cmd file, as npm installs on Windows, a shell would read the arguments again.
    program = shutil.which(words[0]) if words else None
    if not program or program.lower().endswith((".cmd", ".bat")) or not config.is_plain:
        config.save()
        return ""
    mode = config.path.stat().st_mode if config.path.exists() else None
    config.path.parent.mkdir(parents=True, exist_ok=True)
    shown = f"`{' '.join(words[:3])}`"
    try:
        done = subprocess.run(
            [program, *words[1:]], stdin=subprocess.DEVNULL, capture_output=True, timeout=_OWN_COMMAND_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise ScratchpadError(f"{shown} did not finish. Run this again, or see --print.") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise ScratchpadError(f"{shown} failed: {said}\nFix that, or add what --print shows by hand.")
    if mode:
        config.path.chmod(mode)
    # The command has no options for some of the entry's keys.
    written, place = ConfigFile(config.path), _place(CLIENTS[name])
    written.update(place, (written.get(place, dict) or {}) | entry)
    written.save()
    return f" with {shown}"


def _own_command(name: str, entry: Entry) -> list[str]:
    """Not `gemini mcp add`, which saves other servers' `$VARIABLES` as their secret values."""
    if name == "claude-code":
        return ["claude", "mcp", "add-json", "--scope", "user", SERVER_NAME, json.dumps(entry)]
    if name == "codex":
        return ["codex", "mcp", "add", SERVER_NAME, "--", entry["command"], *entry["args"]]
    return []


def _status(name: str, client: Client) -> Status:
    path = client.config_path()
    try:
        entry = ConfigFile(path).get(_place(client))
        events = hooks.present(ConfigFile(client.hooks_path())) if client.hooks_path else []
    except ScratchpadError as error:
        return Status(name, path, False, [], str(error))
    if not entries.is_ours(entry):
        problem = None if entry is None else f"Another server is named {SERVER_NAME}."
        return Status(name, path, False, events, problem)
    gone = f"Its command {entry.get('command')} is gone. Run `scratchpad install {name}`."
    return Status(name, path, True, events, None if shutil.which(str(entry.get("command"))) else gone)
