"""One transaction as the core sees it: the rows, the caller, the time and the running totals."""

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
        self._rows: dict[str, LedgerRow] = {}
        self._changed: set[str] = set()

    def __getitem__(self, project: str) -> LedgerRow:
        if project not in self._rows:
            wanted = list({*self._usual, project} - self._rows.keys())
            self._rows |= {name: LedgerRow(name) for name in wanted}
            self._rows |= {row.project: row for row in self._tx.get_many(LEDGERS, (), wanted)}
        return self._rows[project]

    def set(self, project: str, **values: int) -> LedgerRow:
        self._rows[project] = row = self[project]._replace(**values)  # type: ignore[arg-type]
        self._changed.add(project)
        return row

    def add(self, project: str, **amounts: int) -> LedgerRow:
        row = self[project]
        return self.set(project, **{name: getattr(row, name) + amount for name, amount in amounts.items()})

    def account(self, project: str, **amounts: int) -> None:
        """Add to a project's totals and to the tenant's."""
        self.add(project, **amounts)
        self.add(TENANT, **amounts)

    @property
    def unindexed_bytes(self) -> int:
        """The index's backlog, or 0 if this transaction has had no reason to look."""
        return self._rows[TENANT].unindexed_bytes if TENANT in self._rows else 0

    def save(self) -> None:
        self._tx.put(LEDGERS, *(self._rows[project] for project in self._changed))
        self._changed.clear()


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
        return self.ledgers.add(TENANT, last_seq=1).last_seq

    def announce(self, action: str, address: Address, detail: str | None = None) -> int:
        """Put something that makes no version into the feed."""
        seq = self.next_seq()
        self.tx.put(
            CHANGES, ChangeRow(seq, 0, 0, action, *address, self.caller.author, self.now_ms, detail=detail)
        )
        return seq

    def next_number(self) -> int:
        return self.ledgers.add(TENANT, last_number=1).last_number
