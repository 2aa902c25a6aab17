"""Host and Origin checks for any ASGI app.

A page on another site can reach a local server by pointing its own name at it, or by posting a form.
The first shows in `Host` and the second in `Origin`, so both are checked on every bind address.
"""

from collections.abc import Iterable
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scratchpad.errors import InvalidInputError

_SETTING = "SCRATCHPAD_ALLOWED_HOSTS"
_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str) -> bool:
    """Whether a name or address, given without a port, means this machine alone."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class _Address(NamedTuple):
    name: str
    port: int | None


def _parse(authority: str) -> _Address | None:
    """`name`, `name:port` or `[v6]:port`, and nothing besides."""
    try:
        parts = urlsplit(f"//{authority}")
        if parts.hostname and parts.netloc == authority and "@" not in authority:
            return _Address(parts.hostname, parts.port)
    except ValueError:
        pass
    return None


def _public(entry: str) -> _Address:
    address = _parse(entry) if entry.isascii() and "*" not in entry else None
    if not address:
        raise InvalidInputError(
            f"{_SETTING} holds {entry!r}. List exact ASCII names, such as pads.example.com or "
            "pads.example.com:8443, with no scheme, path or wildcard."
        )
    return address


class HostGuard:
    """Answers 421 to an unknown Host, and 403 to a foreign Origin.

    Known are loopback names, the `bound` address, the address that the connection arrived at, and the
    `allowed` names, each on any port unless it gives one. With `same_origin`, as an app that uses cookies
    needs, an Origin must be the request's own Host, port included; otherwise any known name will do.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        bound: str,
        allowed: Iterable[str] = (),
        exempt_paths: Iterable[str] = (),
        same_origin: bool = False,
    ) -> None:
        self._app = app
        self._known = {_Address(bound.strip("[]").lower(), None), *map(_public, allowed)}
        self._exempt_paths = frozenset(exempt_paths)
        self._same_origin = same_origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        checked = scope["type"] != "lifespan" and scope["path"] not in self._exempt_paths
        refusal = self._refusal(scope) if checked else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        named = ",".join(headers.getlist("host"))
        host = _parse(named)
        if not host or not self._knows(host, scope):
            advice = f"If that is one of its names, add it to {_SETTING}."
            return _refuse(421, f"This server does not answer to the host {named[:200]!r}. {advice}")
        for origin in headers.getlist("origin"):
            if not self._trusts(origin, host, scope):
                advice = (
                    f"Use this server's own pages. A proxy must pass Host on, and {_SETTING} must list it."
                    if self._same_origin
                    else f"If that site is yours, add its name to {_SETTING}."
                )
                return _refuse(403, f"Requests from the origin {origin[:200]!r} are refused. {advice}")
        return None

    def _knows(self, address: _Address, scope: Scope) -> bool:
        arrived_at = (scope.get("server") or ("",))[0]
        return (
            address.name == arrived_at
            or not self._known.isdisjoint((address, address._replace(port=None)))
            or is_loopback(address.name)
        )

    def _trusts(self, origin: str, host: _Address, scope: Scope) -> bool:
        scheme, _, authority = origin.partition("://")
        if scheme not in _DEFAULT_PORTS or not (address := _parse(authority)):
            return False
        usual = _DEFAULT_PORTS[scheme]
        address = address._replace(port=address.port or usual)
        if self._same_origin:
            return address == (host.name, host.port or usual)
        return self._knows(address, scope)


def _refuse(status: int, message: str) -> PlainTextResponse:
    return PlainTextResponse(f"{message}\n", status, {"X-Content-Type-Options": "nosniff"})
