"""Taking, giving up and listing claims. `claims.py` holds the guard that writes pass."""

import builtins

from scratchpad.core import checks
from scratchpad.core.coordination import claims
from scratchpad.core.handle import Handle
from scratchpad.core.session import Session
from scratchpad.errors import InvalidInputError, LimitError, NotFoundError
from scratchpad.model import Claim
from scratchpad.store.tables import CLAIMS, ClaimRow

DEFAULT_SECONDS = 600


class Claims:
    """A claim is on one path, whether or not a pad is there, and belongs to the caller's author."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def take(self, path: str, *, ttl_seconds: int = DEFAULT_SECONDS) -> Claim:
        """Claim a path, or renew the claim. A `ConflictError` names whoever else holds it."""
        return self._handle.write(_take, path, ttl_seconds)

    def release(self, path: str) -> bool:
        """Give up one's own claim. False if nobody held it."""
        return self._handle.write(_release, path)

    def revoke(self, path: str) -> Claim:
        """Break a claim, whoever holds it."""
        return self._handle.write(_revoke, path)

    def list(self, path: str = "", *, all_projects: bool = False) -> builtins.list[Claim]:
        """The claims in force at or under `path`, in order of path."""
        return self._handle.read(_list, path, all_projects)


def _author(session: Session) -> str:
    if not session.caller.author:
        raise InvalidInputError("A claim needs an author. Give a name that no other agent uses.")
    return session.caller.author


def _take(session: Session, path: str, ttl_seconds: int) -> Claim:
    address, author = session.caller.address(path), _author(session)
    checks.at_least(1, ttl_seconds=ttl_seconds)
    if ttl_seconds > (most := session.limits.claim_seconds):
        raise LimitError(f"ttl_seconds is {ttl_seconds:,}; the limit is {most:,}. Claim again to renew.")
    held = claims.current(session, address)
    if held and held.holder != author:
        raise claims.taken(session, held)
    if not held:
        claims.announce_lapsed(session)
        session.announce("claim", address)
    row = ClaimRow(*address, author, session.now_ms + ttl_seconds * 1000, ttl_seconds * 1000)
    session.tx.put(CLAIMS, row)
    return claims.describe(session, row)


def _release(session: Session, path: str) -> bool:
    address, author = session.caller.address(path), _author(session)
    if not (held := claims.current(session, address)):
        return False
    if held.holder != author:
        raise claims.taken(session, held)
    session.tx.delete(CLAIMS, address)
    session.announce("release", address)
    return True


def _revoke(session: Session, path: str) -> Claim:
    address = session.caller.address(path)
    if not (held := claims.current(session, address)):
        raise NotFoundError(
            f"Nobody holds {session.caller.show(*address)}. List the claims to find its path."
        )
    session.tx.delete(CLAIMS, address)
    session.announce("break", address, f"{held.holder}'s claim")
    return claims.describe(session, held)


def _list(session: Session, path: str, all_projects: bool) -> list[Claim]:
    project, prefix = session.caller.prefix(path)
    projects = {project}
    if all_projects and not path.startswith("@"):
        # A project can hold claims before it holds any pad.
        projects = {row.project for row in session.tx.scan(CLAIMS) if session.caller.sees(row.project)}
    return [claim for name in sorted(projects) for claim in claims.under(session, name, prefix)]
