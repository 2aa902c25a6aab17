"""Going through a whole table in bounded memory."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from scratchpad.store.contract import Key, KeyPart, Row, Store, Table

_BATCH = 256


def walk(
    store: Store, tenant: str, table: Table[Row], prefix: Key = (), start: KeyPart | None = None
) -> Iterator[Row]:
    """The rows in order. Each batch is read in its own transaction."""

    def scan(start: KeyPart | None) -> list[Row]:
        return store.read(tenant, lambda tx: tx.scan(table, prefix, start=start, limit=_BATCH))

    part: Callable[[Row], KeyPart] = lambda row: getattr(row, table.key[len(prefix)])  # noqa: E731
    while len(rows := scan(start)) == _BATCH:
        last = part(rows[-1])
        if len(prefix) + 1 == len(table.key):
            yield from rows
        else:  # The batch may end among the rows that share this part.
            yield from takewhile(lambda row: part(row) != part(rows[-1]), rows)
            yield from walk(store, tenant, table, (*prefix, last))
        # No string holds a NUL, so none lies between one and itself with this added.
        start = last + 1 if isinstance(last, int) else last + "\x01"
    yield from rows
