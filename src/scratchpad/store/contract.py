"""All that the core asks of a database: transactions, ordered rows and a term index.

A store knows no rule of the product. It learns its tables from `tables.py`, and keeps each tenant's
rows apart. `tests/store` runs one suite against every implementation.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from threading import Event
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])
Result = TypeVar("Result")

KeyPart = int | str
Key = tuple[KeyPart, ...]


class Table(Generic[Row]):
    """Rows of one NamedTuple, whose fields are int, str or bytes, or None outside the key.

    Integers take 64 bits. Strings compare by code point, and never hold NUL.
    """

    def __init__(
        self, name: str, row: type[Row], *key: str, bulky: bool = False, since_format: int = 1
    ) -> None:
        self.name = name
        self.row = row
        self.key = key
        self.bulky = bulky
        """A hint that rows often take more than a few hundred bytes."""
        self.since_format = since_format
        """A store of an earlier format lacks the table until it is opened for writing."""
        self.columns: dict[str, Any] = row.__annotations__
        self.indexes: list[Index[Row]] = []

    @property
    def table(self) -> "Table[Row]":
        return self

    def index(self, name: str, *key: str) -> "Index[Row]":
        self.indexes.append(Index(f"{self.name}_{name}", self, key))
        return self.indexes[-1]


class Index(Generic[Row]):
    """Another order of a table's rows. Rows that are equal in it come in any order."""

    def __init__(self, name: str, table: Table[Row], key: tuple[str, ...]) -> None:
        self.name = name
        self.table = table
        self.key = key


class Postings(NamedTuple):
    """The chunks that hold a term `count` times, each as `pad << CHUNK_BITS | chunk`."""

    count: int  # type: ignore[assignment]  # Shadows tuple.count, which nobody needs here.
    chunks: list[int]


CHUNK_BITS = 18

SERVER = ""
"""The tenant of rows that belong to the whole server, and outlive every other."""


class TermIndex(Protocol):
    """Which of one tenant's chunks hold which terms. Ranking is the core's.

    A term has up to 64 characters, and none of them a space, a capital or `·`. Its only ASCII signs are
    `_-./+#@:`.
    """

    def replace(self, chunks: Mapping[int, Mapping[str, int]]) -> None:
        """Set the terms of each chunk, with their counts. No terms removes the chunk."""

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """How many chunks hold each term, leaving out terms that none holds."""

    def postings(self, term: str) -> list[Postings]: ...

    def chunks(self, start: int, limit: int) -> list[int]:
        """In order, the first chunks from `start` on that have terms."""

    def stored(self, chunks: Sequence[int]) -> dict[int, dict[str, int]]:
        """What `replace` last set for these chunks, leaving out those without terms."""


class Transaction(Protocol):
    """One tenant's rows at one moment, with the transaction's own writes."""

    @property
    def terms(self) -> TermIndex: ...

    def get(self, table: Table[Row], *key: KeyPart) -> Row | None: ...

    def get_many(self, table: Table[Row], prefix: Key, last_parts: Sequence[KeyPart]) -> list[Row]:
        """The rows whose key is `prefix` and one of `last_parts`, in any order."""

    def scan(
        self,
        order: Table[Row] | Index[Row],
        prefix: Key = (),
        *,
        start: KeyPart | None = None,
        stop: KeyPart | None = None,
        reverse: bool = False,
        limit: int | None = None,
    ) -> list[Row]:
        """In order, the rows whose key starts with `prefix` and goes on with `start <= part < stop`."""

    def put(self, table: Table[Row], *rows: Row) -> None:
        """Insert the rows, replacing any with the same key."""

    def update(self, table: Table[Row], old: Row, new: Row) -> None:
        """As `put`, given the row that now has this key. An index whose columns stay is not written."""

    def delete(self, table: Table[Any], prefix: Key, *, stop: KeyPart | None = None) -> None:
        """Remove the rows that `scan` would return."""


class StoreInfo(NamedTuple):
    kind: str
    """`sqlite`, `postgres` or `mongo`."""
    location: str
    """A path, or a URL without its password and options."""
    format: int
    size_bytes: int


class Damage(NamedTuple):
    """A fault beneath the rows."""

    message: str
    is_derived: bool
    """It lies in something that `compact` builds anew."""


class Store(Protocol):
    """Safe across threads and processes. Failures of the database are raised as `StoreError`.

    The tenant "" is reserved for rows that belong to the whole server, and works like any other.
    """

    is_local: bool
    """Whether calls never wait on a network."""

    def read(self, tenant: str, body: Callable[[Transaction], Result]) -> Result:
        """Run `body` on a snapshot that holds every write acknowledged so far."""

    def write(
        self, tenant: str, body: Callable[[Transaction], Result], *, wait: bool = True, durable: bool = True
    ) -> Result:
        """Run `body` as the tenant's only writer, and commit durably unless it raises.

        `body` may be run again, so it must have no outside effects. Without `wait`, another writer
        means `StoreBusyError`. A power cut may undo one that is not `durable`, which suits housekeeping.
        """

    def tenants(self) -> list[str]:
        """Every tenant that has a row in `LEDGERS`."""

    def drop_tenant(self, tenant: str) -> None:
        """Remove every row and term of the tenant for good.

        A large tenant may go in steps, so stop its writers first. After a failure, call again.
        """

    def describe(self) -> StoreInfo: ...

    def verify(self) -> list[Damage]:
        """The database's own checks, as far as they can run without holding up a writer."""

    def compact(self) -> bool:
        """Build anew what is derived, and let go of what was deleted. Writers may have to wait.

        False if a reader kept deleted data in the store's files. A server's files are its own affair.
        """

    def watch(self, stop: Event) -> Iterator[str | None]:
        """Until `stop` is set, name tenants soon after any process commits a write for them.

        None stands for any tenant, and comes first, once nothing can be missed. False alarms are allowed.
        """

    def close(self) -> None: ...
