"""Serving many users over Streamable HTTP."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import uvicorn

from scratchpad import Scratchpad
from scratchpad.errors import InvalidInputError
from scratchpad.server.app import build_server
from scratchpad.server.auth import Auth
from scratchpad.server.endpoint import HEALTH_PATH, MCP_PATH, Endpoint
from scratchpad.server.hosts import HostGuard, is_loopback
from scratchpad.server.tenancy import Tenancy
from scratchpad.server.upkeep import Upkeep
from scratchpad.server.workers import Workers
from scratchpad.toolsets.kit import Toolset

# Longer than proxies keep an idle connection, or they would send requests into one that is closing.
_KEEP_ALIVE_SECONDS = 75
# Within the 30 s that most hosts allow before they kill a process.
_STOP_SECONDS = 25


class HttpOptions(NamedTuple):
    host: str
    port: int
    gateway_keys: Sequence[str]
    allowed_hosts: Sequence[str]
    calls_per_minute: int
    no_auth: bool


async def serve_http(
    pads: Scratchpad, toolset: Toolset, options: HttpOptions, announce: Callable[[str], None]
) -> None:
    """Returns after SIGTERM or Ctrl+C, once the calls under way are answered. `announce` gets the URL."""
    if options.no_auth and not is_loopback(options.host):
        raise InvalidInputError(
            f"--no-auth is allowed on loopback only, not on {options.host}. "
            "Leave it out, and make a key with `scratchpad keys add USER`."
        )
    auth = Auth(pads, options.gateway_keys, required=not options.no_auth)
    auth.require_some_key()
    asyncio.get_running_loop().set_default_executor(Workers())
    tenancy, upkeep = Tenancy(pads, auth, options.calls_per_minute), Upkeep()
    endpoint = Endpoint(build_server(toolset, tenancy.identify, upkeep, tenancy), toolset, pads, auth)
    config = uvicorn.Config(
        HostGuard(endpoint, bound=options.host, allowed=options.allowed_hosts, exempt_paths=[HEALTH_PATH]),
        lifespan="off",
        # The quicker httptools, which uvicorn would pick if installed, holds headers of any size in memory.
        http="h11",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    server = _Server(config, on_stop=tenancy.waits.end_all)
    with _listen(options.host, options.port) as listener, server.stopping_on_signals():
        chores = [upkeep.run, tenancy.waits.end_revoked, tenancy.resends.expire]
        tasks = [asyncio.create_task(chore()) for chore in chores]
        try:
            async with endpoint.running():
                announce(_url(listener))
                await server.serve([listener])
        finally:
            for task in tasks:
                task.cancel()


class _Server(uvicorn.Server):
    """Uvicorn's own handling of signals would cut event streams off unanswered, and exit as if killed."""

    def __init__(self, config: uvicorn.Config, on_stop: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_stop = on_stop

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()

        def stop(number: int, frame: object) -> None:
            # A second Ctrl+C is impatience, but a supervisor may well send SIGTERM twice.
            self.force_exit = self.should_exit and number == signal.SIGINT
            self.should_exit = True
            loop.call_soon_threadsafe(self._on_stop)

        former = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in former.items():
                signal.signal(number, handler)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InvalidInputError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{MCP_PATH}"
