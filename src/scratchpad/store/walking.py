"""Going through a whole table in bounded memory."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from scratchpad.store.contract import Key, KeyPart, Row, Store, Table, Transaction

_BATCH = 256

_Reader = Callable[[Callable[[Transaction], list[Row]]], list[Row]]


def walk(
    store: Store, tenant: str, table: Table[Row], prefix: Key = (), start: KeyPart | None = None
) -> Iterator[Row]:
    """The rows in order. Each batch is read in its own transaction."""
    return _walk(lambda scan: store.read(tenant, scan), table, prefix, start)


def walk_within(
    tx: Transaction, table: Table[Row], prefix: Key = (), start: KeyPart | None = None
) -> Iterator[Row]:
    """The rows in order, as of one moment."""
    return _walk(lambda scan: scan(tx), table, prefix, start)


def _walk(read: _Reader[Row], table: Table[Row], prefix: Key, start: KeyPart | None) -> Iterator[Row]:
    def scan(tx: Transaction) -> list[Row]:
        return tx.scan(table, prefix, start=start, limit=_BATCH)

    def part(row: Row) -> KeyPart:
        value: KeyPart = getattr(row, table.key[len(prefix)])
        return value

    while len(rows := read(scan)) == _BATCH:
        last = part(rows[-1])
        if len(prefix) + 1 == len(table.key):
            yield from rows
        else:  # The batch may end among the rows that share this part.
            yield from takewhile(lambda row: part(row) != part(rows[-1]), rows)
            yield from _walk(read, table, (*prefix, last), None)
        # No string holds a NUL, so none lies between one and itself with this added.
        start = last + 1 if isinstance(last, int) else last + "\x01"
    yield from rows
