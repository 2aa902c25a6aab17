"""Sync: take in other stores' newest snapshots, then leave one of this store if it has anything new."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.session import TENANT, Session
from scratchpad.errors import InvalidInputError, StoreError
from scratchpad.store.contract import SERVER
from scratchpad.store.sqlite import SqliteStore, snapshot
from scratchpad.store.tables import CALLS, KEYS, MEMOS, PROJECT_KEYS, PURGED, MemoRow, PadRow
from scratchpad.transfer import cloud, disk, lineage, records, rehearsal
from scratchpad.transfer.cloud import Snapshot
from scratchpad.transfer.merge import merge
from scratchpad.transfer.merge.projects import is_portable
from scratchpad.transfer.merge.turn import LEARNT
from scratchpad.transfer.report import Note, Report
from scratchpad.transfer.sources import store


class Synced(NamedTuple):
    taken: list[str]
    report: Report
    unusable: list[Note]
    published: str | None
    removed: list[str]


def sync(handle: Handle, cloud_dir: str | Path, *, keep: int = 5, dry_run: bool = False) -> Synced:
    checks.at_least(1, keep=keep)
    if not isinstance(handle.store, SqliteStore):
        raise needs_a_file()
    folder, path = disk.local_path(cloud_dir), handle.store.path.resolve()
    if not str(cloud_dir) or not (folder if folder.exists() else folder.parent).is_dir():
        raise InvalidInputError(
            f"There is no folder {cloud_dir}, nor one to make it in. Is its drive mounted?"
        )
    with _workbench(path) as bench, rehearsal.stand_in(handle) if dry_run else nullcontext(handle) as target:
        return _Sync(target, _store_id(target, path), folder, bench, dry_run).run(keep)


def needs_a_file() -> InvalidInputError:
    return InvalidInputError(
        "Sync is for a store in a file. Point each machine at this database server instead, "
        "or copy it with `scratchpad import URL --db-path FILE`."
    )


@contextmanager
def _workbench(path: Path) -> Iterator[Path]:
    """A private folder for one sync at a time, where a copy is made safe before it is shared."""
    with disk.locked(Path(f"{path}.sync.lock"), f"sync of {path}"):
        bench = Path(f"{path}.sync")
        shutil.rmtree(bench, ignore_errors=True)  # A killed run may have left one.
        bench.mkdir(0o700)
        try:
            yield bench
        finally:
            shutil.rmtree(bench, ignore_errors=True)


def _store_id(handle: Handle, path: Path) -> str:
    """Random, and kept for this very file, so that a copy gets its own."""
    name = f"id {lineage.digest_of(str(path), path.stat().st_ino)}"
    return _memo(handle, name) or _set_memo(handle, name, os.urandom(6).hex())


def _memo(handle: Handle, name: str) -> str | None:
    row = handle.store.read(SERVER, lambda tx: tx.get(MEMOS, name))
    return row.value if row else None


def _set_memo(handle: Handle, name: str, value: str) -> str:
    handle.store.write(SERVER, lambda tx: tx.put(MEMOS, MemoRow(name, value)))
    return value


class _Sync:
    def __init__(self, handle: Handle, store_id: str, folder: Path, bench: Path, dry_run: bool) -> None:
        self._handle = handle
        self._id = store_id
        self._folder = folder
        self._bench = bench
        self._dry_run = dry_run
        self._result = Synced([], Report(), [], None, [])

    def run(self, keep: int) -> Synced:
        stores = cloud.snapshots(self._folder)
        # This store's own too: if it was restored from a backup, they hold what it has lost.
        for snapshots in stores.values():
            for found in snapshots:
                if self._take(found):
                    break
        own = stores.get(self._id, [])
        published = (
            None if own and self._is_up_to_date(own[0]) else self._publish(own[0].number + 1 if own else 1)
        )
        old = own[keep - bool(published) :]
        for each in [] if self._dry_run else old:
            each.path.unlink(missing_ok=True)
        return self._result._replace(published=published, removed=[each.path.name for each in old])

    def _take(self, found: Snapshot) -> bool:
        """False if the one before it should be tried."""
        memo, name = self._memo_name("taken", found.store_id), found.path.name
        if _memo(self._handle, memo) == name:
            return True
        copy = self._bench / f"{found.store_id}-{found.number}.db"
        try:
            shutil.copyfile(found.path, copy)
            if not found.is_whole(copy):
                raise StoreError("It is not all here yet, or was changed.")
            theirs = store.open_to_read(copy)
        except (OSError, StoreError) as error:
            cause = f"{disk.cause_of(error)}." if isinstance(error, OSError) else str(error)
            self._result.unusable.append(Note(name, cause.replace(str(copy), name)))
            return False
        with theirs:
            self._result.report.add(
                merge(self._handle, records.Source(name, "", 0, self._news(theirs.handle)))
            )
        copy.unlink()
        _set_memo(self._handle, memo, name)
        self._result.taken.append(name)
        return True

    def _news(self, theirs: Handle) -> Iterator[records.Record]:
        for tenant in store.tenants(theirs):
            wants = partial(_is_wanted, self._handle.for_tenant(tenant))
            yield from store.TenantReader(theirs.for_tenant(tenant)).records(wants=wants)

    def _is_up_to_date(self, newest: Snapshot) -> bool:
        left = _memo(self._handle, self._memo_name("left", self._id))
        if left == f"{newest.path.name} {_fingerprint(self._handle)}":
            with suppress(OSError):
                return newest.is_whole()
        return False

    def _publish(self, number: int) -> str:
        assert isinstance(self._handle.store, SqliteStore)
        file = self._bench / "snapshot.db"
        snapshot.write_snapshot(self._handle.store.path, file, without=(KEYS, CALLS))
        with store.open_to_read(file) as frozen:
            fingerprint = _fingerprint(frozen.handle)
            for tenant in store.tenants(frozen.handle):
                self._remember(frozen.handle.for_tenant(tenant))
        name = cloud.name_for(file, self._id, number, self._handle.clock())
        if not self._dry_run:
            try:
                self._folder.mkdir(0o700, exist_ok=True)
                cloud.place(file, self._folder / name, self._id)
            except OSError as error:
                raise StoreError(
                    f"No snapshot could be put in {self._folder}: {error.strerror or error}. "
                    "The earlier ones are as they were. Check its space and permissions, then retry."
                ) from error
        _set_memo(self._handle, self._memo_name("taken", self._id), name)
        _set_memo(self._handle, self._memo_name("left", self._id), f"{name} {fingerprint}")
        return name

    def _remember(self, frozen: Handle) -> None:
        """Whatever this store does next descends from what others are about to see."""
        live = self._handle.for_tenant(frozen.caller.tenant)
        heads = store.TenantReader(frozen).heads()
        fresh = ((thing, head) for thing, head in heads if frozen.read(lineage.stored, thing) != head)
        while batch := list(islice(fresh, lineage.HEADS_AT_ONCE)):
            live.write(lineage.remember, batch)

    def _memo_name(self, purpose: str, store_id: str) -> str:
        return f"{purpose} {store_id} {lineage.digest_of(str(self._folder))}"


def _is_wanted(here: Handle, row: PadRow, heads: store.Heads) -> bool:
    return not row.mirror_of and not all(here.read(lineage.is_old_news, *each) for each in heads)


def _fingerprint(handle: Handle) -> str:
    """Changes with whatever another machine would want to hear of, and not with reads or housekeeping."""

    def of_tenant(session: Session) -> str:
        tx = session.tx
        facts = [row.fact for row in tx.scan(PROJECT_KEYS) if is_portable(row.fact)]
        changes = session.ledgers[TENANT].last_seq, str(tx.get(MEMOS, LEARNT)), len(tx.scan(PURGED))
        return lineage.digest_of(session.caller.tenant, *changes, *facts)

    return lineage.digest_of(*(handle.for_tenant(each).read(of_tenant) for each in store.tenants(handle)))
