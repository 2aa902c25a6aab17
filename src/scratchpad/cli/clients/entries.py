"""The server's entry in a client's configuration."""

import os
import re
from typing import Any, NamedTuple

from scratchpad import settings
from scratchpad.cli.clients import launchers
from scratchpad.cli.clients.catalog import Client
from scratchpad.errors import InvalidInputError
from scratchpad.store.urls import without_secrets

Entry = dict[str, Any]

_URL, _PATH = "SCRATCHPAD_DATABASE_URL", "SCRATCHPAD_DB_PATH"
_PROVIDERS = {"workflows": "OPENAI", "files": "ANTHROPIC"}
_SECRET_NAME = re.compile(r"_(KEYS?|TOKEN|SECRET|PASSWORD)$")
_SECRET_IN_URL = re.compile(r"://[^/]*:.*@|://.*[?&;][^=]*(password|secret|token|key|properties)\w*=", re.I)


class Choices(NamedTuple):
    """The options of `serve`, as given to `install`."""

    toolsets: str | None = None
    db_path: str | None = None
    project: str | None = None
    read_only: bool = False

    def arguments(self) -> list[str]:
        options = {"--toolsets": self.toolsets, "--db-path": self.store, "--project": self.project}
        words = [word for option, value in options.items() if value for word in (option, value)]
        return [*words, "--read-only"] if self.read_only else words

    @property
    def store(self) -> str | None:
        if not self.db_path:
            return None
        if _SECRET_IN_URL.search(self.db_path):
            raise InvalidInputError(
                f"--db-path holds a password, which every process could read. Put the URL in {_URL}."
            )
        if "://" in self.db_path:
            return self.db_path
        return str(settings.expanded(self.db_path).absolute())


def is_ours(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return launchers.runs([entry.get("command"), *arguments], "serve")


def build(client: Client, choices: Choices, old: Entry) -> tuple[Entry, list[str]]:
    """The entry, with all that the user added to the old one; and what is left for them to do."""
    words = [*launchers.for_server(), "serve", *choices.arguments()]
    entry: Entry = {"command": words[0], "args": words[1:]}
    entry |= {key: value for key, value in {**client.defaults, **old}.items() if key not in entry}
    env, forwarded = dict(old.get("env", {})), list(old.get(client.forwarding_key or "", []))
    advice = _carry_settings(client, _shell_settings(choices), env, forwarded)
    for key, values in (("env", env), (client.forwarding_key, forwarded)):
        if key and (values or key in entry):
            entry[key] = values
    return entry, advice


def hook_arguments(choices: Choices, entry: Entry) -> list[str]:
    """Options that lead a hook to the server's store and project. It inherits a secret URL instead."""
    env = entry.get("env", {})
    store = choices.store or env.get(_URL) or env.get(_PATH)
    if not store and "XDG_DATA_HOME" in env:
        store = str(settings.store_location())
    if store and (store.startswith("${") or _SECRET_IN_URL.search(store)):
        store = None
    return Choices(db_path=store, project=choices.project or env.get("SCRATCHPAD_PROJECT")).arguments()


def _carry_settings(
    client: Client, carried: dict[str, str], env: dict[str, str], forwarded: list[str]
) -> list[str]:
    """Add this shell's settings, since Codex passes none on and a desktop app never saw them."""
    advice = []
    if named := {_URL, _PATH} & set(carried):
        for outdated in {_URL, _PATH} - named:  # An earlier choice of store must not win over this one.
            env.pop(outdated, None)
            forwarded[:] = [name for name in forwarded if name != outdated]
    for name, value in carried.items():
        if env.get(name) == value or not (_SECRET_NAME.search(name) or _SECRET_IN_URL.search(value)):
            env[name] = value
            continue
        step = f"Start {client.title} with it set."
        if client.reference:
            env[name] = client.reference % name
        elif client.forwarding_key:
            env.pop(name, None)
            forwarded += [] if name in forwarded else [name]
        else:
            step = "Add it to the entry's `env` by hand."
            if name == _URL:  # To fail to log in is better than to use another store unnoticed.
                env[name] = without_secrets(value)
        advice.append(f"{name} holds a secret, which is not saved. {step}")
    return advice


def _shell_settings(choices: Choices) -> dict[str, str]:
    names = [name for name in sorted(os.environ) if re.match(r"SCRATCHPAD_(?!TEST_)", name)]
    if not settings.named_store():
        names.append("XDG_DATA_HOME")
    toolsets = settings.comma_list(choices.toolsets) or settings.toolsets()
    providers = [provider for toolset, provider in _PROVIDERS.items() if {toolset, "all"} & set(toolsets)]
    if model := settings.model():
        providers.append(model.partition(":")[0].upper())
    for provider in providers:
        names += [f"{provider}_API_KEY", f"{provider}_BASE_URL"]
    return {name: value for name in names if (value := os.environ.get(name, "").strip())}
