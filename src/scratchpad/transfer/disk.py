"""Users' files and folders: their paths, their text, locks on them, and what went wrong with them."""

from contextlib import AbstractContextManager
from pathlib import Path

from scratchpad import settings
from scratchpad.errors import InvalidInputError, StoreBusyError

_LOCK_WAIT_SECONDS = 600


def local_path(typed: str | Path) -> Path:
    return settings.expanded(typed).resolve()


def decoded(data: bytes, subject: str) -> str:
    """The exact text. A refusal starts with `subject`."""
    if b"\0" in data:
        raise InvalidInputError(
            f"{subject} holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8."
        )
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f"{subject} is not UTF-8: line {line} holds the byte 0x{data[error.start]:02X}. Save it as UTF-8."
        ) from None


def locked(lock_path: Path, job: str) -> AbstractContextManager[object]:
    """Wait until no other process is doing this job."""
    import filelock

    try:
        return filelock.FileLock(lock_path, mode=0o600).acquire(_LOCK_WAIT_SECONDS)
    except filelock.Timeout:
        raise StoreBusyError(f"Another {job} is still running. Retry when it has ended.") from None


def cause_of(error: OSError) -> str:
    """Such as `Permission denied (/home/me/notes)`."""
    path = error.filename2 or error.filename
    return f"{error.strerror or error}{f' ({path})' if path else ''}"
