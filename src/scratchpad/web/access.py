"""Who may look: the owner, who has the token that was printed, or a user with a key."""

import secrets
import threading
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.users.keys import Keys

AUTHOR = "viewer"

_SESSION_SECONDS = 30 * 24 * 60 * 60
_SESSIONS_A_KEY = 100


class Session(NamedTuple):
    key_id: str | None
    """None for the owner."""
    name: str
    """Tells sessions apart, and opens none."""
    expires_ms: int


class Access:
    """Sessions live in this process. A cookie holds a random name for one, never the token or a key."""

    def __init__(self, pads: Scratchpad, *, with_token: bool, with_keys: bool) -> None:
        self._pads = pads.as_author(AUTHOR)
        self._keys = Keys(pads.handle)
        self._sessions: dict[str, Session] = {}
        self._lock = threading.Lock()
        self._tickets: set[str] = set()
        self.token = secrets.token_urlsafe(24) if with_token else None
        self.with_keys = with_keys

    def ticket(self) -> str:
        """A token that works once, for a browser's command line, which other users can read."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    def admit_owner(self, token: str, request: Request, response: Response) -> bool:
        with self._lock:
            valid = self.token and (
                token in self._tickets or secrets.compare_digest(token.encode(), self.token.encode())
            )
            self._tickets.discard(token)
        if valid:
            self._begin(None, request, response)
        return bool(valid)

    def admit_user(self, secret: str, request: Request, response: Response) -> bool:
        key = self._keys.find(secret.strip()) if self.with_keys else None
        if key:
            self._begin(key.id, request, response)
        return bool(key)

    def _begin(self, key_id: str | None, request: Request, response: Response) -> None:
        cookie = secrets.token_urlsafe(32)
        session = Session(key_id, secrets.token_hex(4), self._pads.now_ms() + _SESSION_SECONDS * 1000)
        with self._lock:
            self._sessions.pop(_cookie(request), None)
            self._sessions[cookie] = session
            of_key = [each for each, held in self._sessions.items() if held.key_id == key_id]
            for oldest in of_key[:-_SESSIONS_A_KEY]:
                del self._sessions[oldest]
        response.set_cookie(
            _cookie_name(request), cookie, _SESSION_SECONDS, httponly=True, secure=_is_behind_tls(request)
        )

    def end(self, request: Request, response: Response) -> None:
        with self._lock:
            self._sessions.pop(_cookie(request), None)
        response.delete_cookie(_cookie_name(request), httponly=True, secure=_is_behind_tls(request))

    def check(self, request: Request) -> tuple[Session, Scratchpad] | None:
        """The store as this request may see it. The key is looked up each time, since it may be revoked."""
        session = self._sessions.get(_cookie(request))
        if not session or session.expires_ms <= self._pads.now_ms():
            return None
        if session.key_id is None:
            return session, self._pads
        key = self._keys.get(session.key_id)
        return (session, self._pads.view(**key.caller(self._pads.caller)._asdict())) if key else None


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"scratchpad_{request.url.port or 'session'}"


def _cookie(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _is_behind_tls(request: Request) -> bool:
    signs = (
        request.url.scheme,
        request.headers.get("x-forwarded-proto", ""),
        request.headers.get("origin", ""),
    )
    return any(sign.startswith("https") for sign in signs)
