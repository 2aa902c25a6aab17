"""Merging one pad. Its text and its place each follow the side that changed them."""

from scratchpad.core.answers import Answers
from scratchpad.core.pads import grafting, lookup
from scratchpad.core.pads.commit import blank_row
from scratchpad.core.pads.grafting import Step
from scratchpad.core.paths import Address
from scratchpad.core.upkeep import tombstones
from scratchpad.store.tables import PARKED, PadRow
from scratchpad.text.lines import count_lines
from scratchpad.text.passage import Passage
from scratchpad.transfer import heads, lineage, records, versions
from scratchpad.transfer.heads import DELETED, PLACE, TEXT
from scratchpad.transfer.lineage import Head, Standing, Thing
from scratchpad.transfer.merge import places
from scratchpad.transfer.merge.places import address_of
from scratchpad.transfer.merge.turn import Turn
from scratchpad.transfer.report import Result


def take(turn: Turn, record: records.Pad) -> Result:
    session = turn.session
    if tombstones.is_pad_buried(session, record.id):
        if not turn.is_sync:
            turn.note(record.address, "Skipped: it was purged from this store.")
        return "skipped"
    text = turn.news(Thing(record.id, TEXT), record.text)
    place = turn.news(Thing(record.id, PLACE), record.place)
    if not text and not place:
        return "unchanged"
    row = places.with_id(session, record.id) or _counterpart(turn, record)
    if row and row.mirror_of:
        return "unchanged"
    result = _Meeting(turn, row, record).merge(text, place) if row else _add(turn, record)
    if text:
        # From text that both sides hold, the source's next change leads on from this side too.
        mine = row and lineage.stored(session, Thing(row.id, TEXT))
        shared = mine.known if mine and mine.digest == text.digest else frozenset()
        turn.took(Thing(record.id, TEXT), text._replace(known=text.known | shared))
    if place:
        turn.took(Thing(record.id, PLACE), place)
    _seed_summary(turn, record)
    return result


def _counterpart(turn: Turn, record: records.Pad) -> PadRow | None:
    """The pad at the same path, for a source whose ids mean nothing to anyone."""
    row = lookup.live(turn.session, record.address) if record.found_by == "path" else None
    return row if row and not row.mirror_of else None


def _add(turn: Turn, record: records.Pad) -> Result:
    session, is_live = turn.session, record.passage is not None
    wanted = places.wanted(session, record)
    rival = lookup.live(session, wanted) if is_live else None
    is_spare = not turn.is_sync and record.title is None
    if rival and is_spare and heads.text_head(session, rival).digest == record.text.digest:
        return "unchanged"
    address = places.park_if_taken(session, record.id, wanted) if is_live else wanted
    steps = places.readdressed(session, record.steps, address)
    if is_live and steps[-1].version != record.version and not turn.is_sync:
        turn.note(address, f"v{record.version} is v{steps[-1].version} here: that path had used the number.")
    blank = blank_row(session, address, 0)._replace(
        id=record.id, title=record.title, created_ms=record.created_ms, updated_ms=record.text.at_ms
    )
    new = blank._replace(live=int(is_live), version=record.version, first_version=record.version + 1)
    row = grafting.graft(session, blank, new, record.passage or Passage(), steps)
    turn.save(Thing(row.id, TEXT), record.text._replace(stamp=str(row.seq)))
    place = _as_placed(record.place, record) if record.place else heads.place_head(session, row)
    turn.save(Thing(row.id, PLACE), place)
    return "conflict" if rival and not turn.is_sync else "added"


def _as_placed(head: Head, record: records.Pad) -> Head:
    """If the pad ends up elsewhere than the record says, that then counts as a move made here."""
    digest = heads.place_digest(record.address, record.title)
    return head._replace(digest=digest, stamp=digest)


def _seed_summary(turn: Turn, record: records.Pad) -> None:
    row = places.with_id(turn.session, record.id) if record.summary else None
    if record.summary and row and heads.text_head(turn.session, row).digest == record.text.digest:
        Answers(turn.handle).seed_summary(lookup.describe(turn.session, row), record.summary)


class _Meeting:
    """A pad that both sides have."""

    def __init__(self, turn: Turn, row: PadRow, record: records.Pad) -> None:
        self.turn = turn
        self.session = turn.session
        self.row = row
        self.record = record
        self.mine = grafting.passage_of(self.session, row)
        self.theirs = record.passage or Passage()
        self._author = record.steps[-1].author if record.steps else None

    def merge(self, text: Head | None, place: Head | None) -> Result:
        before = self.row
        my_text, my_place = heads.text_head(self.session, before), heads.place_head(self.session, before)
        text, place = text or my_text, place or my_place
        text_standing, place_standing = self._standing(my_text, text), self._standing(my_place, place)
        takes_text, takes_place = (
            self._takes(text_standing, my_text, text),
            self._takes(place_standing, my_place, place),
        )
        address, title = address_of(before), before.title
        if takes_place:
            self.session.tx.delete(PARKED, (before.id,))
            address, title = places.wanted(self.session, self.record), self.record.title
        self._become(address, title, takes_text and text.digest != my_text.digest)

        winner, loser = (text, my_text) if takes_text else (my_text, text)
        self.turn.save(Thing(before.id, TEXT), winner.knowing(loser)._replace(stamp=str(self.row.seq)))
        self.turn.save(
            Thing(before.id, PLACE),
            _as_placed(place, self.record).knowing(my_place) if takes_place else my_place.knowing(place),
        )
        if text_standing is Standing.APART and loser.digest not in (DELETED, winner.digest):
            self._keep_beside(loser, self.mine if takes_text else self.theirs)
            return "conflict"
        return "unchanged" if self.row == before else "updated"

    def _standing(self, mine: Head, theirs: Head) -> Standing:
        """Stores that began as copies of one file have no states in common, but they do have history."""
        standing = lineage.standing(mine, theirs)
        if standing is not Standing.APART or theirs.state in mine.known:
            return standing
        if self._their_later_steps():
            return Standing.BEHIND
        steps, last = grafting.steps_of(self.session, self.row), self.record.steps[-1:]
        is_ahead = last and versions.since(self.mine, steps, last[0], self.theirs.text)
        return Standing.CURRENT if is_ahead else standing

    def _their_later_steps(self) -> list[Step]:
        latest = Step(self.row.version, "", address_of(self.row), None, self.row.updated_ms)
        return versions.since(self.theirs, self.record.steps, latest, self.mine.text)

    def _takes(self, standing: Standing, mine: Head, theirs: Head) -> bool:
        if standing is not Standing.APART:
            return standing is Standing.BEHIND
        if (mine.digest == DELETED) != (theirs.digest == DELETED):
            return mine.digest == DELETED
        return self.turn.is_sync and theirs.rank > mine.rank

    def _become(self, address: Address, title: str | None, takes_text: bool) -> None:
        session, row = self.session, self.row
        is_live = self.record.passage is not None if takes_text else bool(row.live)
        if is_live:
            address = places.park_if_taken(session, row.id, address)
        if takes_text and self._replay(address, title, is_live):
            return
        if takes_text and not is_live:
            self.row = places.delete(session, row, self._author)
        if (address, title) != (address_of(row), row.title):
            self.row = grafting.move(session, self.row, address, title)
        if takes_text and is_live:
            self._write()

    def _replay(self, address: Address, title: str | None, is_live: bool) -> bool:
        """Take the other side's own versions, if they lead on from this one and their numbers are free."""
        steps = self._their_later_steps()
        if not steps or steps[-1].address != address or not lookup.has_history(self.row):
            return False
        if any(step.version <= grafting.last_version_at(self.session, step.address) for step in steps):
            return False
        wanted = self.row._replace(project=address.project, path=address.path, title=title, live=int(is_live))
        self.row = grafting.graft(self.session, self.row, wanted, self.theirs, steps)
        return True

    def _write(self) -> None:
        record, row = self.record, self.row
        used = max(row.version, grafting.last_version_at(self.session, address_of(row)))
        step = Step(max(used + 1, record.version), "write", address_of(row), self._author, record.text.at_ms)
        new = self.theirs if record.has_blocks else self.theirs.text
        passage, step = versions.revised(self.mine, new, step)
        self.row = grafting.graft(self.session, row, row._replace(live=1), passage, [step])

    def _keep_beside(self, head: Head, passage: Passage) -> None:
        """Every machine that meets this conflict makes the same copy, so the copies merge as one."""
        row, copy_id = self.row, records.derived_id(self.row.id, head.state)
        if not places.with_id(self.session, copy_id) and not tombstones.is_pad_buried(self.session, copy_id):
            address = places.beside(self.session, address_of(row), copy_id)
            step = Step(1, "write", address, None, head.at_ms, count_lines(passage.text))
            title = row.title and f"{row.title} (conflict)"
            text = lineage.after(None, head.digest, head.at_ms)
            _add(self.turn, records.Pad(copy_id, address, title, row.created_ms, 1, passage, [step], text))
            where = self.turn.shown(address)
            self.turn.note(address_of(row), f"Both sides changed it. The other text is at {where}.")
