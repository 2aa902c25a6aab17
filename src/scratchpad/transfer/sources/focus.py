"""A focus file. The one in the home folder is the truth, so it is made if missing and never replaced."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from scratchpad.core.focus import PAD, disk
from scratchpad.core.paths import Caller
from scratchpad.text.focus.document import Document
from scratchpad.text.focus.layout import Section
from scratchpad.transfer import records
from scratchpad.transfer.sources import folder

_LEAST_SECTIONS = 3


def is_focus_file(text: str) -> bool:
    document = Document(text)
    return sum(bool(document.span(section)) for section in Section) >= _LEAST_SECTIONS


def source(path: Path, text: str, at_ms: int, caller: Caller, *, dry_run: bool) -> records.Source:
    return records.Source("a focus file", str(path), 1, _records(path, text, at_ms, caller, dry_run))


def _records(path: Path, text: str, at_ms: int, caller: Caller, dry_run: bool) -> Iterator[records.Record]:
    home = disk.usual_path()
    address = caller.address(posixpath.join(posixpath.dirname(PAD), "imported.md"))
    yield folder.text_pad(path, address, text, at_ms)
    if (
        not disk.exists(home)
        and len(text.encode()) <= disk.MOST_BYTES
        and (dry_run or _create(home, text, caller))
    ):
        remark = f"It is now also your focus file, {home}."
    elif path == home.resolve():
        remark = f"The focus tools use {home} where it is."
    else:
        remark = f"Your focus file, {home}, was left as it is."
    yield records.Remark(caller.show(*address), remark)


def _create(home: Path, text: str, caller: Caller) -> bool:
    with disk.locked(home, caller.limits.lock_wait_seconds):
        return disk.replace(home, None, text)
