"""Whether the feed has every change since it was last swept."""

from collections.abc import Iterator
from itertools import pairwise

from scratchpad.core.handle import Handle
from scratchpad.core.health.findings import Problem
from scratchpad.core.session import TENANT, Session
from scratchpad.store.tables import CHANGES

_BATCH = 1024


def problems(handle: Handle) -> Iterator[Problem]:
    seq, last_seq = 0, handle.read(lambda session: session.ledgers[TENANT].last_seq)
    while seq < last_seq:
        seqs = handle.read(_next_seqs, seq, last_seq)
        for before, after in pairwise(seqs):
            if after > before + 1:
                first, last = before + 1, after - 1
                lost = f"change {first}" if first == last else f"the changes from {first} to {last}"
                yield Problem("feed", f"The feed lacks {lost}.")
        seq = seqs[-1]


def _next_seqs(session: Session, after: int, last_seq: int) -> list[int]:
    """Numbers that should follow each other, from `after` or from where the feed has been swept."""
    after = max(after, session.ledgers[TENANT].swept_seq)
    changes = session.tx.scan(CHANGES, start=after + 1, stop=last_seq + 1, limit=_BATCH)
    return [after, *(change.seq for change in changes), *[last_seq + 1] * (len(changes) < _BATCH)]
