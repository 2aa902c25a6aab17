"""JSON-RPC messages, one a line, on this process's stdin and stdout.

The SDK's own stdio transport has no size limit, turns invalid UTF-8 into U+FFFD, and takes three
thread hops a call. This one hands the SDK the same messages without those.
"""

import asyncio
import json
import logging
import os
import re
import sys
import threading
from contextlib import suppress
from typing import Self

import mcp_types as types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

logger = logging.getLogger(__name__)

_READ_BYTES = 1 << 18
_DRAIN_SECONDS = 1
_EDGE_BYTES = 256
_ID = rb'"id"\s*:\s*(0|[1-9]\d{0,17}|"[\w .:-]*")'
_ID_FIRST = re.compile(rb"\A\s*\{[^{]*?" + _ID)
_ID_LAST = re.compile(_ID + rb"[^{}]*\}\s*\Z")


class Wire:
    """Both of the streams that `Server.run` takes."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._loop = asyncio.get_running_loop()
        self._inbox: asyncio.Queue[SessionMessage | None] = asyncio.Queue()
        self._line = bytearray()
        self._oversize = False
        self._unanswered: set[types.RequestId] = set()
        self._ended = False
        # Whatever else is printed, by any library or child, goes to stderr and not to the client.
        self._input, self._output = os.dup(0), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        if sys.platform == "win32":
            import msvcrt

            msvcrt.setmode(self._input, os.O_BINARY)
        try:
            self._loop.add_reader(self._input, self._read_ready)
        except (NotImplementedError, PermissionError):  # Windows, or a file: neither can be polled.
            threading.Thread(target=self._read_blocking, daemon=True).start()

    async def receive(self) -> SessionMessage:
        return await anext(self)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage:
        if message := await self._inbox.get():
            return message
        self._close_inbox()
        raise StopAsyncIteration

    async def send(self, item: SessionMessage, /) -> None:
        self._write(item.message)

    async def aclose(self) -> None:
        pass

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        pass

    def _read(self) -> bytes:
        try:
            return os.read(self._input, _READ_BYTES)
        except ConnectionError:
            return b""

    def _read_ready(self) -> None:
        if not (data := self._read()):
            self._loop.remove_reader(self._input)
        self._take(data)

    def _read_blocking(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for data in iter(self._read, b""):
                self._loop.call_soon_threadsafe(self._take, data)
            self._loop.call_soon_threadsafe(self._take, b"")

    def _take(self, data: bytes) -> None:
        *ended, rest = data.split(b"\n") if data else (b"", b"")
        for piece in ended:
            self._gather(piece)
            self._finish_line()
        self._gather(rest)
        if not data:
            # A script that pipes in requests and closes still gets its answers; a long wait does not linger.
            self._ended = True
            self._loop.call_later(_DRAIN_SECONDS if self._unanswered else 0, self._close_inbox)

    def _gather(self, piece: bytes) -> None:
        self._line += piece
        if self._oversize or len(self._line) > self._most_bytes:
            self._oversize = True
            del self._line[_EDGE_BYTES:-_EDGE_BYTES]  # The id stands before or after the params.

    def _finish_line(self) -> None:
        line, self._line = self._line, bytearray()
        if self._oversize:
            self._oversize = False
            limit = f"The request is over the limit of {self._most_bytes:,} bytes. Send the text in parts."
            self._refuse(line, types.INVALID_REQUEST, limit)
        elif line and not line.isspace():
            self._accept(line)

    def _accept(self, line: bytearray) -> None:
        adapter = types.jsonrpc_message_adapter
        try:
            try:
                message = adapter.validate_json(line, by_name=False)
            except ValidationError:
                # This parser lets a lone surrogate through to the tool, whose refusal says where it is.
                message = adapter.validate_python(json.loads(line.decode("utf-8-sig")), by_name=False)
        except ValidationError:
            self._refuse(line, types.INVALID_REQUEST, "The message is not a JSON-RPC request.")
        except (ValueError, RecursionError):
            self._refuse(line, types.PARSE_ERROR, "The message is not JSON in UTF-8.")
        else:
            if isinstance(message, types.JSONRPCRequest):
                self._unanswered.add(message.id)
            elif (
                isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled"
            ):
                cancelled = (message.params or {}).get("requestId")
                self._unanswered -= {key for key in self._unanswered if key == cancelled}
            self._inbox.put_nowait(SessionMessage(message))

    def _refuse(self, line: bytearray, code: int, reason: str) -> None:
        logger.warning("Refused a message: %s", reason)
        error = types.ErrorData(code=code, message=reason)
        self._write(types.JSONRPCError(jsonrpc="2.0", id=_request_id(line), error=error))

    def _write(self, message: types.JSONRPCMessage) -> None:
        try:
            self._output.write(_serialised(message) + b"\n")
            self._output.flush()
        except OSError:  # The client has gone.
            self._close_inbox()
        if isinstance(message, types.JSONRPCResponse | types.JSONRPCError) and message.id is not None:
            self._unanswered.discard(message.id)
            if self._ended and not self._unanswered:
                self._close_inbox()

    def _close_inbox(self) -> None:
        self._inbox.put_nowait(None)


def _request_id(line: bytearray) -> types.RequestId | None:
    """The id of a message that cannot be parsed. Without it, the client would wait for its time-out."""
    found = _ID_FIRST.search(line[:_EDGE_BYTES]) or _ID_LAST.search(line[-_EDGE_BYTES:])
    return json.loads(found[1]) if found else None


def _serialised(message: types.JSONRPCMessage) -> bytes:
    try:
        return message.__pydantic_serializer__.to_json(message, by_alias=True, exclude_unset=True)
    except ValueError:  # It echoes a lone surrogate, which only an escape can carry.
        return json.dumps(message.model_dump(by_alias=True, exclude_unset=True)).encode()
