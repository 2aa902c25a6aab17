"""Sharing one run of slow work among all who want it at the same time."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class Flights(Generic[Result]):
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Result]] = {}
        self._waiting: Counter[asyncio.Task[Result]] = Counter()

    @contextmanager
    def join(
        self, key: Hashable, start: Callable[[], Coroutine[Any, Any, Result]]
    ) -> Iterator[asyncio.Task[Result]]:
        """The task at work on `key`, which is cancelled when the last caller leaves.

        Wait for it with `asyncio.wait`: awaiting it would pass one caller's cancellation on to all.
        """
        task = self._tasks.get(key)
        if task is None or task.done():
            task = self._tasks[key] = asyncio.create_task(start())
        self._waiting[task] += 1
        try:
            yield task
        finally:
            self._waiting[task] -= 1
            if not self._waiting[task]:
                del self._waiting[task]
                if self._tasks.get(key) is task:
                    del self._tasks[key]
                task.cancel()
