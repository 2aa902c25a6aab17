"""Users' keys, and the names that users may have. The store holds only a hash of each key."""

import builtins
import hashlib
import hmac
import re
import secrets
import unicodedata
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.paths import Caller
from scratchpad.core.session import Session
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.model import MIB, OWNER, Limits
from scratchpad.store.contract import SERVER
from scratchpad.store.tables import KEYS, KeyRow

TENANT_BYTES = 1024 * MIB
"""What a user may hold, unless `Limits.tenant_bytes` says otherwise."""

_ID = re.compile("[0-9a-f]{12}")
_SECRET = re.compile(rf"sp_({_ID.pattern})_[0-9a-f]{{64}}")


class Key(NamedTuple):
    """What a key allows. `id` is safe to show."""

    id: str
    user: str
    agent: str | None
    read_only: bool
    created_ms: int

    def caller(self, base: Caller) -> Caller:
        """`base` as this key's holder."""
        return as_user(base, self.user)._replace(
            read_only=base.read_only or self.read_only,
            agent=self.agent,
            sees_all_areas=base.sees_all_areas and self.agent is None,
        )


def as_user(base: Caller, user: str) -> Caller:
    if base.limits.tenant_bytes is None:
        base = base._replace(limits=base.limits._replace(tenant_bytes=TENANT_BYTES))
    return base._replace(tenant=user)


def user_name(text: str, limits: Limits, subject: str = "The user's name") -> str:
    """The tenant of a user other than the owner, whose name no spelling leads to."""
    name = checks.label(text, subject, limits.name_chars)
    if not name or name != name.strip() or not name.isprintable():
        raise InvalidInputError(
            f"{subject} is {checks.quoted(name)}. Give visible characters, with no space at either end."
        )
    if "{{" in name or "${" in name:
        raise InvalidInputError(
            f"{subject} is {checks.quoted(name)}, a placeholder that was not filled in. Give the user's id."
        )
    if unicodedata.normalize("NFKC", name).casefold() == OWNER:
        raise InvalidInputError(
            f"{subject} is {checks.quoted(name)}, which is kept for the store's owner. Use another."
        )
    return name


class Keys:
    """The keys of the whole store, whichever tenant `handle` stands for."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle.for_tenant(SERVER)

    def add(self, user: str, *, agent: str | None = None, read_only: bool = False) -> tuple[Key, str]:
        """Make a key. Its secret is returned this once."""
        limits = self._handle.caller.limits
        user = user if user == OWNER else user_name(user, limits)
        if agent is not None:
            Caller(limits=limits).in_area(agent)
        key_id = secrets.token_hex(6)
        secret = f"sp_{key_id}_{secrets.token_hex(32)}"
        row = KeyRow(key_id, user, agent, int(read_only), self._handle.clock(), _digest(secret))
        self._handle.write(lambda session: session.tx.put(KEYS, row))
        return _key(row), secret

    def list(self) -> builtins.list[Key]:
        """By user, the oldest first."""
        rows = self._handle.read(lambda session: session.tx.scan(KEYS))
        return sorted(map(_key, rows), key=lambda key: (key.user, key.created_ms))

    def revoke(self, key_id: str) -> Key:
        """Forget the key with this id. The key itself is taken for its id."""
        whole = _SECRET.fullmatch(key_id)
        return self._handle.write(_revoke, whole[1] if whole else key_id)

    def find(self, secret: str) -> Key | None:
        if not (match := _SECRET.fullmatch(secret)):
            return None
        row = self._handle.read(_row, match[1])
        return _key(row) if row and hmac.compare_digest(row.digest, _digest(secret)) else None

    def get(self, key_id: str) -> Key | None:
        row = self._handle.read(_row, key_id)
        return _key(row) if row else None


def _digest(secret: str) -> bytes:
    """256 random bits cannot be guessed, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).digest()


def _key(row: KeyRow) -> Key:
    return Key(row.id, row.user, row.agent, bool(row.read_only), row.created_ms)


def _row(session: Session, key_id: str) -> KeyRow | None:
    return session.tx.get(KEYS, key_id) if _ID.fullmatch(key_id) else None


def _revoke(session: Session, key_id: str) -> Key:
    if not (row := _row(session, key_id)):
        # What was given may be a mistyped key, so it is not repeated.
        raise NotFoundError("No key has that id. `scratchpad keys list` shows the ids.")
    session.tx.delete(KEYS, (key_id,))
    return _key(row)
