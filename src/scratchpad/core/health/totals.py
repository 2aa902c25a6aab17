"""Whether the running totals are those of the rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scratchpad.core.handle import Handle
from scratchpad.core.health.findings import Problem, place
from scratchpad.core.pads import versions
from scratchpad.core.paths import Address
from scratchpad.core.places import spaces
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import footprints
from scratchpad.model import Usage
from scratchpad.store.tables import CHANGES, DELETED_LOGS, LEDGERS, LOGS, PADS, SPACES, WORKSPACES
from scratchpad.store.walking import walk_within


class _Corrections(NamedTuple):
    """The right value of each total that is wrong."""

    ledgers: dict[str, dict[str, int]]
    spaces: dict[tuple[str, str], int]


def problems(handle: Handle) -> Iterator[Problem]:
    wrong = handle.read(_corrections)
    for project, values in wrong.ledgers.items():
        whose = f"The totals of @{project}" if project else "The overall totals"
        right = ", ".join(f"{name} should be {value:,}" for name, value in values.items())
        yield Problem("totals", f"{whose} are wrong: {right}.", fixable=True)
    for space, pads in wrong.spaces.items():
        yield Problem("totals", f"The count of pads in {place(*space)} should be {pads:,}.", fixable=True)


def correct(session: Session) -> None:
    """Counts again, since writers have gone on since the check."""
    wrong = _corrections(session)
    for project, values in wrong.ledgers.items():
        session.ledgers.set(project, **values)
    for space, pads in wrong.spaces.items():
        row = session.tx.get(SPACES, *space) or spaces.blank_row(session, *space)
        footprints.put_space(session, row._replace(pads=pads))


def _corrections(session: Session) -> _Corrections:
    sums, in_spaces, highest = _count(session)
    ledgers = {}
    for project in sorted({*sums, *(row.project for row in walk_within(session.tx, LEDGERS))}):
        kept = session.ledgers[project]._asdict()
        right = {name: sums[project][name] for name in Usage._fields}
        if project == TENANT:
            right["space_bytes"] = sum(map(footprints.size_of, walk_within(session.tx, SPACES)))
            right["space_bytes"] += sum(map(footprints.size_of, walk_within(session.tx, WORKSPACES)))
            # These never go back, whatever is forgotten.
            right |= {name: max(kept[name], value) for name, value in highest.items()}
        if wrong := {name: value for name, value in right.items() if value != kept[name]}:
            ledgers[project] = wrong
    miscounted = {}
    for space in walk_within(session.tx, SPACES):
        if (pads := in_spaces.pop((space.project, space.name), 0)) != space.pads:
            miscounted[space.project, space.name] = pads
    return _Corrections(ledgers, miscounted | in_spaces)


def _count(session: Session) -> tuple[dict[str, Counter[str]], dict[tuple[str, str], int], dict[str, int]]:
    """The sums of each project, the pads of each space, and the highest numbers in use."""
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    in_spaces: Counter[tuple[str, str]] = Counter()
    number = entry = 0
    for pad in walk_within(session.tx, PADS):
        number = pad.number
        sums[pad.project].update(pads=pad.live, text_bytes=pad.size_bytes)
        if pad.live:
            in_spaces[pad.project, Address(pad.project, pad.path).space] += 1
        if pad.version > pad.first_version:
            sums[pad.project].update(history_bytes=versions.history_bytes(session, pad))
    for table in (LOGS, DELETED_LOGS):
        for log in walk_within(session.tx, table):
            number, entry = max(number, log.number), max(entry, log.last_entry)
            if table is LOGS:
                sums[log.project].update(log_entries=log.entries, log_bytes=log.size_bytes)
            else:
                sums[log.project].update(history_bytes=log.size_bytes)
    sums[TENANT] = sum(sums.values(), Counter())
    seq = max((change.seq for change in session.tx.scan(CHANGES, reverse=True, limit=1)), default=0)
    return sums, in_spaces, {"last_number": number, "last_entry": entry, "last_seq": seq}
