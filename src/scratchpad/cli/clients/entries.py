"""The server's entry in a client's configuration."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from scratchpad import settings
from scratchpad.cli.clients import launchers
from scratchpad.cli.clients.catalog import Client
from scratchpad.errors import InvalidInputError
from scratchpad.store.urls import without_secrets

Entry = dict[str, Any]

_URL, _PATH = "SCRATCHPAD_DATABASE_URL", "SCRATCHPAD_DB_PATH"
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
        return self.db_path if "://" in self.db_path else str(Path(self.db_path).expanduser().absolute())


def is_ours(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return launchers.runs([entry.get("command"), *arguments], "serve")


def build(client: Client, choices: Choices, old: Entry) -> tuple[Entry, list[str]]:
    """The entry, with all that the user added to the old one; and what is left for them to do."""
    command, *arguments = [*launchers.for_server(), "serve", *choices.arguments()]
    entry: Entry = {"command": command, "args": arguments}
    entry |= {key: value for key, value in {**client.defaults, **old}.items() if key not in entry}
    carried = _carried_settings()
    old_env = old.get("env", {})
    # Of the two names for a store, an earlier choice must not win over this one.
    outdated = {_URL, _PATH} - set(carried) if {_URL, _PATH} & set(carried) else set()
    env = {name: value for name, value in old_env.items() if name not in outdated}
    forwarded = [name for name in old.get(client.forwarding_key or "", []) if name not in outdated]
    advice = []
    for name, value in carried.items():
        if not (_SECRET_NAME.search(name) or _SECRET_IN_URL.search(value)):
            env[name] = value
        elif old_env.get(name) == value:
            continue  # The user put it there.
        elif client.reference or client.forwarding_key:
            if client.reference:
                env[name] = client.reference % name
            else:
                env.pop(name, None)
                forwarded += [] if name in forwarded else [name]
            advice.append(
                f"{name} holds a secret, so only its name is saved. Start {client.title} with it set."
            )
        else:
            if name == _URL:  # To fail to log in is better than to use another store unnoticed.
                env[name] = without_secrets(value)
            advice.append(f"{name} holds a secret, which is not saved. Set it in the entry's `env` by hand.")
    for key, values in (("env", env), (client.forwarding_key, forwarded)):
        if key and (values or key in entry):
            entry[key] = values
    return entry, advice


def hook_arguments(choices: Choices, entry: Entry) -> list[str]:
    """Options that lead a hook to the server's store and project. It inherits a secret URL instead."""
    env = entry.get("env", {})
    store = choices.store or env.get(_URL) or env.get(_PATH)
    if store and (store.startswith("${") or _SECRET_IN_URL.search(store)):
        store = None
    return Choices(db_path=store, project=choices.project or env.get("SCRATCHPAD_PROJECT")).arguments()


def _carried_settings() -> dict[str, str]:
    """This shell's settings: Codex passes none on, and a desktop app never saw them."""
    names = [name for name in sorted(os.environ) if re.match(r"SCRATCHPAD_(?!TEST_)", name)]
    if not settings.named_store():
        names.append("XDG_DATA_HOME")
    if model := settings.model():
        provider = model.partition(":")[0].upper()
        names += [f"{provider}_API_KEY", f"{provider}_BASE_URL"]
    return {name: value for name in names if (value := os.environ.get(name, "").strip())}
