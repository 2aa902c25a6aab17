"""Worker threads, shared so that no tenant can take them all."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

working_for: ContextVar[str] = ContextVar("working_for", default="")
"""The tenant whose request the running task serves. "" is the server itself."""

_Job = tuple[Future[Any], Callable[[], Any]]


@dataclass
class _Lane:
    running: int = 0
    waiting: deque[_Job] = field(default_factory=deque)


class Workers(ThreadPoolExecutor):
    """As a loop's default executor, this covers every `asyncio.to_thread`."""

    def __init__(self, threads: int = 16, *, per_tenant: int = 4) -> None:
        super().__init__(threads)
        self._per_tenant = per_tenant
        self._lanes: dict[str, _Lane] = {}
        self._guard = threading.Lock()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        tenant = working_for.get()
        job: _Job = Future(), partial(fn, *args, **kwargs)
        with self._guard:
            lane = self._lanes.setdefault(tenant, _Lane())
            lane.waiting.append(job)
            self._advance(tenant, lane)
        return job[0]

    def _advance(self, tenant: str, lane: _Lane) -> None:
        """The tenant's next job goes to the back of the common queue, behind those of others."""
        while lane.waiting and lane.running < self._per_tenant:
            future, work = lane.waiting.popleft()
            if future.set_running_or_notify_cancel():
                super().submit(self._run, tenant, lane, future, work)
                lane.running += 1
        if not lane.running:
            del self._lanes[tenant]

    def _run(self, tenant: str, lane: _Lane, future: Future[Any], work: Callable[[], Any]) -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
        with self._guard:
            lane.running -= 1
            self._advance(tenant, lane)
