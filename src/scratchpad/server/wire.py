"""JSON-RPC messages, one a line, on this process's stdin and stdout.

The SDK's own stdio transport has no size limit, turns invalid UTF-8 into U+FFFD, and takes three
thread hops a call.
"""

import asyncio
import json
import logging
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import mcp_types as types
import orjson
from pydantic import ValidationError
from pydantic_core import from_json

logger = logging.getLogger(__name__)

_READ_BYTES = 1 << 16
_EDGE_BYTES = 256
_ID = rb'"id"\s*:\s*(0|[1-9]\d{0,17}|"[\w .:-]*")'
_ID_FIRST = re.compile(rb"\A\s*\{[^{]*?" + _ID)
_ID_LAST = re.compile(_ID + rb"[^{}]*\}\s*\Z")


class Wire:
    """Hands each message to `receive`, in the event loop. It answers what is no message itself."""

    def __init__(self, receive: Callable[[types.JSONRPCMessage], None], most_bytes: int) -> None:
        self.ended = asyncio.Event()
        """Set when the client has closed stdin, or has gone."""
        self._receive = receive
        self._most_bytes = most_bytes
        self._loop = asyncio.get_running_loop()
        self._line = bytearray()
        self._oversize = False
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

    def send(self, **fields: Any) -> None:
        try:
            self._output.write(_serialised({"jsonrpc": "2.0", **fields}))
            self._output.flush()
        except OSError:
            self.ended.set()

    def send_error(self, request_id: types.RequestId | None, error: types.ErrorData) -> None:
        self.send(id=request_id, error=error.model_dump(exclude_unset=True))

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
        if not data:
            self._finish_line()
            self.ended.set()
        start = 0
        while end := data.find(b"\n", start) + 1:
            self._gather(data[start : end - 1])
            self._finish_line()
            start = end
        self._gather(data[start:])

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
        try:
            message = types.jsonrpc_message_adapter.validate_python(_parsed(line), by_name=False)
        except ValidationError:
            self._refuse(line, types.INVALID_REQUEST, "The message is not a JSON-RPC request.")
        except (ValueError, RecursionError):
            self._refuse(line, types.PARSE_ERROR, "The message is not JSON in UTF-8.")
        else:
            self._receive(message)

    def _refuse(self, line: bytearray, code: int, reason: str) -> None:
        logger.warning("Refused a message: %s", reason)
        self.send_error(_request_id(line), types.ErrorData(code=code, message=reason))


def _request_id(line: bytearray) -> types.RequestId | None:
    """The id of a message that cannot be parsed. Without it, the client would wait for its time-out."""
    found = _ID_FIRST.search(line[:_EDGE_BYTES]) or _ID_LAST.search(line[-_EDGE_BYTES:])
    return json.loads(found[1]) if found else None


def _parsed(line: bytearray) -> Any:
    try:
        return from_json(line)
    except ValueError:  # This parser lets a lone surrogate through to the tool, whose refusal says where.
        return json.loads(line.decode("utf-8-sig"))


def _serialised(message: dict[str, Any]) -> bytes:
    try:
        return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # It echoes a lone surrogate, which only an escape can carry.
        return json.dumps(message).encode() + b"\n"
