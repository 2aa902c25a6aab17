"""Scratchpad's settings, from the environment."""

import os
from pathlib import Path
from typing import Any

from scratchpad.errors import InvalidInputError
from scratchpad.model import MIB, Limits

# What the stored format and every database's index can hold, and what a clock can count.
_CEILINGS = {
    "pad_bytes": 64 * MIB,
    "path_chars": 512,
    "name_chars": 128,
    "lock_wait_seconds": 3600,
    "history_days": 36_500,
}


def _value(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def comma_list(value: str | None) -> list[str]:
    return [item.strip() for item in (value or "").split(",") if item.strip()]


def named_store() -> str | Path | None:
    """The store that the environment names, if it names one."""
    if url := _value("SCRATCHPAD_DATABASE_URL"):
        if "://" not in url:
            raise InvalidInputError(
                "SCRATCHPAD_DATABASE_URL must be a URL. For a file, set SCRATCHPAD_DB_PATH."
            )
        return url
    if not (text := _value("SCRATCHPAD_DB_PATH")):
        return None
    path = expanded(text)
    if not path.is_absolute():
        raise InvalidInputError(
            f"SCRATCHPAD_DB_PATH is relative ({text}), which would make a new store in every folder "
            "that a client starts from. Give an absolute path, or unset it."
        )
    return path


def store_location() -> str | Path:
    if named := named_store():
        return named
    return data_folder() / "store.db"


def data_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("scratchpad", appauthor=False)


def expanded(path: str | Path) -> Path:
    """Unlike Path's `expanduser`, this takes a `~name` that is no user, such as an agent's, as a name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def http_store(chosen: str | None) -> str | Path:
    """Only an HTTP server reads MONGODB_URI: in a developer's shell it belongs to their own app."""
    if named := chosen or named_store():
        return named
    url = _value("MONGODB_URI")
    if url and not url.startswith(("mongodb://", "mongodb+srv://")):
        raise InvalidInputError("MONGODB_URI must start with mongodb:// or mongodb+srv://. Correct it.")
    return url or store_location()


def users_store(chosen: str | None) -> str | Path:
    """The store for a command about an HTTP server's users, which must be the one that the server uses."""
    if not chosen and not named_store() and _value("MONGODB_URI"):
        raise InvalidInputError(
            "MONGODB_URI is set, so an HTTP server would use that database and this command the local file. "
            "Nothing was changed. Name the store with SCRATCHPAD_DATABASE_URL or --db-path."
        )
    return chosen or store_location()


def project() -> str | None:
    return _value("SCRATCHPAD_PROJECT")


def working_folder() -> Path:
    """The folder that the client works in."""
    return Path(_value("CLAUDE_PROJECT_DIR") or ".")


def author() -> str | None:
    return _value("SCRATCHPAD_AUTHOR")


def toolsets() -> list[str]:
    return comma_list(_value("SCRATCHPAD_TOOLSETS")) or ["core"]


def disabled_tools() -> list[str]:
    return comma_list(_value("SCRATCHPAD_DISABLED_TOOLS"))


def serves_http() -> bool:
    transport = (_value("MCP_TRANSPORT") or "stdio").lower()
    if transport not in ("stdio", "http", "streamable-http"):
        raise InvalidInputError(f"MCP_TRANSPORT is {transport}. Set it to http or stdio.")
    return transport != "stdio"


def port() -> int:
    text = _value("PORT") or "8001"
    if not text.isdecimal() or len(text) > 5 or int(text) > 65535:
        raise InvalidInputError(f"PORT is {text}. Set it to a number up to 65535, or give --port.")
    return int(text)


def gateway_keys() -> list[str]:
    keys = comma_list(_value("MCP_API_KEYS"))
    if not all(key.isascii() and key.isprintable() for key in keys):
        raise InvalidInputError("MCP_API_KEYS must be printable ASCII, with commas between the keys.")
    return keys


def calls_per_minute() -> int:
    """What each user of an HTTP server may make. 0 is no limit."""
    calls = _whole_number("SCRATCHPAD_RATE_LIMIT", "calls a minute", least=0)
    return 1200 if calls is None else calls


def limits() -> Limits:
    """The defaults, with any `name=number` pairs from SCRATCHPAD_LIMITS."""
    chosen: dict[str, Any] = {}
    for pair in comma_list(_value("SCRATCHPAD_LIMITS")):
        name, _, number = map(str.strip, pair.partition("="))
        if name not in Limits._fields:
            raise InvalidInputError(
                f"SCRATCHPAD_LIMITS has no limit {name!r}. Use: {', '.join(Limits._fields)}."
            )
        most = _CEILINGS.get(name, 10**14)
        if not number.isdecimal() or len(number) > 15 or not 1 <= int(number) <= most:
            raise InvalidInputError(
                f"SCRATCHPAD_LIMITS has {pair!r}. Write {name}=N, with N from 1 to {most}."
            )
        chosen[name] = int(number)
    return Limits(**chosen)


def allowed_hosts() -> list[str]:
    return comma_list(_value("SCRATCHPAD_ALLOWED_HOSTS"))


def log_level() -> str:
    level = (_value("SCRATCHPAD_LOG_LEVEL") or "warning").upper()
    if level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise InvalidInputError(f"SCRATCHPAD_LOG_LEVEL is {level}. Set it to debug, info, warning or error.")
    return level


def model() -> str | None:
    return _value("SCRATCHPAD_MODEL")


def model_key(provider: str) -> str | None:
    name = f"{provider.upper()}_API_KEY"
    key = _value(name)
    if key and not (key.isascii() and key.isprintable()):
        raise InvalidInputError(f"{name} holds a character that no key has. Copy the key again.")
    return key


def model_base_url(provider: str) -> str | None:
    return _value(f"{provider.upper()}_BASE_URL")


def model_window_tokens() -> int | None:
    return _whole_number("SCRATCHPAD_MODEL_WINDOW", "tokens", least=1024)


def model_timeout_seconds() -> int:
    """By default less than the minute after which most MCP clients give up."""
    return _whole_number("SCRATCHPAD_MODEL_TIMEOUT", "seconds", least=1) or 50


def _whole_number(name: str, unit: str, *, least: int) -> int | None:
    if not (text := _value(name)):
        return None
    if not text.isdecimal() or len(text) > 9 or int(text) < least:
        raise InvalidInputError(f"{name} is {text}. Set it to a whole number of {unit}, from {least} up.")
    return int(text)
