"""From a request's headers to the user that it acts for."""

import asyncio
import hashlib
import hmac
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from starlette.datastructures import Headers

from scratchpad import Scratchpad
from scratchpad.core.users.keys import Key, Keys, as_user, user_name
from scratchpad.errors import ForbiddenError, InvalidInputError, ScratchpadError
from scratchpad.model import OWNER
from scratchpad.server.requests import NoUserError

_USER_HEADER = "X-User-ID"


class UnknownKeyError(ForbiddenError):
    """The key is missing, wrong or revoked."""


class Credential(NamedTuple):
    """What a request proved. Without a user's key, its sender is trusted to name the user."""

    key: Key | None = None
    unnamed_is_owner: bool = False


class Auth:
    def __init__(self, pads: Scratchpad, gateway_keys: Sequence[str], *, required: bool) -> None:
        self.keys = Keys(pads.handle)
        self._pads = pads.view(sees_all_areas=False, author=None)
        self._gateway_digests = [_digest(key) for key in gateway_keys]
        self._required = required

    def require_some_key(self) -> None:
        if self._required and not self._gateway_digests and not self.keys.list():
            raise InvalidInputError(
                "Serving HTTP takes a key, and there is none. Make a user's key with `scratchpad keys add "
                "USER`, or set MCP_API_KEYS for a gateway. On loopback, --no-auth does without."
            )

    async def check(self, headers: Headers) -> Credential:
        """A user's key is looked up for every request, so that revoking it holds at once on all replicas."""
        if not self._required:
            return Credential(unnamed_is_owner=True)
        scheme, _, secret = ",".join(headers.getlist("authorization")).partition(" ")
        if scheme.lower() != "bearer" or not (secret := secret.strip()):
            raise UnknownKeyError("A key is required. Send it in the header `Authorization: Bearer KEY`.")
        digest = _digest(secret)
        if sum(hmac.compare_digest(digest, known) for known in self._gateway_digests):
            return Credential()
        if not (key := await self._find(secret)):
            raise UnknownKeyError("That key is wrong or was revoked. Ask the server's operator for another.")
        named = _header(headers, _USER_HEADER)
        if named and unicodedata.normalize("NFC", named) != key.user:
            raise ForbiddenError(f"This key is not for the user in {_USER_HEADER}. Leave that header out.")
        return Credential(key)

    async def _find(self, secret: str) -> Key | None:
        if self._pads.handle.store.is_local:  # One local row takes less time than a hop to a thread.
            return self.keys.find(secret)
        return await asyncio.to_thread(self.keys.find, secret)

    def view(self, credential: Credential, headers: Headers) -> Scratchpad:
        """The store as the request's user sees it, in the project that it names."""
        base = self._pads.caller
        if credential.key:
            caller = credential.key.caller(base)
        else:
            caller = as_user(base, self._named_user(credential, headers))
        pads = Scratchpad(self._pads.handle._replace(caller=caller))
        project = _header(headers, "X-Project")
        return pads.in_project(project) if project else pads

    def _named_user(self, credential: Credential, headers: Headers) -> str:
        if credential.unnamed_is_owner and _USER_HEADER not in headers:
            return OWNER
        try:
            if named := _header(headers, _USER_HEADER):
                return user_name(named, self._pads.caller.limits, _USER_HEADER)
        except ScratchpadError as error:
            raise NoUserError(str(error)) from None
        raise NoUserError(f"This call names no user. Send the user's id in the {_USER_HEADER} header.")


def _digest(secret: str) -> bytes:
    """Of one length, so that the time of a comparison shows nothing of a key."""
    return hashlib.sha256(secret.encode()).digest()


def _header(headers: Headers, name: str) -> str:
    """Its one value as UTF-8, or "". Of two, a proxy and this server might each believe a different one."""
    value, *others = headers.getlist(name) or [""]
    if others:
        raise InvalidInputError(f"The {name} header is given more than once. Send it once.")
    try:
        return value.encode("latin-1").decode()
    except UnicodeDecodeError:
        raise InvalidInputError(f"The {name} header is not UTF-8. Send it in that encoding.") from None
