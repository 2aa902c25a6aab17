"""What a check reports, and how it goes through rows."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, cast

from scratchpad.core.session import Session
from scratchpad.store.contract import Key, KeyPart, Result, Row, Store, Table, Transaction
from scratchpad.store.walking import walk

Kind = Literal["database", "text", "history", "log", "feed", "totals", "index"]


class Problem(NamedTuple):
    """`message` names places, and never quotes a pad's text."""

    kind: Kind
    message: str
    fixable: bool = False
    tenant: str | None = None


class _OneMoment(NamedTuple):
    tx: Transaction

    def read(self, tenant: str, body: Callable[[Transaction], Result]) -> Result:
        return body(self.tx)


def rows(
    session: Session, table: Table[Row], prefix: Key = (), start: KeyPart | None = None
) -> Iterator[Row]:
    """Like `walk`, but with every batch from the one transaction."""
    return walk(cast(Store, _OneMoment(session.tx)), session.caller.tenant, table, prefix, start)


def place(project: str, path: str) -> str:
    return f"@{project}/{path}"
