"""A client's configuration file: read whole, changed in memory, and replaced in one step."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from scratchpad.cli.clients import jsonc, toml
from scratchpad.cli.clients.jsonc import Keys
from scratchpad.errors import ConflictError, ForbiddenError, InvalidInputError
from scratchpad.store import drafts
from scratchpad.text.lines import BOM


class ConfigFile:
    def __init__(self, path: Path, *, blank: bool = False) -> None:
        """A missing file is an empty one. `blank` starts from nothing, whatever is on disk."""
        self.path = path
        self._syntax = toml if path.suffix == ".toml" else jsonc
        self._on_disk = b"" if blank else self._read()
        try:
            text = self._on_disk.decode()
            self._bom = BOM if text.startswith(BOM) else ""
            self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
            self.text = self._unchanged = text.removeprefix(BOM).replace(self._newline, "\n")
            self._values = self._syntax.loads(self.text)
        except UnicodeDecodeError:
            raise self._unusable("it is not saved as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise self._unusable(str(error)) from None
        self.get([], dict)

    @property
    def is_plain(self) -> bool:
        """Whether it is without a BOM and CRLF, which the clients' own commands do not keep."""
        return not self._bom and self._newline == "\n"

    def get(self, keys: Keys, kind: type = object) -> Any:
        """The value, or None if it is not there."""
        parent = self.get(keys[:-1], list if isinstance(keys[-1], int) else dict) if keys else None
        if keys and (not parent or (isinstance(parent, dict) and keys[-1] not in parent)):
            return None
        value = parent[keys[-1]] if parent else self._values
        if not isinstance(value, kind):
            name = ".".join(map(str, keys)) or "its top level"
            raise self._unusable(f"{name} must be {'a list' if kind is list else 'a set of keys and values'}")
        return value

    def put(self, keys: Keys, value: Any) -> None:
        self._become(self._syntax.put(self.text, keys, value))

    def update(self, keys: Keys, values: dict[str, Any]) -> None:
        """Make the table at `keys` equal to `values`, touching only what differs."""
        if (old := self.get(keys, dict)) is None:
            self.put(keys, values)
            return
        for name, value in values.items():
            if isinstance(value, dict):
                self.update([*keys, name], value)
            elif old.get(name) != value:
                self.put([*keys, name], value)
        for name in old.keys() - values.keys():
            self.remove([*keys, name])

    def remove(self, keys: Keys) -> None:
        while self.get(keys) is not None:  # JSON lets a key appear twice.
            self._become(self._syntax.remove(self.text, keys))
            if isinstance(keys[-1], int):
                return

    @property
    def changed(self) -> bool:
        return self.text != self._unchanged

    def check_writable(self) -> None:
        if self.changed and self.path.exists() and not os.access(self.path, os.W_OK):
            raise ForbiddenError(
                f"{self.path} is read-only. Make it writable, or add what --print shows by hand."
            )

    def save(self) -> None:
        if not self.changed:
            return
        self.check_writable()
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        data = (self._bom + self.text.replace("\n", self._newline)).encode()
        with drafts.drafted(target.with_name(f".{target.name}.{os.urandom(4).hex()}"), [data]) as draft:
            if target.exists():
                _copy_access(target.stat(), draft)
            if self._read() != self._on_disk:
                raise ConflictError(f"Another program changed {self.path} meanwhile. Run this again.")
            drafts.publish(draft, target)

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._unusable(f"it cannot be read ({error.strerror})") from None

    def _become(self, text: str) -> None:
        try:
            self._values = self._syntax.loads(text)
        except ValueError:
            raise self._unusable("its layout is one that cannot be edited safely") from None
        self.text = text

    def _unusable(self, cause: str) -> InvalidInputError:
        return InvalidInputError(
            f"{self.path} cannot be used: {cause}. Nothing was changed. "
            "Fix the file, or add what --print shows by hand."
        )


def _copy_access(original: os.stat_result, draft: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # Only root can give a file away.
            os.chown(draft, original.st_uid, original.st_gid)
    draft.chmod(original.st_mode)
