"""Limits on how often something may be called."""

import math
import threading
from collections import OrderedDict, deque

from scratchpad.errors import LimitError

_MINUTE_MS = 60_000


class RateLimitError(LimitError):
    """Too many calls in the last minute."""

    def __init__(self, message: str, retry_seconds: int) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds


class RateLimiter:
    """Lets each key make so many calls in any 60 seconds; 0 means no limit. Safe to share between threads.

    A key is forgotten after an idle minute, or sooner if `most_keys` others have called since.
    """

    def __init__(self, calls_per_minute: int, *, most_keys: int = 100_000) -> None:
        self._most_calls = calls_per_minute
        self._most_keys = most_keys
        self._calls: OrderedDict[str, deque[int]] = OrderedDict()  # The key idle longest comes first.
        self._lock = threading.Lock()

    def admit(self, key: str, now_ms: int) -> None:
        """Count a call, or refuse it. A refused call is not counted."""
        if not self._most_calls:
            return
        with self._lock:
            calls = self._calls.setdefault(key, deque(maxlen=self._most_calls))
            if len(calls) == self._most_calls and _is_recent(calls[0], now_ms):
                seconds = math.ceil((calls[0] + _MINUTE_MS - now_ms) / 1000)
                raise RateLimitError(
                    f"The limit is {self._most_calls:,} calls a minute. "
                    f"Nothing was changed. Retry in {seconds} s.",
                    seconds,
                )
            calls.append(now_ms)
            self._calls.move_to_end(key)
            self._forget_idle(now_ms)

    def _forget_idle(self, now_ms: int) -> None:
        calls = self._calls
        while len(calls) > self._most_keys or not _is_recent(next(iter(calls.values()))[-1], now_ms):
            calls.popitem(last=False)


def _is_recent(at_ms: int, now_ms: int) -> bool:
    """Measured both ways, so that a clock set back by an hour locks nobody out for that hour."""
    return abs(now_ms - at_ms) < _MINUTE_MS
