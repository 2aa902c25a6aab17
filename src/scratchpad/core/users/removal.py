"""Removing a whole user for good. `Store.compact` then clears what the database still holds of them."""

from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import TENANT
from scratchpad.core.upkeep import tombstones
from scratchpad.core.users.keys import Keys, user_name
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.model import OWNER


class OfUser(NamedTuple):
    """What a purge of `user` removes."""

    user: str
    pads: int
    log_entries: int
    keys: int


def preview_user(pads: Scratchpad, user: str) -> OfUser:
    if user == OWNER:
        raise InvalidInputError(f"{OWNER} is the store's owner. Purge pads by path, or remove the store.")
    handle = _as_user(pads, user)
    user = handle.caller.tenant
    keys = sum(key.user == user for key in Keys(handle).list())
    if not (keys or user in handle.store.tenants() or tombstones.is_tenant_buried(handle, user)):
        raise NotFoundError(f"There is no user {checks.quoted(user)}. `scratchpad keys list` shows users.")
    totals = handle.read(lambda session: session.ledgers[TENANT])
    return OfUser(user, totals.pads, totals.log_entries, keys)


def purge_user(pads: Scratchpad, user: str) -> OfUser:
    """The keys go first, so that the user writes no more. After a failure, call again."""
    found, handle = preview_user(pads, user), _as_user(pads, user)
    tombstones.bury_tenant(handle, found.user)
    keys = Keys(handle)
    for key in keys.list():
        if key.user == found.user:
            keys.revoke(key.id)
    handle.store.drop_tenant(found.user)
    return found


def _as_user(pads: Scratchpad, user: str) -> Handle:
    return pads.handle.for_tenant(user_name(user, pads.caller.limits))
