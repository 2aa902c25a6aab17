"""Making a write once, however often it is sent and whichever process receives it."""

import hashlib
import json
from collections.abc import Callable

from scratchpad.core.handle import Handle
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import Session
from scratchpad.store.tables import CALLS, CALLS_BY_AGE, CallRow

KEPT_MS = 10 * 60 * 1000
"""Clients resend within seconds. A reply can quote a pad, so it is not kept much longer than that takes."""

_PURGED_REPLY = '["This call was already made. Its reply was purged.", null, null]'
"""As a server records a reply: its text, its metadata and an embedded resource."""

_BATCH = 256


def once(pads: Scratchpad, request: object, write: Callable[[Scratchpad], str]) -> str:
    """Run `write` and keep its reply, in one transaction. For a request seen before, give that reply.

    `request` is JSON that holds the call's id and all that it asks, so an id used again for something else
    makes a new write. A write that fails leaves no record.
    """
    caller = pads.caller
    asked = json.dumps([caller.project, caller.agent, caller.author, request], sort_keys=True)
    digest = hashlib.sha256(asked.encode()).hexdigest()

    def run(session: Session) -> str:
        earlier = session.tx.get(CALLS, digest)
        if earlier and earlier.created_ms >= session.now_ms - KEPT_MS:
            return earlier.reply
        reply = write(Scratchpad(pads.handle._replace(session=session)))
        session.tx.put(CALLS, CallRow(digest, session.now_ms, reply))
        return reply

    return pads.handle.write(run)


def blank_replies(session: Session) -> None:
    """Any reply may quote a purged pad. The calls stay on record, or a resent write would land twice."""
    start = ""
    while calls := session.tx.scan(CALLS, start=start, limit=_BATCH):
        session.tx.put(CALLS, *(call._replace(reply=_PURGED_REPLY) for call in calls))
        start = calls[-1].digest + "\x01"


def sweep(handle: Handle) -> bool:
    """Forget the tenant's expired calls. True if any call is still on record."""
    while oldest := handle.read(lambda session: session.tx.scan(CALLS_BY_AGE, limit=1)):
        if oldest[0].created_ms >= handle.clock() - KEPT_MS:
            return True
        handle.write(_forget_some)
    return False


def _forget_some(session: Session) -> None:
    for row in session.tx.scan(CALLS_BY_AGE, stop=session.now_ms - KEPT_MS, limit=_BATCH):
        session.tx.delete(CALLS, (row.digest,))
