"""Dry runs. They do the real work on a throwaway copy of the store, so their reports are exact."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scratchpad.core.handle import Handle
from scratchpad.store import open_store
from scratchpad.store.contract import SERVER, Store, Table, Transaction
from scratchpad.store.sqlite import SqliteStore, snapshot
from scratchpad.store.tables import tables_of
from scratchpad.store.walking import walk

_BATCH = 256


@contextmanager
def stand_in(handle: Handle) -> Iterator[Handle]:
    with TemporaryDirectory(prefix="scratchpad-dry-run-") as scratch:
        path, store = Path(scratch, "store.db"), handle.store
        if isinstance(store, SqliteStore):
            snapshot.write_snapshot(store.path, path)
        with closing(open_store(path, lock_wait_seconds=1)) as copy:
            if not isinstance(store, SqliteStore):
                for tenant in {SERVER, *store.tenants()}:
                    _copy_rows(store, copy, tenant)
            yield handle._replace(store=copy, caller=handle.caller._replace(read_only=False))


def _copy_rows(store: Store, copy: Store, tenant: str) -> None:
    def put(table: Table[Any], rows: list[Any], tx: Transaction) -> None:
        tx.put(table, *rows)

    for table in tables_of(store):
        rows = walk(store, tenant, table)
        while batch := list(islice(rows, _BATCH)):
            copy.write(tenant, partial(put, table, batch), durable=False)
