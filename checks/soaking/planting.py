"""Faults to put in a store after a run, to show that the verdict finds them."""

from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import CHANGES, CHUNKS


def _an_append(calls):
    return next(call for call in calls if call.kind == "append" and call.outcome == "acknowledged")


def _chunk_with(session, mark):
    return next(chunk for chunk in session.tx.scan(CHUNKS) if mark in chunk.text)


def lose_a_write(pads, calls):
    """Its text goes, while the feed and the totals stay as they were."""
    mark = _an_append(calls).mark

    def blot(session):
        chunk = _chunk_with(session, mark)
        session.tx.put(CHUNKS, chunk._replace(text=chunk.text.replace(mark, " " * len(mark))))

    pads.handle.write(blot)


def double_a_write(pads, calls):
    pads.append(**_an_append(calls).arguments)


def make_a_feed_gap(pads, calls):
    def drop(session):
        feed = session.tx.scan(CHANGES)
        session.tx.delete(CHANGES, (feed[len(feed) // 2].seq,))

    pads.handle.write(drop)


def make_the_index_stale(pads, calls):
    def forget(session):
        chunk = _chunk_with(session, _an_append(calls).mark)
        session.tx.terms.replace({chunk.pad << CHUNK_BITS | chunk.number: {}})

    while pads.maintain():
        pass
    pads.handle.write(forget)


FAULTS = {
    "lost-write": lose_a_write,
    "doubled-write": double_a_write,
    "feed-gap": make_a_feed_gap,
    "stale-index": make_the_index_stale,
}
