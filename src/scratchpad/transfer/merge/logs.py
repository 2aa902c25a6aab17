"""Merging one log, in as many transactions as it needs.

Entries are only ever added at the end, so that a reader's cursor misses none.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from scratchpad.core import checks, logs
from scratchpad.core.logs import Entry, Logs
from scratchpad.core.paths import Address
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import deleted_logs, tombstones
from scratchpad.errors import InvalidInputError
from scratchpad.model import MIB
from scratchpad.store.tables import LOGS
from scratchpad.transfer import heads, lineage, records
from scratchpad.transfer.lineage import Head, Standing
from scratchpad.transfer.merge.turn import Turn, Turns
from scratchpad.transfer.report import Result

_BATCH_ENTRIES = 500


class LogMerge:
    def __init__(self, turns: Turns, record: records.Log) -> None:
        self._turns = turns
        self._handle = turns.handle
        self._report = turns.report
        self._record = record
        self._address = record.address
        self._thing = heads.log_thing(record.address)
        self._shown = turns.handle.caller.show(*record.address)

    def run(self) -> Result:
        origin = self._turns.origin
        theirs = self._handle.read(lineage.since_last_import, self._thing, origin, self._record.head)
        if not theirs or (not origin and self._handle.read(lineage.is_old_news, self._thing, theirs)):
            return "unchanged"
        mine = self._handle.read(heads.log_head, self._address)
        standing = lineage.standing(mine, theirs)
        if standing is not Standing.CURRENT and mine.digest != theirs.digest:
            self._fill(mine, may_drop=standing is Standing.BEHIND and not self._record.only_grows)
        now = self._handle.read(heads.log_head, self._address)
        is_theirs = now.digest == theirs.digest and (
            standing is Standing.BEHIND
            or (standing is Standing.APART and (now.digest != mine.digest or theirs.state > mine.state))
        )
        head = (theirs._replace(stamp=now.stamp) if is_theirs else now).knowing(mine).knowing(theirs)
        self._turns.run(partial(self._finish, head, theirs))
        if now.digest == mine.digest:
            return "unchanged"
        return "added" if mine.stamp == heads.DELETED else "updated"

    def _fill(self, mine: Head, *, may_drop: bool) -> None:
        held = self._handle.read(_keys, self._address)
        dropped = held - Counter(map(heads.entry_key, self._record.entries())) if may_drop and held else None
        if dropped and self._turns.run(partial(self._delete, mine)):
            held.clear()
        renumbered = sum(self._turns.run(partial(self._extend, batch)) for batch in self._missing(held))
        if renumbered and self._turns.origin:
            self._report.note(
                self._shown, f"Entries with new ids, since theirs were used here: {renumbered:,}."
            )

    def _missing(self, held: Counter[int]) -> Iterator[list[Entry]]:
        batch, chars = [], 0
        for entry in self._record.entries():
            if held[key := heads.entry_key(entry)]:
                held[key] -= 1
                self._report.count("entry", "unchanged")
            elif self._is_storable(entry):
                batch.append(entry)
                chars += len(entry.text)
            if len(batch) >= _BATCH_ENTRIES or chars >= MIB:
                yield batch
                batch, chars = [], 0
        if batch:
            yield batch

    def _is_storable(self, entry: Entry) -> bool:
        try:
            checks.storable(entry.text + (entry.author or ""), f"Entry {entry.id}")
            checks.at_least(0, id=entry.id, time=entry.created_ms)
        except InvalidInputError as error:
            self._report.count("entry", "skipped")
            self._report.note(self._shown, f"Skipped: {error}")
            return False
        return True

    def _delete(self, seen: Head, turn: Turn) -> bool:
        """Unless it has gained an entry meanwhile."""
        if heads.log_stamp(turn.session.tx.get(LOGS, *self._address)) != seen.stamp:
            return False
        caller = turn.handle.caller._replace(project=self._address.project, confined=True)
        Logs(turn.handle._replace(caller=caller)).delete(self._address.path)
        return True

    def _extend(self, batch: list[Entry], turn: Turn) -> int:
        """Counts the entries that could not keep their ids."""
        session, renumbered = turn.session, 0
        log = session.tx.get(LOGS, *self._address) or deleted_logs.latest(session, self._address)
        entries = tombstones.unburied_entries(session, self._address.path, batch)
        for entry in entries:
            if entry.id <= (log.last_entry if log else 0):
                entry = entry._replace(id=session.ledgers[TENANT].last_entry + 1)
                renumbered += 1
            log = logs.extend(session, self._address, entry)
        if entries:
            session.announce("log", self._address)
        turn.report.count("entry", "added", len(entries))
        turn.report.count("entry", "skipped", purged := len(batch) - len(entries))
        if purged and not turn.is_sync:
            turn.note(self._address, f"Skipped: {purged:,} of its entries, which this store has purged.")
        return renumbered

    def _finish(self, head: Head, theirs: Head, turn: Turn) -> None:
        turn.save(self._thing, head)
        turn.took(self._thing, theirs)


def _keys(session: Session, address: Address) -> Counter[int]:
    return Counter(map(heads.entry_key, heads.entries_of(session, session.tx.get(LOGS, *address))))
