"""The transactions of a merge."""

from collections.abc import Callable
from typing import TypeVar

from scratchpad.core.handle import Handle
from scratchpad.core.paths import Address
from scratchpad.core.session import TENANT, Session
from scratchpad.store.tables import MEMOS, MemoRow
from scratchpad.transfer import lineage
from scratchpad.transfer.lineage import Head, Thing
from scratchpad.transfer.report import Report

Value = TypeVar("Value")

LEARNT = "learnt"
"""The memo that counts transactions which taught the store something, whether or not a pad changed."""


class Turn:
    """One transaction. It has a report of its own, since it may be run again."""

    def __init__(self, handle: Handle, session: Session, origin: str) -> None:
        self.handle = handle._replace(session=session)
        self.session = session
        self.origin = origin
        self.is_sync = not origin
        """Sync picks the same winner on every machine. An import leaves what is here in its place."""
        self.report = Report()
        self._has_learnt = False

    def save(self, thing: Thing, head: Head) -> None:
        if head != lineage.stored(self.session, thing):
            lineage.save(self.session, thing, head)
            self.learn()

    def learn(self) -> None:
        if not self._has_learnt:
            self._has_learnt = True
            self.session.ledgers.set(TENANT)  # A store knows its tenants by their ledgers.
            memo = self.session.tx.get(MEMOS, LEARNT)
            self.session.tx.put(MEMOS, MemoRow(LEARNT, str(int(memo.value) + 1 if memo else 1)))

    def news(self, thing: Thing, theirs: Head | None) -> Head | None:
        return theirs and lineage.since_last_import(self.session, thing, self.origin, theirs)

    def took(self, thing: Thing, theirs: Head) -> None:
        if self.origin:
            lineage.save(self.session, thing, theirs, self.origin)

    def shown(self, address: Address) -> str:
        return self.session.caller.show(*address)

    def note(self, address: Address, text: str) -> None:
        self.report.note(self.shown(address), text)


class Turns:
    """One tenant's merge, as a series of transactions and what they have reported."""

    def __init__(self, handle: Handle, origin: str) -> None:
        self.handle = handle
        self.origin = origin
        self.report = Report()

    def run(self, body: Callable[[Turn], Value]) -> Value:
        def attempt(session: Session) -> tuple[Value, Report]:
            turn = Turn(self.handle, session, self.origin)
            return body(turn), turn.report

        value, report = self.handle.write(attempt)
        self.report.add(report)
        return value
