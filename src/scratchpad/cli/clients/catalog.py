"""Where each client keeps its servers, and what is particular to it."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from scratchpad.model import Limits


class Client(NamedTuple):
    title: str
    config_path: Callable[[], Path]
    servers_key: str = "mcpServers"
    defaults: Mapping[str, Any] = {}
    """Keys of a new entry, which the user may change afterwards."""
    reference: str | None = None
    """How an entry's `env` names a variable of the client's environment, if it can."""
    forwarding_key: str | None = None
    """The entry's list of variables to pass on, where there is one instead."""
    hooks_path: Callable[[], Path] | None = None


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _application_settings() -> Path:
    if sys.platform == "win32":
        return _folder("APPDATA", Path.home() / "AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def _claude_folder() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def _claude_code() -> Path:
    older = _claude_folder() / ".config.json"
    return older if older.exists() else _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def _claude_desktop() -> Path:
    folder = _application_settings() / "Claude"
    if sys.platform == "win32":
        # An MSIX package reads its own copy of the roaming folder.
        packages = _folder("LOCALAPPDATA", Path.home() / "AppData/Local") / "Packages"
        folder = min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=folder)
    return folder / "claude_desktop_config.json"


def _vscode() -> Path:
    if portable := os.environ.get("VSCODE_PORTABLE"):
        return Path(portable, "user-data/User/mcp.json")
    return _folder("VSCODE_APPDATA", _application_settings()) / "Code/User/mcp.json"


CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        _claude_code,
        defaults={"type": "stdio"},
        reference="${%s}",
        hooks_path=lambda: _claude_folder() / "settings.json",
    ),
    "claude-desktop": Client("Claude Desktop", _claude_desktop),
    "codex": Client(
        "Codex",
        lambda: _folder("CODEX_HOME", Path.home() / ".codex") / "config.toml",
        servers_key="mcp_servers",
        # Its own time-outs would cut short a first start, and a wait for changes.
        defaults={"startup_timeout_sec": 60, "tool_timeout_sec": Limits().wait_seconds + 30},
        forwarding_key="env_vars",
    ),
    "gemini": Client(
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json",
        reference="${%s}",
    ),
    "cursor": Client("Cursor", lambda: Path.home() / ".cursor/mcp.json", reference="${env:%s}"),
    "vscode": Client(
        "VS Code", _vscode, servers_key="servers", defaults={"type": "stdio"}, reference="${env:%s}"
    ),
}
