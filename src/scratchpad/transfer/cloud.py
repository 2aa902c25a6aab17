"""The snapshots in a shared folder. A name says whose one is, which is newest, and whether it is whole."""

import platform
import re
import time
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

from scratchpad.model import MIB
from scratchpad.store import drafts

_NAME = re.compile(r"scratchpad-[\w-]+-([0-9a-f]{12})-([0-9]{1,18})-([0-9]{8}T[0-9]{6}Z)-([0-9a-f]{12})\.db")
_HOST_CHARS = 32


class Snapshot(NamedTuple):
    path: Path
    store_id: str
    number: int
    time: str
    checksum: str

    def is_whole(self, copy: Path | None = None) -> bool:
        """SQLite's own check would pass a file whose text is still zeros."""
        return _checksum(copy or self.path) == self.checksum


def snapshots(folder: Path) -> dict[str, list[Snapshot]]:
    """By store, newest first. The store that wrote last comes first."""
    found = [
        Snapshot(path, match[1], int(match[2]), match[3], match[4])
        for path in (folder.iterdir() if folder.is_dir() else ())
        if (match := _NAME.fullmatch(path.name))
    ]
    stores: dict[str, list[Snapshot]] = {
        s.store_id: [] for s in sorted(found, key=lambda s: s.time, reverse=True)
    }
    for snapshot in sorted(found, key=lambda s: (s.number, s.time), reverse=True):
        stores[snapshot.store_id].append(snapshot)
    return stores


def name_for(file: Path, store_id: str, number: int, now_ms: int) -> str:
    host = re.sub(r"[^A-Za-z0-9]+", "-", platform.node().partition(".")[0])[:_HOST_CHARS].strip("-") or "host"
    when = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(now_ms // 1000))
    return f"scratchpad-{host}-{store_id}-{number:06}-{when}-{_checksum(file)}.db"


def place(file: Path, target: Path, store_id: str) -> None:
    """`target` appears whole and on disk, or not at all."""
    draft = target.with_name(f".scratchpad-{store_id}.tmp")
    with file.open("rb") as source, drafts.drafted(draft, iter(lambda: source.read(MIB), b"")):
        if not target.stem.endswith(_checksum(draft)):
            raise OSError("the copy differs from what was written")
        drafts.publish(draft, target)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:12]
