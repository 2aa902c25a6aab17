"""The one place that reads the environment."""

import os
from pathlib import Path

from scratchpad.errors import InvalidInputError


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
    path = Path(text).expanduser()
    if not path.is_absolute():
        raise InvalidInputError(
            f"SCRATCHPAD_DB_PATH is relative ({text}), which would make a new store in every folder "
            "that a client starts from. Give an absolute path, or unset it."
        )
    return path


def store_location() -> str | Path:
    if named := named_store():
        return named
    import platformdirs

    return platformdirs.user_data_path("scratchpad", appauthor=False) / "store.db"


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


def log_level() -> str:
    level = (_value("SCRATCHPAD_LOG_LEVEL") or "warning").upper()
    if level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise InvalidInputError(f"SCRATCHPAD_LOG_LEVEL is {level}. Set it to debug, info, warning or error.")
    return level
