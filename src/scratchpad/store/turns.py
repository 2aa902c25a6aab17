"""Where one process's threads wait for a database server: first come, first served."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Turns:
    """Lets `width` threads at a time through for each key, and raises `too_late()` at a deadline.

    A semaphore lets a newcomer overtake, so under steady load some callers would wait until they time out.
    """

    def __init__(self, width: int, too_late: Callable[[], Exception]) -> None:
        self._width = width
        self._too_late = too_late
        self._guard = threading.Lock()
        self._queues: dict[str, deque[threading.Lock]] = {}
        """Tickets in order of arrival. The first `width` are being served; each other is locked till then."""

    @contextmanager
    def take(self, deadline: float, key: str = "") -> Iterator[None]:
        """`deadline` is on the monotonic clock."""
        ticket = threading.Lock()
        with self._guard:
            queue = self._queues.setdefault(key, deque())
            queue.append(ticket)
            if len(queue) > self._width:
                ticket.acquire()
        try:
            if not ticket.acquire(timeout=max(0, deadline - time.monotonic())):
                raise self._too_late()
            yield
        finally:
            with self._guard:
                position = queue.index(ticket)
                del queue[position]
                if position < self._width <= len(queue):
                    queue[self._width - 1].release()
                elif not queue:
                    del self._queues[key]
