"""Where a pad goes: into its space, or beside the pad that stands at its path."""

from itertools import count, takewhile

from scratchpad.core.pads import grafting, lookup
from scratchpad.core.pads.grafting import Step
from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.store.tables import PADS_BY_ID, PARKED, SPACES_BY_ID, PadRow, ParkedRow, SpaceRow
from scratchpad.text.names import CONFLICT_TAG_CHARS, candidates, conflict_affixes
from scratchpad.text.passage import Passage
from scratchpad.transfer import heads, records, versions
from scratchpad.transfer.lineage import digest_of
from scratchpad.transfer.merge.turn import Turn


def address_of(row: PadRow) -> Address:
    return Address(row.project, row.path)


def with_id(session: Session, pad_id: str) -> PadRow | None:
    return next(iter(session.tx.scan(PADS_BY_ID, (pad_id,))), None)


def space_with_id(session: Session, space_id: str) -> SpaceRow | None:
    return next(iter(session.tx.scan(SPACES_BY_ID, (space_id,))), None)


def wanted(session: Session, record: records.Pad) -> Address:
    """A pad follows its space, which can have another name here."""
    space = space_with_id(session, record.space_id) if record.space_id else None
    address = record.address
    if space and space.name:
        address = Address(space.project, f"{space.name}/{address.path.partition('/')[2]}")
    if record.found_by != "title":
        return address
    named = (Address(address.project, f"{address.space}/{name}") for name in candidates(record.title or ""))
    return next(a for a in named if not lookup.live(session, a) and not lookup.former(session, a))


def beside(session: Session, address: Address, seed: str) -> Address:
    """A free path such as `plan.conflict-3fa91c.md`, the same on every machine for one seed."""
    start, suffix = conflict_affixes(address.path, session.limits.path_chars)
    paths = (start + digest_of(seed, attempt)[:CONFLICT_TAG_CHARS] + suffix for attempt in count())
    return next(a for path in paths if not lookup.live(session, a := Address(address.project, path)))


def park_if_taken(session: Session, pad_id: str, address: Address) -> Address:
    """The address, or one to wait at: the pad that stands there may yet leave in the same merge."""
    standing = lookup.live(session, address)
    if not standing or standing.id == pad_id:
        return address
    session.tx.put(PARKED, ParkedRow(pad_id, *address))
    return beside(session, address, pad_id)


def readdressed(session: Session, steps: list[Step], address: Address) -> list[Step]:
    """A new pad's history, ending at `address` with no number that was used there before."""
    if not steps:
        return []
    last = list(takewhile(lambda step: step.address == steps[-1].address, reversed(steps)))[::-1]
    shift = max(grafting.last_version_at(session, address) + 1 - last[0].version, 0)
    return steps[: -len(last)] + [s._replace(address=address, version=s.version + shift) for s in last]


def settle(turn: Turn, parked: ParkedRow) -> None:
    """Give a waiting pad its path, or decide which of the two goes beside the other."""
    session, address = turn.session, Address(parked.project, parked.path)
    session.tx.delete(PARKED, (parked.id,))
    row, rival = with_id(session, parked.id), lookup.live(session, address)
    if not row or not row.live or address_of(row) == address:
        return
    if rival and (not turn.is_sync or rival.mirror_of or _seniority(rival) < _seniority(row)):
        _give_way(turn, row, rival, address)
        return
    if rival:
        _give_way(turn, rival, row, address)
    grafting.move(session, row, address, row.title)


def _seniority(row: PadRow) -> tuple[int, str]:
    return row.created_ms, row.id


def _give_way(turn: Turn, loser: PadRow, winner: PadRow, address: Address) -> None:
    session = turn.session
    # A pad with a title is known to its agents by its id, so it is kept even as a duplicate.
    is_spare = turn.is_sync and loser.title is None and not winner.mirror_of
    if is_spare and heads.text_head(session, loser).digest == heads.text_head(session, winner).digest:
        delete(session, loser)
        return
    if address_of(loser) == address:
        loser = grafting.move(session, loser, beside(session, address, loser.id), loser.title)
    turn.note(address, f"Two pads had this path. The other is at {turn.shown(address_of(loser))}.")


def delete(session: Session, row: PadRow, author: str | None = None) -> PadRow:
    """Always as the very next version, since a restore takes the one before."""
    step = Step(row.version + 1, "delete", address_of(row), author, session.now_ms)
    passage, step = versions.revised(grafting.passage_of(session, row), Passage(), step)
    return grafting.graft(session, row, row._replace(live=0), passage, [step])
