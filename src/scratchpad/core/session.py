"""One transaction as the core sees it: the rows, the caller, the time and the running totals."""

from typing import Any

from scratchpad.core.paths import Address, Caller
from scratchpad.store.contract import Transaction
from scratchpad.store.tables import CHANGES, LEDGERS, ChangeRow, LedgerRow

TENANT = ""
"""The ledger that sums all projects."""


class Ledgers:
    """Totals are read once and written once, however many changes a transaction makes."""

    def __init__(self, tx: Transaction, project: str) -> None:
        self._tx = tx
        self._usual = {TENANT, project}
        """Nearly every change needs these two, so they come with the first read."""
        self._values: dict[str, dict[str, Any]] = {}
        self._changed: set[str] = set()

    def __getitem__(self, project: str) -> LedgerRow:
        return LedgerRow._make(self._of(project).values())

    def set(self, project: str, **values: int) -> None:
        self._of(project).update(values)
        self._changed.add(project)

    def add(self, project: str, **amounts: int) -> None:
        values = self._of(project)
        for name, amount in amounts.items():
            values[name] += amount
        self._changed.add(project)

    def count_up(self, counter: str) -> int:
        """The next value of one of the tenant's counters."""
        self.add(TENANT, **{counter: 1})
        return int(self._values[TENANT][counter])

    def account(self, project: str, **amounts: int) -> None:
        """Add to a project's totals and to the tenant's."""
        self.add(project, **amounts)
        self.add(TENANT, **amounts)

    @property
    def unindexed_bytes(self) -> int:
        """The index's backlog, or 0 if this transaction has had no reason to look."""
        return self._values[TENANT]["unindexed_bytes"] if TENANT in self._values else 0

    def save(self) -> None:
        self._tx.put(LEDGERS, *map(self.__getitem__, self._changed))
        self._changed.clear()

    def _of(self, project: str) -> dict[str, Any]:
        if project not in self._values:
            wanted = list({*self._usual, project} - self._values.keys())
            stored = {row.project: row for row in self._tx.get_many(LEDGERS, (), wanted)}
            self._values |= {name: (stored.get(name) or LedgerRow(name))._asdict() for name in wanted}
        return self._values[project]


class Session:
    __slots__ = ("caller", "ledgers", "limits", "now_ms", "tx")

    def __init__(self, tx: Transaction, caller: Caller, now_ms: int, ledgers: Ledgers | None = None) -> None:
        self.tx = tx
        self.caller = caller
        self.limits = caller.limits
        self.now_ms = now_ms
        self.ledgers = ledgers or Ledgers(tx, caller.project)

    def for_caller(self, caller: Caller) -> "Session":
        return self if caller is self.caller else Session(self.tx, caller, self.now_ms, self.ledgers)

    def next_seq(self) -> int:
        return self.ledgers.count_up("last_seq")

    def announce(self, action: str, address: Address, detail: str | None = None) -> int:
        """Put something that makes no version into the feed."""
        seq = self.next_seq()
        self.tx.put(
            CHANGES, ChangeRow(seq, 0, 0, action, *address, self.caller.author, self.now_ms, detail=detail)
        )
        return seq

    def next_number(self) -> int:
        return self.ledgers.count_up("last_number")
